// What a tool hears of a thread, besides its accesses to memory. The lowering of an instruction
// tells these with Emitter::tell, so no tool needs to know which instructions there are.
#pragma once

namespace lockstep::lower {

enum class Event {
  BarrierReached,  ///< One for the whole block. The number is 1 if all must use this instruction.
  BarrierLeft,     ///< The same barrier.
  MayWait,         ///< Before any other barrier, and before a call.
  PartialBarrierLeft,  ///< One for some of the threads, or an mbarrier.
  MeetingReached,      ///< A warp-wide operation. The operand is the mask of its members.
  MeetingLeft,         ///< The operand is the lane whose value a shuffle reads, or else the own.
  Fence,               ///< In the instruction's scope.
  CopyBegun,        ///< An asynchronous one. The operand is its target, and the number its bytes.
  CopiesCommitted,  ///< Those begun so far become a group.
  CopiesAwaited,    ///< The number of the latest groups that may still be running.
  // The first operand of these is an mbarrier's generic address, or the number of another barrier.
  BarrierMade,
  Arrives,  ///< Before it does. The second operand is the bytes that it announces, or takes back.
  HasWaited,
  BulkCopyBegun,  ///< The operand is the host's address of a device::BulkCopy.
  /// One wgmma. The number is its abi::ProductKind, and the operands are its descriptors.
  ProductBegun,
  GroupCommitted,  ///< Of wgmma or of bulk copies, as the instruction is.
  GroupsAwaited,   ///< Likewise. The number of the latest groups that may still be running.
  ProxyFence,      ///< Bulk copies and wgmma will see what the thread has seen.
  TextureUsed,     ///< Or a surface. The operand is its handle.
};

}  // namespace lockstep::lower
