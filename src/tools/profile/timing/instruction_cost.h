// What NVIDIA's assembler makes of one PTX instruction, if it cannot join it to another.
#pragma once

#include "gpus/model.h"
#include "ptx/module.h"

namespace lockstep::profile {

/// The parts of a multiprocessor that can each be the one that all warps wait for.
enum class Unit : uint8_t {
  Issue,
  Integer,
  Float,
  Double,
  Special,
  Matrix,
  // Those above come in four quarters, of which a warp uses one.
  Texture,
  Control,  ///< Barriers, and constant memory.
  L1,       ///< Also shared memory and shuffles.
  Port,     ///< To the L2 cache.
};

/// For each unit, the cycles in which it is busy.
struct Busy {
  std::array<double, static_cast<size_t>(Unit::Port) + 1> cycles{};

  double& operator[](Unit unit) { return cycles[static_cast<size_t>(unit)]; }
  double operator[](Unit unit) const { return cycles[static_cast<size_t>(unit)]; }
  void add(const Busy& other, double times = 1) {
    for (size_t i = 0; i < cycles.size(); ++i) cycles[i] += times * other.cycles[i];
  }
};

struct InstructionCost {
  double instructions = 0;  ///< Of machine code.
  Unit unit = Unit::Issue;
  double uses = 0;     ///< Of that unit.
  double latency = 0;  ///< In cycles. A load is taken to find its value in the L1 cache.

  Busy on(const gpus::Model& gpu) const;
};

/// The figures are Hopper's, from chains of dependent instructions in one warp and in many.
InstructionCost costOf(const ptx::Instruction& instruction, const gpus::Model& gpu);

/// Of integers. It is half done once the divisor's reciprocal is known.
constexpr InstructionCost kDivision = {19, Unit::Special, 3, 126};
constexpr InstructionCost kFurtherDivision = {9, Unit::Integer, 6, 58};

}  // namespace lockstep::profile
