// PNG files as matrices of pixels, through stb (Debian's libstb-dev).
#pragma once

// The library's code is for the host, so the device's compilation needs only its declarations.
#ifndef __CUDA_ARCH__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#define STBI_ONLY_PNG
#define STBI_NO_LINEAR
#define STBI_FAILURE_USERMSG
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <cerrno>
#include <cstring>

#include "buffer.h"

/// Red, green, blue and alpha, a byte each, from the lowest byte up.
using Pixel = unsigned;

/// Any kind of PNG becomes such pixels. The caller frees `data`.
inline Matrix<Pixel> readPng(const char* path) {
  std::FILE* file = std::fopen(path, "rb");
  if (file == nullptr) fail("cannot read %s: %s", path, std::strerror(errno));
  int cols, rows, channels;
  void* pixels = stbi_load_from_file(file, &cols, &rows, &channels, sizeof(Pixel));
  std::fclose(file);
  if (pixels == nullptr) fail("cannot read %s as a PNG: %s", path, stbi_failure_reason());
  return {static_cast<Pixel*>(pixels), rows, cols, cols};
}

inline void writePng(const char* path, Matrix<Pixel> image) {
  // The library counts bytes in an int.
  if (1LL * image.rows * image.pitch > 1 << 27) fail("cannot write %s: too many pixels", path);
  // It would not notice a full disk either, so it only encodes.
  const auto write = [](void* context, void* bytes, int count) {
    const char* name = static_cast<const char*>(context);
    std::FILE* file = std::fopen(name, "wb");
    if (file == nullptr || std::fwrite(bytes, count, 1, file) != 1 || std::fclose(file) != 0) {
      fail("cannot write %s: %s", name, std::strerror(errno));
    }
  };
  if (!stbi_write_png_to_func(write, const_cast<char*>(path), image.cols, image.rows, sizeof(Pixel),
                              image.data, image.pitch * sizeof(Pixel))) {
    fail("cannot write %s: out of memory", path);
  }
}
