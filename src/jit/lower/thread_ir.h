// Thread IR: LLVM IR for one CUDA thread. `lower` writes it and `simd` reads it.
//
// - Values are scalar integers (i1 to i128), half, float and double. No vectors. Aggregates appear
//   only as results of cmpxchg and of calls of device functions and routines.
// - Addresses are integers. Each access casts one with `inttoptr` to the pointer type of its Space.
//   A vector access is one access per element; `align` is what a GPU would demand of that address.
// - PTX's volatile, relaxed and acquire accesses are volatile loads and stores, with fences.
// - A .local variable is an alloca in Space::Local, used only through `ptrtoint`. Other allocas
//   (registers, call parameters) must all be promotable.
// - No instruction has undefined behaviour or yields poison where PTX defines a result or merely
//   leaves it unspecified, as in a division by zero.
// - A function's address is a small integer, which a function whose address is
//   taken carries in the attribute kAddressAttribute. An indirect call casts it with `inttoptr`.
// - Everything that involves other threads or the launch is a call of a Marker or a service.
// - A function with kRoutineAttribute is a *routine*: one block that turns words into words, which
//   all lanes of a warp call together. Of the markers it uses only LinearThread and Peek.
// - Every instruction outside a routine has the debug location of its source line.
#pragma once

#include <cstdint>
#include <optional>

#include <llvm/IR/IRBuilder.h>

#include "abi/frame.h"

namespace lockstep::lower {

/// LLVM address spaces. Generic, Global and Constant addresses are 64-bit device addresses; the
/// others are 32-bit offsets into the block's, the thread's or the launch's own memory.
enum class Space : unsigned { Global = 1, Generic, Shared, Constant, Local, Parameter };

constexpr const char* kThreadDataLayout =
    "e-p3:32:32-p5:32:32-p6:32:32-i64:64-i128:128-n8:16:32:64";
constexpr const char* kAddressAttribute = "lockstep-address";
/// On the kernel: the bytes of shared memory that come before the dynamic ones.
constexpr const char* kSharedBytesAttribute = "lockstep-shared-bytes";
/// On the kernel: it needs the services that only the general schedule has.
constexpr const char* kHopperAttribute = "lockstep-hopper";
constexpr const char* kRoutineAttribute = "lockstep-routine";

using abi::Reduction;

// X(name, effect, signature). A signature is the result and then the parameters: v is void, b is
// i1, i is i32 and l is i64. An `axis` (0 to 2), `index` or `Reduction` is a constant.
// `members` is PTX's member mask: the operation waits for those of its lanes that have not exited.
#define LOCKSTEP_MARKERS(X)                                                                  \
  X(ThreadIndex, Pure, "ii") /* (axis) */                                                    \
  X(BlockSize, Pure, "ii")   /* (axis) */                                                    \
  X(BlockIndex, Pure, "ii")  /* (axis) */                                                    \
  X(GridSize, Pure, "ii")    /* (axis) */                                                    \
  X(ClusterSize, Pure, "ii") /* (axis) */                                                    \
  X(Rank, Pure, "i")                                                                         \
  X(IsInCluster, Pure, "i")                                                                  \
  X(LinearThread, Pure, "i") /* the lane is this % 32, the warp this / 32 */                 \
  X(DynamicSharedBytes, Pure, "i")                                                           \
  X(Processor, Pure, "i")                                                                    \
  X(ProcessorCount, Pure, "i")                                                               \
  X(LaunchId, Pure, "l")                                                                     \
  X(IsCooperative, Pure, "i")                                                                \
  X(VariableAddress, Pure, "li") /* (index) into BlockContext::variables */                  \
  X(TextureViews, Pure, "l")     /* the host address of BlockContext::textures */            \
  X(StorageOffset, Pure, "l")                                                                \
  X(SharedWindow, Pure, "l") /* the generic address of offset 0 */                           \
  X(LocalWindow, Pure, "l")                                                                  \
  X(LocalBytes, Pure, "i") /* the size of the thread's local window */                       \
  X(ParameterWindow, Pure, "l")                                                              \
  X(FrameWindow, Pure, "l")                                                                  \
  X(ScheduledLanes, Pure, "i")   /* only `simd` uses this */                                 \
  X(Routine, Meets, "vi")        /* (index); only `simd` uses this */                        \
  X(Exit, Stops, "v")            /* ends the thread from any function; then `unreachable` */ \
  X(Barrier, Meets, "vii")       /* (barrier, threads); 0 threads is the whole block */      \
  X(BarrierArrive, Meets, "vii") /* (barrier, threads) */                                    \
  X(BarrierCount, Meets, "iiib") /* (barrier, threads, vote): how many voted true */         \
  X(Sleep, Meets, "v")           /* a hint that the thread is waiting for another */         \
  X(ActiveLanes, Meets, "i")                                                                 \
  X(WarpSync, Meets, "vi")  /* (members) */                                                  \
  X(Shuffle, Meets, "iiii") /* (members, value, lane from 0 to 31) */                        \
  X(Ballot, Meets, "iib")   /* (members, vote): the members that voted true */               \
  X(Match, Meets, "iii")    /* (members, value): the members with the same value */          \
  X(Reduce, Meets, "iiii")  /* (members, value, Reduction) */                                \
  X(Peek, Meets, "iii")     /* (value, lane): a Shuffle right after WarpSync of all */

enum class Marker {
#define X(name, effect, signature) name,
  LOCKSTEP_MARKERS(X)
#undef X
};

/// Whether the marker's first operand is `members`.
constexpr bool hasMembers(Marker marker) {
  return marker == Marker::WarpSync || marker == Marker::Shuffle || marker == Marker::Ballot ||
         marker == Marker::Match || marker == Marker::Reduce;
}

llvm::CallInst* createMarker(llvm::IRBuilderBase& builder, Marker marker,
                             llvm::ArrayRef<llvm::Value*> arguments = {});

/// The marker that `value` calls, if it does.
std::optional<Marker> markerOf(const llvm::Value* value);

/// Calls one of LOCKSTEP_SERVICES, without the context argument.
llvm::CallInst* createService(llvm::IRBuilderBase& builder, llvm::StringRef name,
                              llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments);

bool isService(const llvm::Value* value);

llvm::IntegerType* addressType(llvm::LLVMContext& context, Space space);

/// The operand for a load, store or atomic at `address`, which is cut to the space's width.
llvm::Value* createPointer(llvm::IRBuilderBase& builder, Space space, llvm::Value* address);

}  // namespace lockstep::lower
