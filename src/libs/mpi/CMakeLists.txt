# The layer that lets Open MPI take device pointers.
configure_file(mpi-ext.h ${PROJECT_BINARY_DIR}/share/lockstep/mpi/mpi-ext.h COPYONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "preload.cpp$")
add_library(mpi_calls STATIC ${sources})
target_compile_definitions(mpi_calls PRIVATE OMPI_SKIP_MPICXX)
lockstep_precompile(standard mpi_calls)
target_link_libraries(mpi_calls PRIVATE lockstep_headers)
lockstep_sealed_object(mpi.o "MPI*" mpi_calls lockstep_driver)

# The archive is for linking, so that a program runs when it is copied alone.
add_library(lockstep_mpi STATIC mpi.o)
lockstep_link_name(lockstep_mpi lockstep_mpi)
add_library(lockstep-mpi-layer MODULE mpi.o)
add_dependencies(lockstep-mpi-layer lockstep_mpi)  # Only one of them may make the object.
set_target_properties(lockstep_mpi lockstep-mpi-layer PROPERTIES LINKER_LANGUAGE CXX)

add_library(mpi_for_clients MODULE preload.cpp $<TARGET_OBJECTS:lockstep_messages>)
lockstep_trampolines(mpi_for_clients $<TARGET_FILE:lockstep-mpi-layer> "MPIX?_")
set_target_properties(mpi_for_clients PROPERTIES OUTPUT_NAME lockstep_mpi BUILD_RPATH $ORIGIN)
set_target_properties(mpi_for_clients lockstep-mpi-layer PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR}/clients)
