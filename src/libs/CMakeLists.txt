# Each library has two halves. Programs link a small static forwarder, so that they run when they are
# copied alone. That loads NVIDIA's library on a GPU, and our module on the CPU.

add_library(lockstep_forward OBJECT forward.cpp)
target_link_libraries(lockstep_forward PUBLIC lockstep_headers)
target_compile_options(lockstep_forward PRIVATE -fno-exceptions)

# lockstep_forwarder(NAME source): what -lNAME links.
function(lockstep_forwarder name source)
  add_library(${name}_forwarder STATIC ${source} $<TARGET_OBJECTS:lockstep_forward>
              $<TARGET_OBJECTS:lockstep_driver> $<TARGET_OBJECTS:lockstep_messages>)
  target_link_libraries(${name}_forwarder PUBLIC lockstep_headers)
  target_compile_options(${name}_forwarder PRIVATE -fno-exceptions)
  lockstep_link_name(${name} ${name}_forwarder)
endfunction()

# lockstep_library_module(NAME dependency...): lib64/liblockstep-NAME.so, from the current folder's
# other sources. Its work may stay in a stream or a graph, so it is never unloaded.
function(lockstep_library_module name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "forwarder.cpp$")
  add_library(${name}_module MODULE ${sources})
  lockstep_precompile(numeric ${name}_module)
  target_link_libraries(${name}_module PRIVATE lockstep_libs ${ARGN})
  target_link_options(${name}_module PRIVATE
    LINKER:-z,nodelete,-z,defs,-Bsymbolic,--exclude-libs=ALL
    LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  set_target_properties(${name}_module PROPERTIES OUTPUT_NAME lockstep-${name}
                                                  LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR})
endfunction()

# Hundreds of small entry points, which take long to optimise and gain nothing by it.
macro(lockstep_table_exports)
  set_source_files_properties(exports.cpp forwarder.cpp PROPERTIES
    COMPILE_OPTIONS "-O1;-Wno-unused-parameter" SKIP_PRECOMPILE_HEADERS ON)
endmacro()

# lockstep_trampolines(TARGET LIBRARY PREFIXES): lists those functions of a library for trampolines.h.
function(lockstep_trampolines target library prefixes)
  add_custom_command(
    OUTPUT trampolines.inc
    COMMAND ${LOCKSTEP_TOOLS}/bin/llvm-nm --dynamic --defined-only ${library} > symbols.txt
    COMMAND sed -nE "s/.* [TW] ((${prefixes})\\w*)(@@.*)?$/TRAMPOLINE(\\1)/p" symbols.txt > trampolines.inc
    DEPENDS ${library}
    VERBATIM)
  target_sources(${target} PRIVATE trampolines.inc)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${target} PRIVATE -fno-exceptions)
endfunction()

add_subdirectory(common)
add_subdirectory(openblas)
add_subdirectory(cublas)
add_subdirectory(cufft)
add_subdirectory(curand)
if(LOCKSTEP_MORE_LIBRARIES)
  add_subdirectory(cusolver)
  add_subdirectory(cusparse)
  add_subdirectory(cudnn)
  add_subdirectory(nccl)
endif()
add_subdirectory(nvml)
add_subdirectory(nvrtc)
add_subdirectory(python)
add_subdirectory(mpi)
add_subdirectory(openmp)
