# Copy this to .clangd in your project, and replace /opt/lockstep with the toolkit's folder.
CompileFlags:
  Add: [-isystem, /opt/lockstep/include, -isystem, /opt/lockstep/cccl]
---
If:
  PathMatch: .*\.(cu|CU|cuh)
CompileFlags:
  Compiler: clang++
  # nvcc's own flags, which a compile_commands.json may hold.
  Remove: [-forward-unknown-to-host-compiler, --generate-code*, -gencode*, -arch*, -rdc*, -Xcompiler*,
           --expt*, --extended-lambda, --use_fast_math, -lineinfo, --options-file, -G, -x]
  Add: [-xcuda, --cuda-host-only, --cuda-gpu-arch=sm_80, --cuda-path=/dev/null, -nocudainc,
        -nocudalib, -D__CUDACC__, -D__NVCC__, -D__LOCKSTEP__, -Xclang, -target-sdk-version=12.0,
        -include, lockstep/prelude.h]
Diagnostics:
  UnusedIncludes: None
