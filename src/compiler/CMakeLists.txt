add_subdirectory(math)
add_subdirectory(tune)

file(GLOB sources CONFIGURE_DEPENDS *.cpp build/*.cpp flags/*.cpp text/*.cpp)
add_library(lockstep_compiler STATIC ${sources})
lockstep_precompile(standard lockstep_compiler)
target_link_libraries(lockstep_compiler PUBLIC lockstep_ptx PRIVATE xxhash ${CMAKE_DL_LIBS})
target_compile_definitions(lockstep_compiler PUBLIC LOCKSTEP_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")

# A program of its own, so that only the processes that compile pay for loading LLVM.
find_library(CLANG_LIBRARY clang-cpp REQUIRED HINTS ${LLVM_LIBRARY_DIRS})
file(GLOB sources CONFIGURE_DEPENDS frontend/ir/*.cpp)
add_library(frontend_ir OBJECT ${sources})
target_link_libraries(frontend_ir PUBLIC lockstep_compiler lockstep_tune lockstep_llvm)
lockstep_precompile(llvm frontend_ir)
file(GLOB sources CONFIGURE_DEPENDS frontend/*.cpp frontend/syntax/*.cpp frontend/text/*.cpp)
add_executable(lockstep-clang ${sources})
target_link_libraries(lockstep-clang PRIVATE frontend_ir ${CLANG_LIBRARY})
lockstep_precompile(clang lockstep-clang)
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

# With --coverage, clang's code calls this part of LLVM's runtime, which g++ does not link.
execute_process(COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang --print-runtime-dir
                OUTPUT_VARIABLE runtimes OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(LOCKSTEP_COVERAGE NAMES clang_rt.profile clang_rt.profile-${CMAKE_SYSTEM_PROCESSOR}
             HINTS ${runtimes} ${runtimes}/../linux REQUIRED)
file(COPY_FILE ${LOCKSTEP_COVERAGE} ${LOCKSTEP_LIB_DIR}/liblockstep-coverage.a ONLY_IF_DIFFERENT)

# Meson looks for the toolkit's headers and libraries here.
set(target ${PROJECT_BINARY_DIR}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
file(MAKE_DIRECTORY ${target})
file(CREATE_LINK ../../include ${target}/include SYMBOLIC)
file(CREATE_LINK ../../lib64 ${target}/lib SYMBOLIC)
