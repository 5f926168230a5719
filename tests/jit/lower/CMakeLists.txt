lockstep_unit_tests(lower lockstep_jit instruction_cases)
target_include_directories(lower_tests PRIVATE ../instructions)
