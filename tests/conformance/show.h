// SHOW(call) prints a runtime call with its result, and VALUE(expression) a number.
#pragma once

#include <cstdio>
#include <initializer_list>

#define SHOW(...) printf("%s -> %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

template <class T>
void showAll(const char* label, const T* values, int count) {
  printf("%s:", label);
  for (int i = 0; i < count; i++) printf(" %g", double(values[i]));
  printf("\n");
}
