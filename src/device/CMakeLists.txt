lockstep_component(device standard lockstep_jit lockstep_revisions)
lockstep_export(lockstep_device)

# lib64/libcuda.so.1. Programs reach it through the loader. The tools' modules link it under a name
# of its own, which no other driver has.
add_library(cpu_device SHARED $<TARGET_OBJECTS:lockstep_device> $<TARGET_OBJECTS:lockstep_jit>)
target_link_libraries(cpu_device PRIVATE lockstep_device)
# The build's hash is part of each cached kernel's key. Workers outlive a dlclose.
target_link_options(cpu_device PRIVATE LINKER:-Bsymbolic-functions,-soname,liblockstep-device.so
  LINKER:--build-id=fast,-z,nodelete,-z,defs,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(cpu_device PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 NO_SONAME ON
                                            LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR})
file(CREATE_LINK libcuda.so.1 ${LOCKSTEP_LIB_DIR}/liblockstep-device.so SYMBOLIC)
