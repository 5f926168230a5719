add_subdirectory(math)
add_subdirectory(tune)

file(GLOB sources CONFIGURE_DEPENDS *.cpp build/*.cpp flags/*.cpp text/*.cpp)
add_library(lockstep_compiler STATIC ${sources})
lockstep_precompile(standard lockstep_compiler)
target_link_libraries(lockstep_compiler PUBLIC lockstep_ptx)

# A program of its own, so that only the processes that compile pay for loading LLVM.
file(GLOB sources CONFIGURE_DEPENDS frontend/ir/*.cpp)
add_library(frontend_ir OBJECT ${sources})
target_link_libraries(frontend_ir PUBLIC lockstep_compiler lockstep_tune lockstep_llvm)
lockstep_precompile(llvm frontend_ir)
file(GLOB sources CONFIGURE_DEPENDS frontend/*.cpp frontend/syntax/*.cpp frontend/text/*.cpp)
add_executable(lockstep-clang ${sources})
lockstep_archives(clang clang APINotes AST ASTMatchers Analysis AnalysisLifetimeSafety Basic CodeGen
                  Driver Edit Frontend Lex Options Parse Sema Serialization Support)
lockstep_archives(rest LLVM Coverage DTLTO Extensions FrontendDriver LTO Plugins)
target_link_libraries(lockstep-clang PRIVATE frontend_ir lockstep_llvm ${clang} ${rest})
lockstep_precompile(clang lockstep-clang)

add_executable(linker linker/main.cpp)
lockstep_archives(lld lld ELF Common)
target_link_libraries(linker PRIVATE lockstep_llvm ${lld} ${rest} ${LOCKSTEP_ZIP}/libz.a
                                     ${LOCKSTEP_ZIP}/libzstd.a)
set_target_properties(linker PROPERTIES OUTPUT_NAME ld)
foreach(tool lockstep-clang linker)
  set_target_properties(${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
  # At a fixed address, they start without relocating themselves.
  target_link_options(${tool} PRIVATE -no-pie LINKER:--strip-all)
endforeach()

# clang's own headers, and what a machine without g++ lacks.
set(sysroot ${PROJECT_BINARY_DIR}/libexec/sysroot)
set(coverage ${LOCKSTEP_TARGET}/lib/clang/22/lib/linux/libclang_rt.profile-${LOCKSTEP_ARCH}.a)
add_custom_command(
  OUTPUT ${sysroot}/usr/lib/libc.so
  COMMAND ${LOCKSTEP_TOOLS}/bin/python ${PROJECT_SOURCE_DIR}/packaging/sysroot.py ${sysroot}
          ${LOCKSTEP_ARCH} ${CMAKE_SYSROOT} ${LOCKSTEP_GCC} ${LOCKSTEP_LLVM}/lib/clang/22 ${coverage}
  DEPENDS ${PROJECT_SOURCE_DIR}/packaging/sysroot.py
  VERBATIM)
add_custom_target(sysroot DEPENDS ${sysroot}/usr/lib/libc.so)

# A wheel would drop an empty folder.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/nvvm/libdevice/README
     CONTENT "CMake recognises a CUDA toolkit by this folder.\n")

# Builds link these, but our headers and the device need no code for them.
foreach(name cudadevrt nvToolsExt)
  file(CONFIGURE OUTPUT ${LOCKSTEP_LIB_DIR}/lib${name}.a CONTENT "!<arch>\n")
endforeach()

# With --coverage, clang's code calls this part of LLVM's runtime, which g++ does not link.
file(COPY_FILE ${coverage} ${LOCKSTEP_LIB_DIR}/liblockstep-coverage.a ONLY_IF_DIFFERENT)

# Meson looks for the toolkit's headers and libraries here.
set(target ${PROJECT_BINARY_DIR}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
file(MAKE_DIRECTORY ${target})
file(CREATE_LINK ../../include ${target}/include SYMBOLIC)
file(CREATE_LINK ../../lib64 ${target}/lib SYMBOLIC)
