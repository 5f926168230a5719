add_subdirectory(driver)

file(GLOB sources CONFIGURE_DEPENDS *.cpp tuning/*.cpp)
add_library(lockstep_runtime STATIC ${sources})
target_link_libraries(lockstep_runtime PUBLIC lockstep_driver)
lockstep_precompile(standard lockstep_runtime)

lockstep_sealed_object(cudart.o "cuda*;__cuda*;__lockstep*" lockstep_runtime lockstep_driver)

add_library(cudart_static STATIC cudart.o)
add_library(cudart SHARED cudart.o)
add_dependencies(cudart cudart_static)  # Only one of them may make the object.
target_link_libraries(cudart_static INTERFACE lockstep_headers)
target_link_libraries(cudart INTERFACE lockstep_headers)
set_target_properties(cudart cudart_static PROPERTIES
                      LINKER_LANGUAGE CXX
                      ARCHIVE_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR}
                      LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR})
# With a version of its own, the dynamic loader never mistakes NVIDIA's library for ours.
set_target_properties(cudart PROPERTIES SUFFIX .so.lockstep.1)

# No loader searches our folder, so `g++ -lcudart` gets the static runtime, wherever the flag stands.
file(REMOVE ${LOCKSTEP_LIB_DIR}/libcudart.so)
file(WRITE ${LOCKSTEP_LIB_DIR}/libcudart.so "EXTERN(cudaMalloc)\nINPUT(libcudart_static.a -ldl -lpthread)\n")
