add_subdirectory(driver)

file(GLOB sources CONFIGURE_DEPENDS *.cpp tuning/*.cpp)
add_library(lockstep_runtime STATIC ${sources})
target_link_libraries(lockstep_runtime PUBLIC lockstep_driver)
lockstep_precompile(standard lockstep_runtime)

# The runtime must link into any program, a C program too, with no further library. So it becomes
# one object that holds the parts of the C++ library that it uses, and exports only the API.
set(cxx_library ${LOCKSTEP_GCC}/libstdc++.a)
if(LOCKSTEP_TSAN)
  set(cxx_library "")  # The sanitizer must see the guards of static variables.
endif()
set(exported "cuda*" "__cuda*" "__lockstep*")
list(TRANSFORM exported PREPEND --keep-global-symbol= OUTPUT_VARIABLE globals)
add_custom_command(
  OUTPUT cudart.o
  COMMAND ${LOCKSTEP_TOOLS}/bin/ld.lld -r --force-group-allocation --no-gnu-unique -o cudart.o
          --whole-archive $<TARGET_FILE:lockstep_runtime> --no-whole-archive
          $<TARGET_FILE:lockstep_driver> ${cxx_library}
  COMMAND ${LOCKSTEP_TOOLS}/bin/llvm-objcopy --strip-debug --wildcard ${globals} cudart.o
  DEPENDS lockstep_runtime lockstep_driver
  VERBATIM)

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
