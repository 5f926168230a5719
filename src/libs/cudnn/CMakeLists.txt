lockstep_forwarder(cudnn forwarder.cpp)
lockstep_library_module(cudnn)
target_include_directories(cudnn_module SYSTEM PRIVATE ${LOCKSTEP_TOOLS}/include/eigen3)
lockstep_table_exports()

# conda-forge builds oneDNN only for this processor. Elsewhere convolutions take their general way.
if(LOCKSTEP_ARCH STREQUAL x86_64)
  add_subdirectory(onednn)
  target_link_libraries(cudnn_module PRIVATE onednn)
endif()
