lockstep_component(libs lockstep_driver lockstep_support)
# Without this, each product of complex numbers tests for infinities. A GPU's does not.
target_compile_options(lockstep_libs PUBLIC -fcx-limited-range)
