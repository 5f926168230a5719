set(CMAKE_UNITY_BUILD OFF)  # A program links only the objects that it needs.

# The loader. It needs no C++ library.
add_library(lockstep_driver STATIC loader.cpp toolkits.cpp $<TARGET_OBJECTS:lockstep_messages>)
target_link_libraries(lockstep_driver PUBLIC lockstep_headers)
target_compile_options(lockstep_driver PRIVATE -fno-exceptions)

add_library(lockstep-mark STATIC mark.cpp)
set_target_properties(lockstep-mark PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR})

add_library(lockstep_revisions STATIC revisions.cpp)
target_link_libraries(lockstep_revisions PUBLIC lockstep_headers)
target_compile_options(lockstep_revisions PRIVATE -fno-exceptions)

# This is static, so that a program linked with -lcuda runs when it is copied alone.
add_library(cuda_forwarder STATIC forwarder.cpp $<TARGET_OBJECTS:lockstep_driver>
                                  $<TARGET_OBJECTS:lockstep_messages>
                                  $<TARGET_OBJECTS:lockstep_revisions>)
target_link_libraries(cuda_forwarder PUBLIC lockstep_headers)
target_compile_options(cuda_forwarder PRIVATE -fno-exceptions)
lockstep_link_name(cuda cuda_forwarder)

# The same for clients that open libcuda.so.1 themselves, under `lockstep run -- COMMAND`.
add_library(cuda_for_clients MODULE client.cpp)
target_link_libraries(cuda_for_clients PRIVATE lockstep_driver lockstep_revisions)
target_compile_options(cuda_for_clients PRIVATE -fno-exceptions)
target_link_options(cuda_for_clients PRIVATE
                    LINKER:-soname,libcuda.so.1,-Bsymbolic,-z,nodelete)
set_target_properties(cuda_for_clients PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR}/clients)
file(MAKE_DIRECTORY ${LOCKSTEP_LIB_DIR}/clients)
file(CREATE_LINK libcuda.so.1 ${LOCKSTEP_LIB_DIR}/clients/libcuda.so SYMBOLIC)
