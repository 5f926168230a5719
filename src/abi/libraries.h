// The numerical libraries, as the names of their calls and types tell them apart.
#pragma once

#include <string_view>

namespace lockstep::abi {

struct NumericalLibrary {
  std::string_view prefix;  ///< Also what follows -l.
  const char* title;
  bool isOptional = false;  ///< It has a package of its own.
};

inline constexpr NumericalLibrary kNumericalLibraries[] = {
    {"cublasLt", "cuBLASLt"}, {"cublas", "cuBLAS"},           {"cufft", "cuFFT"},
    {"curand", "cuRAND"},     {"cusolver", "cuSOLVER", true}, {"cusparse", "cuSPARSE", true},
    {"cudnn", "cuDNN", true}, {"nccl", "NCCL", true}};

/// Of a name such as cublasSgemm. Else null.
inline const NumericalLibrary* libraryOf(std::string_view name) {
  for (const NumericalLibrary& library : kNumericalLibraries) {
    const size_t length = library.prefix.size();
    if (name.starts_with(library.prefix) && name.size() > length && name[length] >= 'A' &&
        name[length] <= 'Z')
      return &library;
  }
  return nullptr;
}

}  // namespace lockstep::abi
