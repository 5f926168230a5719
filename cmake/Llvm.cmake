# lib64/liblockstep-llvm.so: the one copy of LLVM that the compiler, the linker, the device and the tools
# share. It also holds their C++ library, since they compare each other's error categories.

set(llvm_parts
    AggressiveInstCombine Analysis AsmParser AsmPrinter BinaryFormat BitReader BitWriter
    BitstreamReader CFGuard CGData CodeGen CodeGenTypes Core Coroutines DebugInfoBTF DebugInfoCodeView
    DebugInfoDWARF DebugInfoDWARFLowLevel DebugInfoGSYM DebugInfoMSF DebugInfoPDB Demangle
    ExecutionEngine FrontendAtomic FrontendDirective FrontendHLSL FrontendOffloading FrontendOpenMP
    GlobalISel HipStdPar IRPrinter IRReader InstCombine Instrumentation JITLink Linker MC
    MCDisassembler MCParser ObjCARCOpts Object ObjectYAML Option OrcJIT OrcShared OrcTargetProcess
    Passes ProfileData Remarks RuntimeDyld SandboxIR ScalarOpts SelectionDAG Support Symbolize Target
    TargetParser TextAPI TransformUtils Vectorize WindowsDriver ipo
    NVPTXCodeGen NVPTXDesc NVPTXInfo)
set(llvm_for_aarch64 AArch64AsmParser AArch64CodeGen AArch64Desc AArch64Info AArch64Utils)
set(llvm_for_x86_64 X86AsmParser X86CodeGen X86Desc X86Info)

# lockstep_archives(VARIABLE PREFIX name...): the paths of those static libraries of LLVM's.
function(lockstep_archives variable prefix)
  list(TRANSFORM ARGN REPLACE "(.+)" "${LOCKSTEP_LLVM}/lib/lib${prefix}\\1.a")
  set(${variable} ${ARGN} PARENT_SCOPE)
endfunction()

add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE ${LOCKSTEP_LLVM}/include)

lockstep_archives(archives LLVM ${llvm_parts} ${llvm_for_${LOCKSTEP_ARCH}})
add_library(lockstep_llvm SHARED packaging/llvm/absent_parts.cpp)
target_link_libraries(lockstep_llvm PUBLIC llvm_headers
  PRIVATE -Wl,--whole-archive ${archives} ${LOCKSTEP_GCC}/libstdc++.a -Wl,--no-whole-archive
          ${LOCKSTEP_ZIP}/libz.a ${LOCKSTEP_ZIP}/libzstd.a)
set_target_properties(lockstep_llvm PROPERTIES OUTPUT_NAME lockstep-llvm
  LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR} CXX_VISIBILITY_PRESET default HAS_CXX_LIBRARY ON)
target_link_options(lockstep_llvm PRIVATE
  LINKER:-Bsymbolic-functions,-z,defs,-z,nodelete,--strip-all,--exclude-libs=libz.a:libzstd.a
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/packaging/llvm/exports.map)
if(CMAKE_CROSSCOMPILING)
  add_library(newer_glibc STATIC packaging/llvm/newer_glibc.cpp)
  target_link_libraries(llvm_headers INTERFACE newer_glibc)
endif()
