#pragma once

#include <cstdint>
#include <string_view>

#include "ptx/error.h"
#include "ptx/module.h"

namespace lockstep::ptx {

constexpr size_t kMaxTextBytes = size_t{1} << 30;
/// For blocks, initialisers and constant expressions alike.
constexpr uint32_t kMaxNesting = 200;
constexpr uint64_t kMaxVariableBytes = uint64_t{1} << 40;
/// As on a GPU.
constexpr uint32_t kMaxParameterBytes = 32764;

/// An error that is not merely the CPU device's.
struct BeyondGpus : Error {
  using Error::Error;
};

/// Throws ptx::Error. An instruction that exists but that the CPU device lacks is no error here,
/// since no launch may ever reach it: see findUnsupported.
Module parse(std::string_view text);

}  // namespace lockstep::ptx
