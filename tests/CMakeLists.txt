find_package(GTest REQUIRED)
set(CMAKE_UNITY_BUILD OFF)

# lockstep_unit_tests(NAME library...): one GoogleTest program from the current folder's sources.
function(lockstep_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE GTest::gtest_main GTest::gmock ${ARGN})
  lockstep_precompile(standard ${name}_tests)
  add_test(NAME ${name} COMMAND ${name}_tests)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT LOCKSTEP_LANG=en)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
