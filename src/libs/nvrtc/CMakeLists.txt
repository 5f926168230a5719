# lib64/clients/libnvrtc.so.13. It runs lockstep-clang, and so loads no LLVM itself.
add_library(nvrtc_for_clients MODULE api.cpp compilation.cpp settings.cpp)
lockstep_precompile(standard nvrtc_for_clients)
target_link_libraries(nvrtc_for_clients PRIVATE lockstep_compiler lockstep_headers)
target_compile_definitions(nvrtc_for_clients PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")
target_link_options(nvrtc_for_clients PRIVATE LINKER:-soname,libnvrtc.so.13,-z,defs
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(nvrtc_for_clients PROPERTIES OUTPUT_NAME nvrtc SUFFIX .so.13
                      LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR}/clients)
add_dependencies(nvrtc_for_clients lockstep-clang)
foreach(name libnvrtc.so libnvrtc.so.12)
  file(CREATE_LINK libnvrtc.so.13 ${LOCKSTEP_LIB_DIR}/clients/${name} SYMBOLIC)
endforeach()

lockstep_forwarder(nvrtc forwarder.cpp)
