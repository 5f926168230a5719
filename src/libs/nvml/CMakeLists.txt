lockstep_forwarder(nvidia-ml forwarder.cpp)
lockstep_library_module(nvml)
