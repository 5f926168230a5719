// Arrays, the opaque memory behind textures and surfaces, and the formats of their elements.
#pragma once

#include "runtime/context.h"

namespace lockstep::runtime {

using ArrayShape = CUDA_ARRAY3D_DESCRIPTOR;

/// An element as the driver describes it.
struct Element {
  CUarray_format format;
  unsigned channels;

  friend bool operator==(const Element&, const Element&) = default;
};

Element toElement(const cudaChannelFormatDesc& channels);
cudaChannelFormatDesc toChannels(Element element);
size_t elementBytes(Element element);

CUarray toDriver(cudaArray_const_t array);
ArrayShape shapeOf(cudaArray_const_t array);
Element elementOf(cudaArray_const_t array);

void createArray(CUarray* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                 unsigned flags);
void createMipmap(CUmipmappedArray* mipmap, const cudaChannelFormatDesc* format, cudaExtent extent,
                  unsigned levels, unsigned flags);
void destroyArray(CUarray array);
void destroyMipmap(CUmipmappedArray mipmap);

/// Each of the three results may be null.
void describeArray(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                   cudaArray_const_t array);

}  // namespace lockstep::runtime
