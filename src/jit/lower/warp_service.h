// Calls from thread IR that reach the host once for a whole warp, as observers want their events.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lockstep::lower {

/// The host defines, under the symbol abi::kWarpServicePrefix + name,
///   void name(const BlockContext*, uint32_t firstThread, uint32_t lanes,
///             [Result* results,] constant..., const Operand* operand...)
/// `results` is there unless `result` is void. It and each operand are arrays of 32, of which those
/// in `lanes` count. Their types are i32 or i64, but an operand of i1 arrives as one uint32_t with
/// a bit for each lane. The call may read and write any memory.
llvm::CallInst* createWarpService(llvm::IRBuilderBase& builder, llvm::StringRef name,
                                  llvm::Type* result, llvm::ArrayRef<llvm::Constant*> constants,
                                  llvm::ArrayRef<llvm::Value*> operands);

/// An operand with this attribute is an address, and arrives as
///   const abi::LaneShape*, const uint64_t* leaders
constexpr const char* kShapedOperand = "lockstep-shaped";

bool isWarpService(const llvm::Value* value);

}  // namespace lockstep::lower
