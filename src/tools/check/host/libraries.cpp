#include "tools/check/host/libraries.h"

#include "support/language.h"
#include "tools/check/state/uses.h"

namespace lockstep::check {
namespace {

template <class Function>
auto findingMisuse(State& state, const char* call, const CallStack* site, Function function) {
  return [&state, call, site, function = std::move(function)](const auto&... arguments) {
    try {
      return function(arguments...);
    } catch (abi::Misuse& misuse) {
      const std::lock_guard lock(state.mutex);
      const bool isIndex = misuse.kind == abi::Misuse::Kind::Index;
      state.wasStopped = true;
      misuse.isExplained =
          misuse.isExplained ||
          reportAt(state, site, isIndex ? Kind::OutOfBounds : Kind::Barrier, [&] {
            return Finding{{{}, tr("{0} failed: {1}", call, misuse.what())}, misuse.advice};
          }) != nullptr;
      throw;
    }
  };
}

}  // namespace

void watchLibrary(State& state, abi::LibraryCall& call, const Issue& issue) {
  const auto watched = [&state, name = call.name, site = issue.site](auto function) {
    return findingMisuse(state, name, site, std::move(function));
  };
  call.plan = watched([=, &state](const abi::Locate& locate, uint32_t threads) {
    const auto checkFirst = [&](abi::Operand operand) {
      const std::lock_guard lock(state.mutex);
      operand.isExplained = checkOperand(state, call.name, operand, issue);
      return locate(operand);
    };
    std::vector<abi::Stage> stages = call.plan(checkFirst, threads);
    for (abi::Stage& stage : stages) {
      if (!stage.lead) continue;
      stage.lead = watched([watched, lead = stage.lead](abi::Crew crew) {
        crew.share = [&, share = crew.share](uint64_t pieces, const abi::Piece& piece) {
          share(pieces, watched(piece));
        };
        return lead(crew);
      });
    }
    return stages;
  });
}

}  // namespace lockstep::check
