#include "libs/nccl/communicator.h"

#include <llvm/ADT/ScopeExit.h>

#include <cstring>
#include <future>
#include <thread>

#include "libs/nccl/group.h"
#include "libs/nccl/numbers.h"
#include "support/language.h"

namespace lockstep::libs::nccl {
namespace {

struct Batch {
  const char* name;
  CUcontext context;
  CUstream stream;
  std::shared_ptr<Group> group;
};

/// This thread's open group.
struct Pending {
  int depth = 0;
  int failure = ncclSuccess;
  std::vector<Batch> batches;
  std::vector<std::function<void()>> meetings;  ///< Each blocks until the other ranks have come.
};

thread_local Pending pending;

void issueBatch(const Batch& batch) {
  const driver::Driver& driver = driver::load();
  expectDone(driver.cuCtxPushCurrent(batch.context));
  const llvm::scope_exit pop([&] {
    CUcontext popped = nullptr;
    driver.cuCtxPopCurrent(&popped);
  });
  const auto plan = [group = batch.group](const abi::Locate& locate, uint32_t threads) {
    return Stages{group->plan({locate, threads})};
  };
  expectDone(issue(batch.stream, {batch.name, plan, true}));
}

void flush() {
  const Pending group = std::exchange(pending, {});
  require(group.failure == ncclSuccess, group.failure);
  std::vector<std::future<void>> meetings;
  meetings.reserve(group.meetings.size());
  for (const auto& meeting : group.meetings)
    meetings.push_back(std::async(std::launch::async, meeting));
  for (auto& meeting : meetings) meeting.get();
  for (const Batch& batch : group.batches) issueBatch(batch);
}

/// A call that is refused spoils its group.
void addToGroup(const std::function<void()>& add) {
  const ncclResult_t result = statusOf(ncclSystemError, add);
  if (result != ncclSuccess) pending.failure = result;
  if (pending.depth == 0) flush();
  require(result == ncclSuccess, result);
}

int countDevices() {
  int count = 0;
  expectDone(driver::load().cuDeviceGetCount(&count));
  return count;
}

template <class T>
std::vector<T> gatherFromAll(ncclComm& comm, const T& own) {
  Mesh& mesh = *comm.mesh;
  const Label label = {Channel::Host, comm.tickets.of(Channel::Host)++};
  std::unique_lock lock(mesh.mutex);
  for (int peer = 0; peer < mesh.size(); ++peer)
    mesh.post(peer, label, {reinterpret_cast<const char*>(&own), sizeof own});
  std::vector<T> all;
  while (std::ssize(all) < mesh.size() || !mesh.isFlushed()) {
    const int peer = static_cast<int>(all.size());
    if (const auto message = peer < mesh.size() ? mesh.take(peer, label) : std::nullopt) {
      std::memcpy(&all.emplace_back(), message->note.data(), sizeof own);
      continue;
    }
    require(peer == mesh.size() || !mesh.neverSends(peer, label), ncclRemoteError);
    mesh.pump();
    lock.unlock();  // A stream may be using the mesh too.
    std::this_thread::yield();
    lock.lock();
  }
  return all;
}

}  // namespace

void joinAll(const Call& call, ncclComm_t* comms, int count, const int* devices) {
  call.expectValid(count >= 0, "count");
  std::vector<ncclComm> made;
  for (int rank = 0; rank < count; ++rank) {
    ncclComm comm = {.device = devices != nullptr ? devices[rank] : rank};
    if (comm.device < 0 || comm.device >= countDevices()) {
      refuse(ncclInvalidArgument,
             tr("{0} is given device {1}, but there are {2}; LOCKSTEP_DEVICES sets their number",
                call.name(), comm.device, countDevices()));
    }
    call.expectSupport(std::ranges::count(made, comm.device, &ncclComm::device) == 0,
                       N_("each rank needs a device of its own"));
    expectDone(driver::load().cuDevicePrimaryCtxRetain(&comm.context, comm.device));
    made.push_back(comm);
  }
  for (const Links& links : linkAll(count)) {
    made[links.rank].mesh = std::make_shared<Mesh>(links);
    comms[links.rank] = new ncclComm(made[links.rank]);
  }
}

void join(const Call& call, ncclComm_t& comm, int count, const ncclUniqueId& id, int rank) {
  addToGroup([&] {
    call.expectValid(rank >= 0 && rank < count, "rank");
    ncclComm made = {};
    expectDone(driverInContext().cuCtxGetCurrent(&made.context));
    expectDone(driver::load().cuCtxGetDevice(&made.device));
    pending.meetings.emplace_back([=, &comm, devices = countDevices()] {
      comm = new ncclComm{std::make_shared<Mesh>(meet(id, rank, count, made.device, devices)),
                          made.device, made.context};
    });
  });
}

void split(ncclComm& whole, int color, int key, ncclComm_t& part) {
  const auto meeting = [&whole, color, key, &part] {
    const int own = whole.mesh->rank();
    std::vector<std::array<int, 3>> members = gatherFromAll(whole, std::array{color, key, own});
    std::erase_if(members, [&](const auto& member) { return member[0] != color; });
    std::ranges::sort(members);
    const auto rank = std::ranges::find(members, std::array{color, key, own}) - members.begin();
    const bool joins = color != NCCL_SPLIT_NOCOLOR;
    const ncclUniqueId id =
        gatherFromAll(whole, joins && rank == 0 ? invite() : ncclUniqueId())[members[0][2]];
    part =
        joins
            ? new ncclComm{std::make_shared<Mesh>(meet(id, rank, members.size(), whole.device, 1)),
                           whole.device, whole.context}
            : nullptr;
  };
  addToGroup([&] { pending.meetings.emplace_back(meeting); });
}

ncclRedOp_t addWeight(const Call& call, ncclComm& comm, const void* scalar, ncclDataType_t type,
                      bool isOnDevice) {
  call.expectValid(static_cast<unsigned>(type) < ncclNumTypes, "type");
  if (!isOnDevice) call.expectOnHost("scalar", scalar);
  const auto op = static_cast<ncclRedOp_t>(comm.weights.empty() ? ncclNumOps
                                                                : comm.weights.rbegin()->first + 1);
  comm.weights.emplace(
      op,
      ncclComm::Weight{type, {vectorAt("scalar", {scalar, CUDA_R_8I}, sizeOf(type)), isOnDevice}});
  return op;
}

void beginGroup() { ++pending.depth; }

void endGroup(const Call& call) {
  call.expectSupport(pending.depth > 0, N_("no group has been started"));
  if (--pending.depth == 0) flush();
}

void request(const Call& call, ncclComm_t comm, CUstream stream, const Request& request) {
  addToGroup([&] {
    call.expectValid(comm != nullptr, "comm");
    Operation operation = {request, comm->mesh};
    const int root = request.root.value_or(0);
    call.expectValid(root >= 0 && root < comm->mesh->size(),
                     request.isCollective() ? "root" : "peer");
    call.expectValid(static_cast<unsigned>(request.type) < ncclNumTypes, "type");
    call.expectValid(request.count <= UINT64_MAX >> 24, "count");
    if (request.op && static_cast<unsigned>(*request.op) >= ncclNumOps) {
      const auto weight = comm->weights.find(*request.op);
      call.expectValid(weight != comm->weights.end() && weight->second.type == request.type, "op");
      operation.op = ncclSum;
      operation.weight = weight->second.scalar;
    }
    if (CUcontext owner = nullptr;
        reinterpret_cast<uintptr_t>(stream) > reinterpret_cast<uintptr_t>(CU_STREAM_PER_THREAD)) {
      expectDone(driver::load().cuStreamGetCtx(stream, &owner));
      call.expectSupport(owner == comm->context,
                         N_("the stream is not of the communicator's device"));
    }
    operation.ticket = comm->tickets.of(request.channel(), root)++;

    auto batch = std::ranges::find_if(pending.batches, [&](const Batch& it) {
      return it.context == comm->context && it.stream == stream;
    });
    if (batch == pending.batches.end())
      batch = pending.batches.insert(
          batch, {call.name(), comm->context, stream, std::make_shared<Group>()});
    batch->group->operations.push_back(operation);
    for (const Batch& each : pending.batches) {
      if (each.context == comm->context) each.group->tickets[comm->mesh.get()] = comm->tickets;
    }
  });
}

}  // namespace lockstep::libs::nccl
