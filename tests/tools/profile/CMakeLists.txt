lockstep_unit_tests(profile lockstep_profile)
target_compile_definitions(profile_tests PRIVATE RECORDED="${CMAKE_CURRENT_SOURCE_DIR}/recorded/")
# These parts of the device's module need no device.
set(profile ${PROJECT_SOURCE_DIR}/src/tools/profile)
target_sources(profile_tests PRIVATE ${profile}/simulation/engine.cpp ${profile}/timing/l2_cache.cpp)
