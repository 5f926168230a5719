lockstep_unit_tests(cpu lockstep_cpu)
