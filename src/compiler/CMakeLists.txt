file(GLOB sources CONFIGURE_DEPENDS *.cpp source/*.cpp)
add_library(lockstep_compiler STATIC ${sources})
target_link_libraries(lockstep_compiler PUBLIC lockstep_ptx PRIVATE xxhash ${CMAKE_DL_LIBS})
target_compile_definitions(lockstep_compiler PUBLIC LOCKSTEP_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")

# A program of its own, so that only the processes that compile pay for loading LLVM.
find_library(CLANG_LIBRARY clang-cpp REQUIRED HINTS ${LLVM_LIBRARY_DIRS})
file(GLOB sources CONFIGURE_DEPENDS frontend/*.cpp)
add_executable(lockstep-clang ${sources})
target_link_libraries(lockstep-clang PRIVATE lockstep_compiler lockstep_tune ${CLANG_LIBRARY} lockstep_llvm)
set_target_properties(lockstep-clang PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/libexec)

# CMake recognises a toolkit by this folder.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/nvvm/libdevice)

# Builds link these, but our headers and the device need no code for them.
foreach(name cudadevrt nvToolsExt)
  file(CONFIGURE OUTPUT ${LOCKSTEP_LIB_DIR}/lib${name}.a CONTENT "!<arch>\n")
endforeach()

# clang's code for OpenMP calls LLVM's runtime, which also implements gcc's. Builds ask for gcc's.
find_library(LOCKSTEP_OPENMP NAMES libomp.so.5 libomp.so NAMES_PER_DIR REQUIRED)
file(CONFIGURE OUTPUT ${LOCKSTEP_LIB_DIR}/libgomp.so CONTENT "INPUT(\"${LOCKSTEP_OPENMP}\")\n")
