lockstep_forwarder(cufft forwarder.cpp)

# KISS FFT's C++ form is one header, so nothing of it is needed at run time.
find_path(LOCKSTEP_KISSFFT kissfft/kissfft.hh)
if(NOT LOCKSTEP_KISSFFT)
  message(WARNING "KISS FFT's headers are not installed, so cuFFT will work only on a GPU")
  return()
endif()
lockstep_library_module(cufft)
# A conda environment's compiler does not look in /usr/include, and must not see the rest of it.
file(CREATE_LINK ${LOCKSTEP_KISSFFT}/kissfft ${CMAKE_CURRENT_BINARY_DIR}/kissfft SYMBOLIC)
target_include_directories(cufft_module SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
