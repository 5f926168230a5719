# The layer that lets Open MPI take device pointers. It is built if Open MPI's headers are there.
find_program(LOCKSTEP_MPICC NAMES mpicc.openmpi mpicc)
if(LOCKSTEP_MPICC)
  execute_process(COMMAND ${LOCKSTEP_MPICC} --showme:incdirs OUTPUT_VARIABLE folders
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  separate_arguments(folders)
  find_path(LOCKSTEP_MPI_HEADERS mpi.h PATHS ${folders} NO_DEFAULT_PATH)
endif()
if(NOT LOCKSTEP_MPI_HEADERS)
  message(STATUS "Open MPI is not installed, so MPI calls will not take device pointers")
  return()
endif()

configure_file(mpi-ext.h ${PROJECT_BINARY_DIR}/share/lockstep/mpi/mpi-ext.h COPYONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(mpi_objects OBJECT ${sources})
target_include_directories(mpi_objects SYSTEM PRIVATE ${LOCKSTEP_MPI_HEADERS})
target_compile_definitions(mpi_objects PRIVATE OMPI_SKIP_MPICXX)
lockstep_precompile(standard mpi_objects)
target_link_libraries(mpi_objects PRIVATE lockstep_headers)

# The archive is for linking, so that a program runs when it is copied alone. The shared library is
# for LD_PRELOAD.
set(objects $<TARGET_OBJECTS:mpi_objects> $<TARGET_OBJECTS:lockstep_driver>
            $<TARGET_OBJECTS:lockstep_messages>)
add_library(lockstep_mpi STATIC ${objects})
add_library(mpi_for_clients MODULE ${objects})
target_link_libraries(mpi_for_clients PRIVATE -lmpi ${CMAKE_DL_LIBS})
target_link_directories(mpi_for_clients PRIVATE ${LOCKSTEP_MPI_HEADERS}/../lib)
set_target_properties(lockstep_mpi mpi_for_clients PROPERTIES OUTPUT_NAME lockstep_mpi
                      ARCHIVE_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR}
                      LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR}/clients)
