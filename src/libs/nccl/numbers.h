// NCCL's types of numbers, and its reductions.
#pragma once

#include <nccl.h>

#include <span>
#include <string>

namespace lockstep::libs::nccl {

size_t sizeOf(ncclDataType_t type);
const char* nameOf(ncclDataType_t type);
const char* nameOf(ncclRedOp_t op);

/// Combines the terms in their order, so that every run gives the same bits.
void reduce(ncclRedOp_t op, ncclDataType_t type, std::span<const std::byte* const> terms,
            std::span<std::byte> result);
void scale(ncclDataType_t type, const std::byte* factor, std::span<std::byte> values);

}  // namespace lockstep::libs::nccl
