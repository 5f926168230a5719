# clang's code for OpenMP calls LLVM's runtime, which also implements gcc's. Builds ask for either.
file(COPY_FILE ${LOCKSTEP_OPENMP} ${LOCKSTEP_LIB_DIR}/liblockstep-openmp.so ONLY_IF_DIFFERENT)

add_library(gomp STATIC forwarder.cpp $<TARGET_OBJECTS:lockstep_driver>
                        $<TARGET_OBJECTS:lockstep_messages>)
lockstep_trampolines(gomp ${LOCKSTEP_OPENMP} "__kmpc_|kmp_|omp_|GOMP_")
lockstep_link_name(gomp gomp)
file(CREATE_LINK libgomp.a ${LOCKSTEP_LIB_DIR}/libomp.a SYMBOLIC)
