# scripts/test-threads makes a build of its own with this. Only the parts that share memory between
# threads are instrumented, and each program brings the sanitizer's library.
option(LOCKSTEP_TSAN "Build the runtime and the CPU device for ThreadSanitizer" OFF)
if(LOCKSTEP_TSAN)
  foreach(target lockstep_device lockstep_runtime device_tests driver_tests)
    target_compile_options(${target} PRIVATE -fsanitize=thread -O1 -gline-tables-only)
    set_target_properties(${target} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  endforeach()
  foreach(target device_tests driver_tests)
    target_link_options(${target} PRIVATE -fsanitize=thread)
  endforeach()
  target_link_options(cpu_device PRIVATE LINKER:-z,undefs)
endif()
