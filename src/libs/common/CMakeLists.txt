lockstep_component(libs numeric lockstep_driver lockstep_support)
target_compile_options(lockstep_libs PUBLIC -fcx-limited-range)
