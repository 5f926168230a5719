# lib64/lockstep-device.bc: the device library, as LLVM bitcode. The device pass of each compilation
# links in the functions that it calls.

set(tools ${LOCKSTEP_TOOLS}/bin)
set(library ${LOCKSTEP_LIB_DIR}/lockstep-device.bc)

file(GLOB sources CONFIGURE_DEPENDS *.cu)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_custom_command(
    OUTPUT ${name}.bc
    COMMAND ${tools}/clang++ -x cuda --cuda-device-only --cuda-gpu-arch=sm_75 --cuda-feature=+ptx80
            -nocudainc -nocudalib --cuda-path=${CMAKE_CURRENT_BINARY_DIR}
            -std=c++20 -O2 -ffp-contract=off -fno-strict-aliasing -fno-slp-vectorize -Wall -Wextra
            -isystem ${PROJECT_SOURCE_DIR}/include -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
            --target=${CMAKE_CXX_COMPILER_TARGET} --sysroot=${CMAKE_SYSROOT}
            --gcc-install-dir=${LOCKSTEP_GCC}
            -MD -MF ${name}.d -emit-llvm -c ${source} -o ${name}.bc
    DEPENDS ${source}
    DEPFILE ${name}.d
    VERBATIM)
  list(APPEND parts ${name}.bc)
endforeach()

# Every function is to be inlined: on SIMD lanes a call costs more than most of them do. The
# module's flags are dropped, or the one for subnormals would conflict with --use_fast_math.
add_custom_command(
  OUTPUT ${library}
  COMMAND ${tools}/llvm-link ${parts} -o linked.bc
  COMMAND ${tools}/opt -passes=forceattrs -force-remove-attribute=noinline
          -force-attribute=alwaysinline linked.bc -S -o linked.ll
  COMMAND sed -i "/^!llvm.module.flags/d" linked.ll
  COMMAND ${tools}/llvm-as linked.ll -o ${library}
  DEPENDS ${parts}
  VERBATIM)
add_custom_target(device_library ALL DEPENDS ${library})
