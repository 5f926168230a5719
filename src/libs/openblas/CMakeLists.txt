# A module that links this has a private copy of OpenBLAS, so that a program's own keeps its threads.
add_library(private_openblas STATIC settings.cpp)
target_link_libraries(private_openblas INTERFACE ${LOCKSTEP_TARGET}/lib/libopenblas.a)
target_link_options(private_openblas INTERFACE LINKER:--wrap=getenv)
