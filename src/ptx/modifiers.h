// The words of instructions.def that change what an instruction does. Code asks for one by its
// name, so a misspelt one does not compile.
#pragma once

#include <cstdint>
#include <string_view>

namespace lockstep::ptx {

// clang-format off
#define LOCKSTEP_PTX_MODIFIERS(X) \
  X(A, "a") X(A1d, "a1d") X(A2d, "a2d") X(AcqRel, "acq_rel") X(Acquire, "acquire") \
  X(Acube, "acube") X(Add, "add") X(Aligned, "aligned") X(All, "all") X(And, "and") X(Any, "any") \
  X(Arrive, "arrive") X(ArriveDrop, "arrive_drop") X(Async, "async") \
  X(AsyncGeneric, "async::generic") X(B, "b") X(B4e, "b4e") X(Ballot, "ballot") X(Bfly, "bfly") \
  X(BoxDim, "box_dim") X(Bulk, "bulk") X(BulkGroup, "bulk_group") X(Ca, "ca") \
  X(CacheHint, "L2::cache_hint") X(Cas, "cas") X(Cc, "cc") X(Cg, "cg") X(Clamp, "clamp") \
  X(Cluster, "cluster") X(Col, "col") X(CommitGroup, "commit_group") X(CompleteTx, "complete_tx") \
  X(CountedBytes, "mbarrier::complete_tx::bytes") X(Cta, "cta") X(Cv, "cv") X(D1, "1d") \
  X(D2, "2d") X(D3, "3d") X(D4, "4d") X(D5, "5d") X(Dec, "dec") X(Down, "down") X(Ecl, "ecl") \
  X(Ecr, "ecr") X(ElementStride, "element_stride") X(Elemtype, "elemtype") \
  X(Entry, "param::entry") X(Eq, "eq") X(Equ, "equ") X(Exch, "exch") X(ExpectTx, "expect_tx") \
  X(F4e, "f4e") X(Fence, "fence") X(FillMode, "fill_mode") X(Finite, "finite") X(Ftz, "ftz") \
  X(Full, "full") X(G, "g") X(Ge, "ge") X(Geu, "geu") X(Global, "global") \
  X(GlobalAddress, "global_address") X(GlobalDim, "global_dim") X(GlobalStride, "global_stride") \
  X(Grad, "grad") X(Gt, "gt") X(Gtu, "gtu") X(Height, "height") X(Hi, "hi") X(Hs, "hs") \
  X(Im2col, "im2col") X(Im2colNoOffs, "im2col_no_offs") X(Inc, "inc") X(Infinite, "infinite") \
  X(Init, "init") X(InterleaveLayout, "interleave_layout") X(Inval, "inval") X(KeepNan, "NaN") \
  X(L, "l") X(Le, "le") X(Leu, "leu") X(Level, "level") X(Lo, "lo") X(Load, "load") X(Ls, "ls") \
  X(Lt, "lt") X(Ltu, "ltu") X(Max, "max") X(Min, "min") X(Mma, "mma") X(MmaAsync, "mma_async") \
  X(Multicast, "multicast::cluster") X(Nan, "nan") X(Nc, "nc") X(Ne, "ne") X(Neu, "neu") \
  X(Noftz, "noftz") X(Noinc, "noinc") X(Notanumber, "notanumber") X(Number, "number") X(Or, "or") \
  X(Pack, "pack") X(Parity, "parity") X(PendingCount, "pending_count") X(Po, "po") X(Popc, "popc") \
  X(R, "r") X(Rank, "rank") X(Rc16, "rc16") X(Rc8, "rc8") X(Red, "red") X(Reduce, "reduce") \
  X(Relaxed, "relaxed") X(Release, "release") X(Relu, "relu") X(Replace, "replace") X(Rm, "rm") \
  X(Rmi, "rmi") X(Rn, "rn") X(Rna, "rna") X(Rni, "rni") X(Row, "row") X(Rp, "rp") X(Rpi, "rpi") \
  X(Rz, "rz") X(Rzi, "rzi") X(Sat, "sat") X(Satfinite, "satfinite") X(Sc, "sc") \
  X(SharedCluster, "shared::cluster") X(Shiftamt, "shiftamt") X(Shr15, "shr15") X(Shr7, "shr7") \
  X(Subnormal, "subnormal") X(SwizzleMode, "swizzle_mode") X(Sync, "sync") X(Sys, "sys") \
  X(Tensor, "tensor") X(To, "to") X(Trans, "trans") X(Trap, "trap") X(Up, "up") X(V2, "v2") \
  X(V4, "v4") X(V8, "v8") X(Volatile, "volatile") X(WaitAll, "wait_all") \
  X(WaitGroup, "wait_group") X(Wide, "wide") X(Width, "width") X(Wrap, "wrap") X(X2, "x2") \
  X(X4, "x4") X(Xor, "xor") X(Xorsign, "xorsign")
// clang-format on

#define X(name, spelling) name,
enum class Modifier : uint8_t { LOCKSTEP_PTX_MODIFIERS(X) };
#undef X
#define X(name, spelling) spelling,
inline constexpr std::string_view kModifierSpellings[] = {LOCKSTEP_PTX_MODIFIERS(X)};
#undef X

/// From Relaxed on, an access is atomic within its Scope.
enum class Order : uint8_t {
  Weak,
  Volatile,
  Relaxed,
  Acquire,
  Release,
  AcquireRelease,
  Sequential
};
enum class Scope : uint8_t { Block, Device, System };
/// No instruction asks for Odd. It sets the last bit of an inexact result, after which a second
/// rounding to at least two bits fewer gives what a single rounding would have.
enum class Rounding : uint8_t { Nearest, Zero, Down, Up, Odd };

}  // namespace lockstep::ptx
