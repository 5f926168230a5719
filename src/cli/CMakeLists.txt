file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(lockstep ${sources})
target_link_libraries(lockstep PRIVATE lockstep_compiler lockstep_check_options lockstep_profile
                                       lockstep_driver)
lockstep_precompile(standard lockstep)
target_compile_definitions(lockstep PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")
set_target_properties(lockstep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LOCKSTEP_BIN_DIR})
add_dependencies(lockstep lockstep-clang linker sysroot headers lockstep-mark)
foreach(name nvcc compute-sanitizer cuda-memcheck cuda-gdb nvprof nsys ncu nvidia-smi cuobjdump)
  file(CREATE_LINK lockstep ${LOCKSTEP_BIN_DIR}/${name} SYMBOLIC)
endforeach()

# A cross build cannot run its product, and takes these from the native one.
set(writer $<IF:$<BOOL:${CMAKE_CROSSCOMPILING}>,${PROJECT_SOURCE_DIR}/build,${PROJECT_BINARY_DIR}>)
add_custom_command(TARGET lockstep POST_BUILD
                   COMMAND ${writer}/bin/lockstep write-manuals ${PROJECT_BINARY_DIR}/share VERBATIM)
