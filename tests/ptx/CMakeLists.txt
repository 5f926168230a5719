lockstep_unit_tests(ptx lockstep_ptx)
