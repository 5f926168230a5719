#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace lockstep::jit {

/// A 128-bit hash, which tells contents apart but is no defence against forgery.
using Digest = std::array<uint8_t, 16>;

Digest digestOf(std::string_view bytes);
std::string hexadecimal(const Digest& digest);

}  // namespace lockstep::jit
