lockstep_unit_tests(profile lockstep_profile)
target_compile_definitions(profile_tests PRIVATE RECORDED="${CMAKE_CURRENT_SOURCE_DIR}/recorded/")
