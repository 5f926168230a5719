lockstep_unit_tests(simd lockstep_jit)

# The tests generate code for the other processor too, which the toolkit cannot.
set(other ${llvm_for_aarch64} ${llvm_for_x86_64})
list(REMOVE_ITEM other ${llvm_for_${LOCKSTEP_ARCH}})
lockstep_archives(archives LLVM ${other})
target_link_libraries(simd_tests PRIVATE -Wl,--whole-archive ${archives} -Wl,--no-whole-archive)
