lockstep_forwarder(cufft forwarder.cpp)

lockstep_library_module(cufft)
target_include_directories(cufft_module SYSTEM PRIVATE ${LOCKSTEP_TOOLS}/include/eigen3)
