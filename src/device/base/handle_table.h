#pragma once

#include <memory>
#include <unordered_map>

#include "device/base/failure.h"

namespace lockstep::device {

/// The objects that the program holds handles to. A stale handle is an error, not a crash. Work in
/// flight shares ownership, so an object may outlive its handle.
template <class Object, class Handle, CUresult kUnknown = CUDA_ERROR_INVALID_HANDLE>
class HandleTable {
 public:
  // NOLINTNEXTLINE(bugprone-casting-through-void): a handle is a pointer or an integer.
  static Handle handleOf(const Object* object) { return (Handle)(void*)object; }

  Handle add(std::shared_ptr<Object> object) {
    const Handle handle = handleOf(object.get());
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  bool contains(Handle handle) const { return objects_.contains(handle); }

  const std::shared_ptr<Object>& share(Handle handle) const {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), kUnknown);
    return found->second;
  }

  Object& operator[](Handle handle) const { return *share(handle); }

  std::shared_ptr<Object> remove(Handle handle) {
    auto node = objects_.extract(handle);
    require(!node.empty(), kUnknown);
    return std::move(node.mapped());
  }

  template <class Predicate>
  Object* findIf(Predicate wanted) const {
    for (const auto& [handle, object] : objects_) {
      if (wanted(*object)) return object.get();
    }
    return nullptr;
  }

  template <class Predicate>
  void removeIf(Predicate unwanted) {
    std::erase_if(objects_, [&](const auto& entry) { return unwanted(*entry.second); });
  }

 private:
  std::unordered_map<Handle, std::shared_ptr<Object>> objects_;
};

}  // namespace lockstep::device
