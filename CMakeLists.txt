cmake_minimum_required(VERSION 3.25)
project(Lockstep VERSION 0.1.0 LANGUAGES C CXX)

option(LOCKSTEP_WERROR "Treat compiler warnings as errors" OFF)
option(LOCKSTEP_TESTS "Build the unit tests" ON)

include(cmake/Toolkit.cmake)

# Includes point one way: a component uses only those listed before it.
add_subdirectory(src/support)
add_subdirectory(src/ptx)
add_subdirectory(src/lower)
add_subdirectory(src/simd)
add_subdirectory(src/driver)
add_subdirectory(src/cpu)
add_subdirectory(src/check)
add_subdirectory(src/debug)
add_subdirectory(src/runtime)
add_subdirectory(src/profile)
add_subdirectory(src/devicelib)
add_subdirectory(src/tune)
add_subdirectory(src/compiler)
add_subdirectory(src/libs)
add_subdirectory(src/cli)

include(cmake/Install.cmake)

if(LOCKSTEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
