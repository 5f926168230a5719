lockstep_forwarder(cublas forwarder.cpp)
lockstep_forwarder(cublasLt light_forwarder.cpp)

# A private copy of OpenBLAS, so that a program's own keeps its threads: see openblas.cpp.
lockstep_library_module(cublas ${LOCKSTEP_TARGET}/lib/libopenblas.a)
target_link_options(cublas_module PRIVATE LINKER:--wrap=getenv)
# Hundreds of small entry points, which take long to optimise and gain nothing by it.
set_source_files_properties(exports.cpp forwarder.cpp PROPERTIES COMPILE_OPTIONS -O1
                                                             SKIP_PRECOMPILE_HEADERS ON)
