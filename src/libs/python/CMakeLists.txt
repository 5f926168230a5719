# What `lockstep run -- python` adds to libcuda.so.1 and libnvrtc.so.13 in lib64/clients.
configure_file(sitecustomize.py ${PROJECT_BINARY_DIR}/share/lockstep/python/sitecustomize.py
               COPYONLY)

add_library(lockstep-bindings MODULE bindings.cpp)
target_link_libraries(lockstep-bindings PRIVATE cudart lockstep_support)

add_library(no_linker MODULE no_linker.cpp)
target_link_options(no_linker PRIVATE LINKER:-soname,libnvJitLink.so.13)
set_target_properties(no_linker PROPERTIES OUTPUT_NAME nvJitLink SUFFIX .so.13)
file(CREATE_LINK libnvJitLink.so.13 ${LOCKSTEP_LIB_DIR}/clients/libnvJitLink.so.12 SYMBOLIC)

set_target_properties(lockstep-bindings no_linker PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR}/clients)
