// What the program's threads do: make communicators, and gather calls into groups.
#pragma once

#include "libs/common/job.h"
#include "libs/nccl/exchange.h"

struct ncclComm {
  struct Weight {
    ncclDataType_t type;
    lockstep::libs::Scalar scalar;
  };

  std::shared_ptr<lockstep::libs::nccl::Mesh> mesh;
  int device;
  CUcontext context;
  lockstep::libs::nccl::Tickets tickets;
  std::map<ncclRedOp_t, Weight> weights;  ///< Of its own reductions.
};

namespace lockstep::libs::nccl {

struct Call : JobCall {
  Call(Signature signature, NoHandle)
      : JobCall(signature.name, nullptr,
                {ncclInvalidArgument, ncclInvalidUsage, ncclUnhandledCudaError}) {}
};

inline void expectDone(CUresult result) { require(result == CUDA_SUCCESS, ncclUnhandledCudaError); }

void joinAll(const Call& call, ncclComm_t* comms, int count, const int* devices);
void join(const Call& call, ncclComm_t& comm, int count, const ncclUniqueId& id, int rank);
void split(ncclComm& whole, int color, int key, ncclComm_t& part);
ncclRedOp_t addWeight(const Call& call, ncclComm& comm, const void* scalar, ncclDataType_t type,
                      bool isOnDevice);

void beginGroup();
void endGroup(const Call& call);
/// Outside a group, it is one of its own.
void request(const Call& call, ncclComm_t comm, CUstream stream, const Request& request);

}  // namespace lockstep::libs::nccl
