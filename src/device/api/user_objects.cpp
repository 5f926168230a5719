// Objects of the program's that live as long as the graphs that use them.
#include "device/api/api.h"

namespace lockstep::device {
namespace {

class Destruction : public Task {
 public:
  Destruction(CUhostFn destroy, void* data) : destroy_(destroy), data_(data) {}

  uint64_t unclaimed() const override { return destroy_ != nullptr ? 1 : 0; }
  void run(Seat&) override { std::exchange(destroy_, nullptr)(data_); }

 private:
  CUhostFn destroy_;
  void* data_;
};

}  // namespace

void Api::cuUserObjectCreate(CUuserObject* object, void* data, CUhostFn destroy, unsigned count,
                             unsigned flags) {
  require(object != nullptr && destroy != nullptr && count != 0 &&
          flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  const auto made = std::make_shared<UserObject>();
  *object = system_.userObjects.add(made);
  made->life =
      made->held = {made.get(), [&system = system_, handle = *object, destroy, data](void*) {
                      system.userObjects.remove(handle);
                      system.scheduler.callHost(std::make_shared<Destruction>(destroy, data));
                    }};
  made->references = count;
}

void Api::cuUserObjectRetain(CUuserObject object, unsigned count) {
  UserObject& kept = system_.userObjects[object];
  require(count != 0);
  kept.held = kept.life.lock();
  kept.references += count;
}

void Api::cuUserObjectRelease(CUuserObject object, unsigned count) {
  const auto kept = system_.userObjects.share(object);
  require(count != 0 && count <= kept->references);
  kept->references -= count;
  if (kept->references == 0) kept->held.reset();
}

void Api::cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count,
                                  unsigned flags) {
  Graph& owner = system_.graphs[graph];
  const auto life = system_.userObjects[object].life.lock();
  require(count != 0 && flags <= CU_GRAPH_USER_OBJECT_MOVE);
  if (flags == CU_GRAPH_USER_OBJECT_MOVE) cuUserObjectRelease(object, count);
  owner.userObjects[life] += count;
}

void Api::cuGraphReleaseUserObject(CUgraph graph, CUuserObject object, unsigned count) {
  auto& held = system_.graphs[graph].userObjects;
  const auto life = system_.userObjects[object].life.lock();
  require(count != 0);
  held[life] -= std::min<uint64_t>(count, held[life]);
  if (held[life] == 0) held.erase(life);
}

}  // namespace lockstep::device
