file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(lockstep ${sources})
target_link_libraries(lockstep PRIVATE lockstep_compiler lockstep_check_options lockstep_profile
                                       lockstep_driver)
lockstep_precompile(standard lockstep)
target_compile_definitions(lockstep PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")
set_source_files_properties(doctor/libraries.cpp PROPERTIES
                            COMPILE_DEFINITIONS LOCKSTEP_OPENMP="${LOCKSTEP_OPENMP}")
set_target_properties(lockstep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LOCKSTEP_BIN_DIR})
add_dependencies(lockstep lockstep-clang)
foreach(name nvcc compute-sanitizer cuda-memcheck cuda-gdb)
  file(CREATE_LINK lockstep ${LOCKSTEP_BIN_DIR}/${name} SYMBOLIC)
endforeach()

add_custom_command(TARGET lockstep POST_BUILD
                   COMMAND lockstep write-manuals ${PROJECT_BINARY_DIR}/share VERBATIM)
