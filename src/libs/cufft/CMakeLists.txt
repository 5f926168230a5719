lockstep_forwarder(cufft forwarder.cpp)

# KISS FFT's C++ form is one header, so nothing of it is needed at run time.
find_path(LOCKSTEP_KISSFFT kissfft/kissfft.hh REQUIRED)
lockstep_library_module(cufft)
target_include_directories(cufft_module SYSTEM PRIVATE ${LOCKSTEP_KISSFFT})
