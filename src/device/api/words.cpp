// The calls for word_steps.h.
#include "device/api/api.h"

namespace lockstep::device {
namespace {

constexpr unsigned kMostSteps = 256;

WordSteps stepsOf(const CUDA_BATCH_MEM_OP_NODE_PARAMS& batch) {
  require(batch.flags == 0 && batch.count < kMostSteps &&
          (batch.count == 0 || batch.paramArray != nullptr));
  return {{batch.paramArray, batch.paramArray + batch.count}};
}

}  // namespace

void Api::cuStreamBatchMemOp(CUstream stream, unsigned count, CUstreamBatchMemOpParams* steps,
                             unsigned flags) {
  issue(system_, *streamAt(stream), stepsOf({nullptr, count, steps, flags}));
}

#define LOCKSTEP_DEFINE_STEP(Verb, VERB, bits)                                                     \
  void Api::cuStream##Verb##Value##bits(CUstream stream, CUdeviceptr word, cuuint##bits##_t value, \
                                        unsigned flags) {                                          \
    CUstreamBatchMemOpParams step = {.waitValue = {CU_STREAM_MEM_OP_##VERB##_VALUE_##bits, word}}; \
    step.waitValue.value64 = value;                                                                \
    step.waitValue.flags = flags;                                                                  \
    cuStreamBatchMemOp(stream, 1, &step, 0);                                                       \
  }
LOCKSTEP_DEFINE_STEP(Write, WRITE, 32)
LOCKSTEP_DEFINE_STEP(Write, WRITE, 64)
LOCKSTEP_DEFINE_STEP(Wait, WAIT, 32)
LOCKSTEP_DEFINE_STEP(Wait, WAIT, 64)

void Api::cuGraphAddBatchMemOpNode(CUgraphNode* node, CUgraph graph,
                                   const CUgraphNode* dependencies, size_t count,
                                   const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  addNode(node, graph, dependencies, count, stepsOf(at(batch)));
}

void Api::cuGraphBatchMemOpNodeGetParams(CUgraphNode node, CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  auto& steps = at(std::get_if<WordSteps>(&system_.nodes[node].command)).steps;
  at(batch) = {system_.contexts.handleOf(&current()), static_cast<unsigned>(steps.size()),
               steps.data()};
}

void Api::cuGraphBatchMemOpNodeSetParams(CUgraphNode node,
                                         const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  replaceCommand(system_.nodes[node], stepsOf(at(batch)));
}

void Api::cuGraphExecBatchMemOpNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                             const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  updateCommand(executable, node, stepsOf(at(batch)));
}

}  // namespace lockstep::device
