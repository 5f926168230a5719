// Lets a tool ask Python where a script is.
#include <dlfcn.h>

#include <atomic>

#include "abi/scripts.h"
#include "libs/common/device.h"
#include "support/language.h"

namespace lockstep::python {
namespace {

std::atomic<void*> listener = nullptr;

/// These are all in Python's stable interface, and the process has them.
template <class Result, class... Arguments>
Result callPython(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name))(arguments...);
}

/// A callback from ctypes would not do: a tensor may be freed while an exception is on its way.
void tellListener(bool isLaunch) {
  void* function = listener;
  if (function == nullptr) return;
  const int lock = callPython<int>("PyGILState_Ensure");
  void *type = nullptr, *value = nullptr, *trace = nullptr;
  callPython<void>("PyErr_Fetch", &type, &value, &trace);
  static auto* const call = reinterpret_cast<void* (*)(void*, const char*, ...)>(
      dlsym(RTLD_DEFAULT, "PyObject_CallFunction"));
  callPython<void>("Py_DecRef", call(function, "i", int{isLaunch}));
  callPython<void>("PyErr_Restore", type, value, trace);
  callPython<void>("PyGILState_Release", lock);
}

}  // namespace

#pragma GCC visibility push(default)

/// One of the functions that abi/scripts.h lists, or null if this run's tool has none such.
extern "C" void* lockstepFindInTool(const char* name) {
  return reinterpret_cast<void* (*)(const char*)>(libs::findInDevice(abi::kFindInToolSymbol))(name);
}

/// Null ends it.
extern "C" void lockstepListenToCalls(void* function) {
  listener = function;
  reinterpret_cast<void (*)(void (*)(bool))>(lockstepFindInTool("followScript"))(tellListener);
}

/// For the messages of the Python files.
extern "C" const char* lockstepTranslate(const char* text) {
  thread_local std::string translated;
  return (translated = tr(text)).c_str();
}

#pragma GCC visibility pop

}  // namespace lockstep::python
