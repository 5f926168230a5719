#include "gpus/model.h"

#include <algorithm>

#include "support/environment.h"
#include "support/error.h"
#include "support/language.h"
#include "support/text.h"

namespace lockstep::gpus {

Timing Model::timing() const {
  if (measured != nullptr) return *measured;
  Timing guess = *kH100.measured;
  const auto scale = [](double factor, auto&... figures) { ((figures *= factor), ...); };
  scale(hertz / kH100.hertz, guess.blocks, guess.integerAtomics, guess.floatAtomics);
  scale(hertz * processors / (kH100.hertz * kH100.processors), guess.l2ReadBytes, guess.l2ReadLines,
        guess.l2WrittenBytes, guess.l2WrittenLines);
  scale(1.0 * l2Bytes / kH100.l2Bytes, guess.keptBytes);
  scale(memoryBytesPerSecond() / kH100.memoryBytesPerSecond(), guess.memoryBytes,
        guess.memoryLines);
  scale(busBytesPerSecond / kH100.busBytesPerSecond, guess.pinnedBytes, guess.prefetchedBytes);
  scale(operationsPerSecond() / kH100.operationsPerSecond(), guess.sgemmOperations);
  scale(hertz * processors * doubleLanes / (kH100.hertz * kH100.processors * kH100.doubleLanes),
        guess.dgemmOperations);
  scale(halfOperationsPerSecond / kH100.halfOperationsPerSecond, guess.hgemmOperations);
  // Only Hopper has faster instructions than mma.
  guess.mmaOperations = guess.hgemmOperations;
  guess.pageableBytes = std::min(guess.pageableBytes, guess.pinnedBytes / 2);
  guess.faultedBytes = std::min(guess.faultedBytes, guess.pageableBytes);
  return guess;
}

const Model& named(std::string_view name) {
  Strings names;
  for (const Model& gpu : kModels) {
    if (name == gpu.name) return gpu;
    names.emplace_back(gpu.name);
  }
  throw UserError(tr("unknown GPU '{0}'; choose from {1}", name, join(names, ", ")));
}

const Model* simulated() {
  const auto name = environmentText(kSimulateVariable);
  return name ? &named(*name) : nullptr;
}

}  // namespace lockstep::gpus
