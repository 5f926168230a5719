# From its sources, because a packaged build of it would bring another C++ library.
set(google /usr/src/googletest)
add_library(googletest STATIC ${google}/googletest/src/gtest-all.cc ${google}/googlemock/src/gmock-all.cc
                              ${google}/googletest/src/gtest_main.cc)
target_include_directories(googletest SYSTEM PRIVATE ${google}/googletest ${google}/googlemock
                           PUBLIC ${google}/googletest/include ${google}/googlemock/include)
target_compile_options(googletest PRIVATE -w -O0)
set(CMAKE_UNITY_BUILD OFF)

# lockstep_unit_tests(NAME library...): one GoogleTest program from the current folder's sources.
function(lockstep_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE googletest ${ARGN})
  lockstep_precompile(standard ${name}_tests)
  add_test(NAME ${name} COMMAND ${name}_tests)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT LOCKSTEP_LANG=en)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
