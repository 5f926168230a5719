lockstep_unit_tests(driver cuda_forwarder)
add_dependencies(driver_tests cpu_device device_library)  # The second marks a toolkit.
set_tests_properties(driver PROPERTIES ENVIRONMENT
  "LOCKSTEP_HOME=${PROJECT_BINARY_DIR};LOCKSTEP_DEVICE=cpu;LOCKSTEP_CACHE=${PROJECT_BINARY_DIR}/test-cache")
