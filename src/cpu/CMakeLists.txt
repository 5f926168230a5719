lockstep_component(cpu lockstep_ptx lockstep_lower lockstep_simd lockstep_revisions lockstep_llvm
                   Threads::Threads ${CMAKE_DL_LIBS})

# lib64/libcuda.so.1. It has no name for the linker to find: programs reach it through the loader.
add_library(cpu_device MODULE $<TARGET_OBJECTS:lockstep_cpu>)
target_link_libraries(cpu_device PRIVATE lockstep_cpu)
# The build's hash is part of each cached kernel's key. Workers outlive a dlclose.
target_link_options(cpu_device PRIVATE LINKER:-Bsymbolic-functions
  LINKER:--build-id=fast,-z,nodelete,-z,defs,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(cpu_device PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                                            LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR})
