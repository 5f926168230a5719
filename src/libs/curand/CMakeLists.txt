lockstep_forwarder(curand forwarder.cpp)
lockstep_library_module(curand)
