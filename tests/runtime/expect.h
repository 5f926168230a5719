// EXPECT(condition) and OK(call) end the program, with the line, unless they hold.
#pragma once

#include <cstdio>
#include <cstdlib>

#define EXPECT(...) \
  ((__VA_ARGS__) ? void() : (printf("line %d: %s\n", __LINE__, #__VA_ARGS__), exit(1)))
#define OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)
