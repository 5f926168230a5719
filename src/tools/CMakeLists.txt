add_library(lockstep_lines STATIC lines/call_stack.cpp)
target_link_libraries(lockstep_lines PRIVATE lockstep_llvm)
lockstep_precompile(llvm lockstep_lines)

# lockstep_tool(NAME source...): lib64/liblockstep-NAME.so, which the CPU device loads on demand.
function(lockstep_tool name)
  add_library(lockstep-${name} MODULE ${ARGN})
  target_link_libraries(lockstep-${name} PRIVATE lockstep_ptx lockstep_headers lockstep_llvm
                                                 -L${LOCKSTEP_LIB_DIR} -llockstep-device)
  add_dependencies(lockstep-${name} cpu_device)
  target_link_options(lockstep-${name} PRIVATE LINKER:--build-id=fast,-z,defs)
  set_target_properties(lockstep-${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR}
                                                    BUILD_RPATH $ORIGIN)
  lockstep_precompile(llvm lockstep-${name})
endfunction()

add_subdirectory(check)
add_subdirectory(debug)
add_subdirectory(profile)
