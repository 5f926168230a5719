// Binding a texture reference: the reference's variable on the device gets a new texture object.
#pragma once

#include "runtime/context.h"

namespace lockstep::runtime {

/// A texture begins at an aligned address. `offset` is how far after that `memory` lies.
void bindLinear(size_t* offset, const textureReference* reference, CUdeviceptr memory,
                const cudaChannelFormatDesc* format, size_t bytes);
void bindPitched(size_t* offset, const textureReference* reference, CUdeviceptr memory,
                 const cudaChannelFormatDesc* format, size_t width, size_t height, size_t pitch);
void bindArray(const textureReference* reference, cudaArray_const_t array,
               const cudaChannelFormatDesc* format);
void unbind(const textureReference* reference);

/// Before a launch. A program may set a reference's modes after it has bound it.
void refreshTextureReferences();

}  // namespace lockstep::runtime
