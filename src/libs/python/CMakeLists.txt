# What `lockstep run -- python` adds to libcuda.so.1 and libnvrtc.so.13 in lib64/clients.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py lockstep_clients/*.py)
foreach(script ${scripts})
  configure_file(${script} ${PROJECT_BINARY_DIR}/share/lockstep/python/${script} COPYONLY)
endforeach()

# The runtime for all clients. With "libcudart" in its name, PyTorch would go on to load NVIDIA's libraries.
add_library(lockstep-bindings SHARED operators.cpp runtime_table.cpp script_calls.cpp)
target_link_libraries(lockstep-bindings PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,cudart_static>" lockstep_libs)
target_link_options(lockstep-bindings PRIVATE LINKER:-z,nodelete)
set_target_properties(lockstep-bindings PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR}/clients)

# lockstep_alias(FILE SONAME [library])
add_library(alias OBJECT alias.cpp)
function(lockstep_alias file soname)
  string(MAKE_C_IDENTIFIER alias_${file} target)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file FILENAME name)
  add_library(${target} MODULE $<TARGET_OBJECTS:alias>)
  target_link_options(${target} PRIVATE LINKER:-soname,${soname})
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${name} LINKER_LANGUAGE CXX
                        LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR}/clients/${folder})
  foreach(library ${ARGN})
    add_dependencies(${target} ${library})
    target_link_options(${target} PRIVATE -L$<TARGET_FILE_DIR:${library}> "LINKER:-rpath,$ORIGIN/..:$ORIGIN/../.."
                        LINKER:--no-as-needed,-l:$<TARGET_FILE_NAME:${library}>,--as-needed)
  endforeach()
endfunction()

# NVIDIA's makes machine code. Clients that find it without its calls link PTX through the driver.
foreach(major 12 13)
  lockstep_alias(libnvJitLink.so.${major} libnvJitLink.so.${major})
endforeach()

# These stay off the library path, where they would hide NVIDIA's from clients that we do not know.
function(lockstep_aliases library)
  foreach(name ${ARGN})
    lockstep_alias(aliases/${name} lib${name} ${library})
  endforeach()
endfunction()
lockstep_aliases(lockstep-bindings cudart.so.13)
lockstep_aliases(cublas_module cublas.so.12 cublas.so.13 cublasLt.so.12 cublasLt.so.13)
lockstep_aliases(cufft_module cufft.so.11 cufft.so.12)
lockstep_aliases(curand_module curand.so.10)
if(LOCKSTEP_MORE_LIBRARIES)
  lockstep_aliases(cusolver_module cusolver.so.11 cusolver.so.12)
  lockstep_aliases(cusparse_module cusparse.so.12)
  lockstep_aliases(nccl_module nccl.so.2)
endif()

# PyTorch needs these names, even where we have nothing behind them.
foreach(name cudnn.so.9 cufile.so.0 cupti.so.13 cusolver.so.12 cusparse.so.12 cusparseLt.so.0
             nccl.so.2 nvshmem_host.so.3)
  lockstep_alias(empty/${name} lib${name})
endforeach()
