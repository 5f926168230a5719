# The layer that lets Open MPI take device pointers.
configure_file(mpi-ext.h ${PROJECT_BINARY_DIR}/share/lockstep/mpi/mpi-ext.h COPYONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "preload.cpp$")
add_library(mpi_objects OBJECT ${sources})
target_compile_definitions(mpi_objects PRIVATE OMPI_SKIP_MPICXX)
lockstep_precompile(standard mpi_objects)
target_link_libraries(mpi_objects PRIVATE lockstep_headers)

# The archive is for linking, so that a program runs when it is copied alone.
set(objects $<TARGET_OBJECTS:mpi_objects> $<TARGET_OBJECTS:lockstep_driver>
            $<TARGET_OBJECTS:lockstep_messages>)
add_library(lockstep_mpi STATIC ${objects})
add_library(lockstep-mpi-layer MODULE ${objects})

add_library(mpi_for_clients MODULE preload.cpp $<TARGET_OBJECTS:lockstep_messages>)
lockstep_trampolines(mpi_for_clients $<TARGET_FILE:lockstep-mpi-layer> "MPIX?_")
set_target_properties(lockstep_mpi mpi_for_clients PROPERTIES OUTPUT_NAME lockstep_mpi
                      ARCHIVE_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR} BUILD_RPATH $ORIGIN)
set_target_properties(mpi_for_clients lockstep-mpi-layer PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR}/clients)
