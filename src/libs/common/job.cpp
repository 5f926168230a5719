#include "libs/common/job.h"

#include "support/language.h"

namespace lockstep::libs {
namespace {

constexpr Int kStepsInPiece = 1 << 15;

}  // namespace

void shareRange(const Crew& crew, Int count, Int cost, const std::function<void(Int, Int)>& visit) {
  const Int size = piecesOf(kStepsInPiece, std::max<Int>(cost, 1));
  if (count <= 0) return;
  crew.share(piecesOf(count, size),
             [&](Int piece) { visit(piece * size, std::min((piece + 1) * size, count)); });
}

void claimWorkspace(const Reach& reach, const char* name, const void* place, uint64_t bytes) {
  reach.find(vectorAt(name, {place, CUDA_R_8I}, std::min<uint64_t>(bytes, INT64_MAX)), Use::Write);
}

void JobCall::expectValid(bool isValid, const char* argument) const {
  if (!isValid) refuse(statuses_.invalid, tr("{0} is given an invalid `{1}`", name_, argument));
}

void JobCall::expect(bool holds, const char* reason) const {
  if (!holds) refuse(statuses_.invalid, tr("{0} failed: {1}", name_, tr(reason)));
}

void JobCall::expectSupport(bool isSupported, const char* reason) const {
  if (!isSupported) refuse(statuses_.unsupported, tr("{0} failed: {1}", name_, tr(reason)));
}

void JobCall::expectFit(bool fits) const {
  expect(fits, N_("the shapes of its operands do not fit each other"));
}

void JobCall::expectTypes(bool areSupported) const {
  expectSupport(areSupported, N_("it has no such combination of types"));
}

void JobCall::expectOnHost(const char* argument, const void* pointer) const {
  expectValid(pointer != nullptr, argument);
  if (!isOnlyOnDevice(pointer)) return;
  refuse(statuses_.invalid,
         tr("{0} uses `{1}` on the host, but was given device memory", name_, argument));
}

void JobCall::expectWorkspace(uint64_t given, uint64_t needed, int otherwise) const {
  if (given >= needed) return;
  refuse(otherwise, tr("{0} needs a workspace of {1} bytes, but is told of {2}: ask the library "
                       "for the size, with the same arguments",
                       name_, needed, given));
}

void JobCall::issue(JobPlan plan, abi::Work onGpu) const {
  const auto stages = [plan = std::move(plan), onGpu](const abi::Locate& locate, uint32_t threads) {
    const auto lead = [job = plan(Reach(locate, threads))](const Crew& crew) {
      job(crew);
      return abi::Progress::Done;
    };
    return Stages{{.onGpu = onGpu, .lead = lead}};
  };
  require(libs::issue(stream_, {name_, stages}) == CUDA_SUCCESS, statuses_.failed);
}

void JobCall::wait() const {
  require(driver::load().cuStreamSynchronize(stream_) == CUDA_SUCCESS, statuses_.failed);
}

}  // namespace lockstep::libs
