cmake_minimum_required(VERSION 3.25)
include(cmake/Toolchain.cmake)
project(Lockstep VERSION 0.2.0 LANGUAGES CXX)

option(LOCKSTEP_WERROR "Treat compiler warnings as errors" OFF)
option(LOCKSTEP_TESTS "Build the unit tests" ON)
option(LOCKSTEP_MORE_LIBRARIES "Build cuSOLVER, cuSPARSE, cuDNN and NCCL" ON)

include(cmake/Toolkit.cmake)

# A part uses only those before it. tests/test_layers.py holds that.
foreach(part support gpus ptx compiler runtime jit device tools libs cli)
  add_subdirectory(src/${part})
endforeach()

include(cmake/Install.cmake)

if(LOCKSTEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
