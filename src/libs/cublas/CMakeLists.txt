lockstep_forwarder(cublas forwarder.cpp)
lockstep_forwarder(cublasLt light_forwarder.cpp)

# A private copy of OpenBLAS, so that a program's own keeps its threads: see openblas.cpp. Debian's
# serial build would not do, because it has no locks.
find_library(LOCKSTEP_OPENBLAS libopenblas.a PATH_SUFFIXES openblas-pthread REQUIRED)
lockstep_library_module(cublas ${LOCKSTEP_OPENBLAS} Threads::Threads)
find_path(LOCKSTEP_CBLAS cblas.h PATH_SUFFIXES openblas-pthread REQUIRED)
target_include_directories(cublas_module SYSTEM PRIVATE ${LOCKSTEP_CBLAS})
target_link_options(cublas_module PRIVATE LINKER:--wrap=getenv)
# Hundreds of small entry points, which take long to optimise and gain nothing by it.
set_source_files_properties(exports.cpp forwarder.cpp PROPERTIES COMPILE_OPTIONS -O1
                                                             SKIP_PRECOMPILE_HEADERS ON)
