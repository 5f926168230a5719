lockstep_component(jit llvm lockstep_ptx lockstep_llvm)
lockstep_export(lockstep_jit)
