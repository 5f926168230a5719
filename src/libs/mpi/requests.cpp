// The calls that start, complete and free requests.
#include "libs/mpi/requests.h"

#include <mutex>
#include <unordered_map>

namespace lockstep::mpi {
namespace {

struct Tracked {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  std::shared_ptr<Staging> staging;
  bool isPersistent = false;
};

struct Registry {
  std::mutex mutex;
  std::unordered_map<MPI_Request, Tracked> byRequest;
  /// The program has freed these, but MPI may still be using their mirrors.
  std::vector<Tracked> abandoned;
};

/// Never destroyed, since a datatype cannot be freed after MPI_Finalize.
Registry& registry() {
  static Registry& registry = *new Registry;
  return registry;
}

Tracked find(MPI_Request request) {
  const std::lock_guard lock(registry().mutex);
  const auto found = registry().byRequest.find(request);
  return found != registry().byRequest.end() ? found->second : Tracked();
}

void forget(const Tracked& tracked) {
  const std::lock_guard lock(registry().mutex);
  // MPI may already have given the handle to another thread.
  const auto found = registry().byRequest.find(tracked.request);
  if (found != registry().byRequest.end() && found->second.staging == tracked.staging)
    registry().byRequest.erase(found);
}

bool finishIfComplete(MPI_Request request, Staging& staging) {
  int isComplete = 0;
  MPI_Status status;
  PMPI_Request_get_status(request, &isComplete, &status);
  if (isComplete != 0) staging.finish(status);
  return isComplete != 0;
}

void collectAbandoned() {
  const std::lock_guard lock(registry().mutex);
  std::erase_if(registry().abandoned, [](Tracked& tracked) {
    return finishIfComplete(tracked.request, *tracked.staging) &&
           PMPI_Request_free(&tracked.request) == MPI_SUCCESS;
  });
}

/// One call that may complete requests. MPI clears their handles, so they are looked up first.
class Completion {
 public:
  /// Has `statuses` point to room for `statusCount` of them, if we need them.
  Completion(int count, const MPI_Request* requests, MPI_Status*& statuses, int statusCount) {
    for (int index = 0; requests != nullptr && index < count; ++index) {
      if (Tracked tracked = find(requests[index]); tracked.staging)
        tracked_.emplace(index, std::move(tracked));
    }
    if (!tracked_.empty() && statuses == MPI_STATUSES_IGNORE) {
      ownStatuses_.resize(statusCount);
      statuses = ownStatuses_.data();
    }
    statuses_ = statuses;
  }

  /// `result` is the call's, and its first `*count` statuses are filled. They belong to the
  /// requests that `indices` names, or else to the first ones. A test's flag serves as a count.
  int conclude(int result, const int* count, const int* indices = nullptr) const {
    if (tracked_.empty() ||
        (result != MPI_SUCCESS && result != MPI_ERR_IN_STATUS && result != MPI_ERR_TRUNCATE)) {
      return result;
    }
    const bool errorsDiffer = result == MPI_ERR_IN_STATUS;
    for (int place = 0; place < *count; ++place) {
      const auto found = tracked_.find(indices != nullptr ? indices[place] : place);
      const MPI_Status& status = statuses_[place];
      if (found == tracked_.end() || (errorsDiffer && status.MPI_ERROR == MPI_ERR_PENDING))
        continue;
      const Tracked& tracked = found->second;
      if (!tracked.isPersistent) forget(tracked);
      result = guarded(tracked.comm, [&] {
        tracked.staging->finish(status);
        return result;
      });
    }
    return result;
  }

 private:
  std::unordered_map<int, Tracked> tracked_;
  std::vector<MPI_Status> ownStatuses_;
  const MPI_Status* statuses_;
};

constexpr int kOne = 1;

int start(int count, const MPI_Request* requests) {
  for (int index = 0; requests != nullptr && index < count; ++index) {
    const Tracked tracked = find(requests[index]);
    if (!tracked.isPersistent) continue;
    const int result = guarded(tracked.comm, [&] {
      tracked.staging->start();
      return MPI_SUCCESS;
    });
    if (result != MPI_SUCCESS) return result;
  }
  return MPI_SUCCESS;
}

}  // namespace

void track(MPI_Request request, MPI_Comm comm, std::shared_ptr<Staging> staging,
           bool isPersistent) {
  collectAbandoned();
  // Open MPI gives one handle to all requests that are complete at once.
  if (!isPersistent && finishIfComplete(request, *staging)) return;
  const std::lock_guard lock(registry().mutex);
  registry().byRequest[request] = {request, comm, std::move(staging), isPersistent};
}

extern "C" {

[[gnu::weak]] int MPI_Start(MPI_Request* request) {
  const int result = start(1, request);
  return result != MPI_SUCCESS ? result : PMPI_Start(request);
}

[[gnu::weak]] int MPI_Startall(int count, MPI_Request* requests) {
  const int result = start(count, requests);
  return result != MPI_SUCCESS ? result : PMPI_Startall(count, requests);
}

[[gnu::weak]] int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  const Completion completion(1, request, status, 1);
  return completion.conclude(PMPI_Wait(request, status), &kOne);
}

[[gnu::weak]] int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  const Completion completion(1, request, status, 1);
  return completion.conclude(PMPI_Test(request, flag, status), flag);
}

[[gnu::weak]] int MPI_Request_get_status(MPI_Request request, int* flag, MPI_Status* status) {
  const Completion completion(1, &request, status, 1);
  return completion.conclude(PMPI_Request_get_status(request, flag, status), flag);
}

[[gnu::weak]] int MPI_Waitany(int count, MPI_Request* requests, int* index, MPI_Status* status) {
  const Completion completion(count, requests, status, 1);
  return completion.conclude(PMPI_Waitany(count, requests, index, status), &kOne, index);
}

[[gnu::weak]] int MPI_Testany(int count, MPI_Request* requests, int* index, int* flag,
                              MPI_Status* status) {
  const Completion completion(count, requests, status, 1);
  return completion.conclude(PMPI_Testany(count, requests, index, flag, status), flag, index);
}

[[gnu::weak]] int MPI_Waitsome(int count, MPI_Request* requests, int* done, int* indices,
                               MPI_Status* statuses) {
  const Completion completion(count, requests, statuses, count);
  return completion.conclude(PMPI_Waitsome(count, requests, done, indices, statuses), done,
                             indices);
}

[[gnu::weak]] int MPI_Testsome(int count, MPI_Request* requests, int* done, int* indices,
                               MPI_Status* statuses) {
  const Completion completion(count, requests, statuses, count);
  return completion.conclude(PMPI_Testsome(count, requests, done, indices, statuses), done,
                             indices);
}

[[gnu::weak]] int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  const Completion completion(count, requests, statuses, count);
  return completion.conclude(PMPI_Waitall(count, requests, statuses), &count);
}

[[gnu::weak]] int MPI_Testall(int count, MPI_Request* requests, int* flag, MPI_Status* statuses) {
  const Completion completion(count, requests, statuses, count);
  const int result = PMPI_Testall(count, requests, flag, statuses);
  return flag != nullptr && *flag != 0 ? completion.conclude(result, &count) : result;
}

[[gnu::weak]] int MPI_Request_free(MPI_Request* request) {
  const Tracked tracked = request != nullptr ? find(*request) : Tracked();
  if (!tracked.staging) return PMPI_Request_free(request);
  *request = MPI_REQUEST_NULL;
  forget(tracked);
  return guarded(tracked.comm, [&] {
    {
      const std::lock_guard lock(registry().mutex);
      registry().abandoned.push_back(tracked);
    }
    collectAbandoned();
    return MPI_SUCCESS;
  });
}

}  // extern "C"

}  // namespace lockstep::mpi
