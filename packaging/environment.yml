# The tools that build and run Lockstep, for distributions without Debian's LLVM 22 packages.
# docs/installing.md tells how to use it, and how far it has been tested.
name: lockstep
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binutils
  - clang=22.1
  - clangdev=22.1
  - clangxx=22.1
  - cmake>=3.25
  - compiler-rt=22.1
  - gdb
  - gettext
  - gxx=14
  - libboost-headers
  - lld=22.1
  - llvm-openmp=22.1
  - llvm-tools=22.1
  - llvmdev=22.1
  - ninja
  - nlohmann_json>=3.11
  - openblas=*=*pthreads*
  - pip
  - xxhash
  - zlib
  - zstd
