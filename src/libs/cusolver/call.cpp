#include "libs/cusolver/call.h"

#include "libs/cusolver/lapack.h"
#include "support/language.h"
#include "support/text.h"

namespace lockstep::libs::solver {
namespace {

/// Below this, starting OpenBLAS's threads takes longer than they save.
constexpr double kProductsWorthThreads = 2e7;

Int workspaceOf(const Problem& problem) { return problem.workspace * problem.count + 1; }

/// A question about sizes does not look at leading dimensions, and CuPy passes wrong ones.
Problem withoutLayout(Problem problem) {
  std::erase_if(problem.rules,
                [](const Rule& rule) { return std::string_view(rule.argument).starts_with("ld"); });
  return problem;
}

/// The handle is not counted.
int positionOf(std::string_view parameters, std::string_view name) {
  const Strings all = split(parameters.substr(0, parameters.size() - 1), ',');
  return std::ranges::find_if(all,
                              [&](const std::string& parameter) {
                                return parameter.ends_with(" " + std::string(name));
                              }) -
         all.begin();
}

}  // namespace

Place Item::find(Array array, Use use) const {
  const auto address = reinterpret_cast<uint64_t>(array.at.address);
  const Int step = array.at.isList ? sizeof(void*) : array.batchStride * bytesOf(array.at.type);
  array.at.address = reinterpret_cast<const void*>(address + index * step);
  return {array.viewAt(reach.findBatch(array, 1, use)[0])};
}

Problem batch(Problem each, Int count) {
  each.rules.push_back({"count", count >= 0});
  each.count = count;
  return each;
}

Call::Call(Signature signature, NoHandle, CUstream stream)
    : JobCall(signature.name, stream,
              {CUSOLVER_STATUS_INVALID_VALUE, CUSOLVER_STATUS_NOT_SUPPORTED,
               CUSOLVER_STATUS_EXECUTION_FAILED}),
      parameters_(signature.parameters) {}

Call::Call(Signature signature, cusolverDnHandle_t context)
    : Call(signature, handle, pointee<CUSOLVER_STATUS_NOT_INITIALIZED>(context).stream) {}

void Call::validate(const Problem& problem, int* info) const {
  expectValid(workingTypeOf(problem.type) == problem.type, "aType");
  const auto broken = std::ranges::find(problem.rules, false, &Rule::isMet);
  if (broken == problem.rules.end()) return;
  if (isOnDevice(info)) {
    driver::load().cuMemsetD32Async(reinterpret_cast<CUdeviceptr>(info),
                                    -positionOf(parameters_, broken->argument), 1, stream());
  }
  expectValid(false, broken->argument);
}

void Call::measure(const Problem& problem, int* elements) const {
  validate(withoutLayout(problem));
  expectOnHost("lwork", elements);
  *elements = std::min<Int>(workspaceOf(problem), INT_MAX);
}

void Call::measure(const Problem& problem, size_t* bytes) const {
  validate(withoutLayout(problem));
  expectOnHost("bytes", bytes);
  *bytes = workspaceOf(problem) * bytesOf(problem.type);
}

void Call::runLeniently(const Problem& problem, int* info, const void* work) const {
  const auto status = statusOf(CUSOLVER_STATUS_ALLOC_FAILED, [&] { validate(problem, info); });
  if (status == CUSOLVER_STATUS_SUCCESS) run(problem, info, work);
}

void Call::runInBytes(const Problem& problem, int* info, void* work, size_t bytes) const {
  validate(problem, info);
  expectWorkspace(bytes, workspaceOf(problem) * bytesOf(problem.type),
                  CUSOLVER_STATUS_INVALID_VALUE);
  run(problem, info, work, bytes / bytesOf(problem.type));
}

void Call::run(const Problem& problem, int* info, std::optional<const void*> work,
               std::optional<Int> elements) const {
  validate(problem, info);
  const Int bytes = std::max(elements.value_or(0), workspaceOf(problem)) * bytesOf(problem.type);
  const auto plan = [=](const Reach& reach) -> Job {
    if (work) claimWorkspace(reach, "work", *work, bytes);
    std::vector<Solver> solvers(problem.count);
    for (Int index = 0; index < problem.count; ++index)
      solvers[index] = problem.plan({reach, index});
    const Int infoCount = problem.sharesInfo ? 1 : problem.count;
    int* infos = reach.map(vectorAt("info", info, infoCount), Use::Write).as<int>();
    return [=, products = problem.products](const Crew& crew) {
      const bool isLarge = solvers.size() == 1 && products > kProductsWorthThreads;
      withLapack(isLarge ? crew.threads : 1, [&] {
        shareItems(crew, solvers.size(), products, [&](Int index) {
          const int result = solvers[index]();
          if (index < infoCount) infos[index] = result;
        });
      });
    };
  };
  issue(plan, workOf(problem.products * problem.count, problem.type));
  if (problem.writesToHost) wait();
}

}  // namespace lockstep::libs::solver
