// The CPU device's side of abi/services.h.
#pragma once

#include <string_view>

#include "abi/kernel.h"
#include "abi/services.h"

namespace lockstep::device {

/// The function behind a service's symbol, or null.
void* findService(std::string_view symbol);

struct Trap;
Trap trapFor(const abi::BlockContext& block, abi::Fault fault, uint64_t address);

namespace service {
#define X(result, name, ...) result name(const abi::BlockContext* block __VA_OPT__(, ) __VA_ARGS__);
LOCKSTEP_SERVICES(X)
#undef X
/// abi::kMultiplyService
void multiply(const abi::BlockContext* block, uint32_t firstThread, uint32_t lanes, uint32_t kind,
              const uint64_t* left, const uint64_t* right, uint32_t adds);
}  // namespace service

}  // namespace lockstep::device

/// In a service: an address within the kernel's instruction that called it.
#define LOCKSTEP_CALLER (reinterpret_cast<uint64_t>(__builtin_return_address(0)) - 1)
