option(LOCKSTEP_FUZZ "Add the target `fuzzer`, which scripts/fuzz runs" OFF)

lockstep_unit_tests(fuzz lockstep_compiler)
target_compile_definitions(fuzz_tests PRIVATE SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds/")
# flags.cpp has a readFile of its own, which comes first.
target_link_options(fuzz_tests PRIVATE LINKER:-z,muldefs)

if(LOCKSTEP_FUZZ)
  # These are compiled again with the sanitizers. The library supplies whatever else they call.
  set(src ${PROJECT_SOURCE_DIR}/src)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ${src}/ptx/*.cpp ${src}/compiler/text/*.cpp)
  list(FILTER sources EXCLUDE REGEX "_test.cpp$")
  foreach(name architecture flags options words)
    list(APPEND sources ${src}/compiler/flags/${name}.cpp)
  endforeach()
  add_executable(fuzzer EXCLUDE_FROM_ALL ${sources})
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzzer PRIVATE ${sanitizers} -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  target_link_options(fuzzer PRIVATE ${sanitizers} LINKER:-z,muldefs)
  target_link_libraries(fuzzer PRIVATE lockstep_compiler)
endif()
