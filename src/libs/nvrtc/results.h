#pragma once

#include <nvrtc.h>

namespace lockstep::nvrtc {

inline const char* nameOf(nvrtcResult result) {
  switch (result) {
#define LOCKSTEP_NVRTC_RESULT(name) \
  case name: return #name;
#include <lockstep/nvrtc/results.def>
#undef LOCKSTEP_NVRTC_RESULT
  }
  return "NVRTC_ERROR unknown";
}

}  // namespace lockstep::nvrtc
