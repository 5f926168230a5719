// NVIDIA's assembler merges neighbouring shared-memory accesses that PTX keeps apart:
//
//   ld.shared.f32 %f1, [%r];   ld.shared.f32 %f2, [%r+4];        LDS.128 R4, [R0]
//   ld.shared.f32 %f3, [%r+8]; ld.shared.f32 %f4, [%r+12];
//
// It does so within a basic block, for whole words, where it can prove the alignment. Three loads
// of four words are enough for 128 bits; stores must fill the width. Fixed addresses merge even
// across variables.
#pragma once

#include <unordered_map>

#include "ptx/analysis/layout.h"
#include "ptx/module.h"

namespace lockstep::profile {

struct MergedAccess {
  /// 0 if another instruction makes this access. Else the address rounds down.
  uint32_t bytes = 0;
};

using MergedAccesses = std::unordered_map<const ptx::Instruction*, MergedAccess>;

/// Has an entry for each instruction of `function` that takes part in a merge.
MergedAccesses findMergedAccesses(const ptx::Function& function, const ptx::KernelLayout& layout);

}  // namespace lockstep::profile
