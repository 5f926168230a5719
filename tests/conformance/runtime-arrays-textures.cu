// Arrays and their copies, and textures and surfaces over every kind of resource.
#include "show.h"

static float* results;

template <class Sample>
__global__ void evaluate(float* out, Sample sample) {
  out[threadIdx.x] = sample(threadIdx.x);
}

template <class Sample>
static void showSamples(const char* label, Sample sample) {
  evaluate<<<1, 6>>>(results, sample);
  cudaDeviceSynchronize();
  showAll(label, results, 6);
}

#define SAMPLER(Name, expression)                                   \
  struct Name {                                                     \
    unsigned long long object;                                      \
    __device__ float operator()(int i) const { return expression; } \
  }
SAMPLER(Fetch, tex1Dfetch<short2>(object, i - 1).y);
SAMPLER(Fraction, 255 * tex2D<float>(object, i * 0.75f, 1.5f));
SAMPLER(Volume, tex3D<float>(object, 0.5f + 0.25f * i, 1.f, 1.25f));
SAMPLER(Layer, tex2DLayered<float>(object, i % 3, 1, i / 2));
SAMPLER(Level, tex2DLod<float>(object, 0.3f, 0.3f, 0.25f * i));
SAMPLER(Surface, (surf2Dwrite(100 + i, object, 4 * i, 1, cudaBoundaryModeZero),
                  surf2Dread<int>(object, 4 * i, 0, cudaBoundaryModeClamp)));

static cudaResourceDesc resourceOf(cudaArray_t array) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

static cudaTextureObject_t textureOf(cudaResourceDesc resource, cudaTextureDesc sampling = {}) {
  cudaTextureObject_t texture = 0;
  SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

static cudaArray_t countingVolume(unsigned flags) {
  float values[12];
  for (int i = 0; i < 12; i++) values[i] = 16 * i;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMemcpy3DParms copy = {};
  copy.extent = make_cudaExtent(3, 2, 2);
  copy.srcPtr = make_cudaPitchedPtr(values, 12, 3, 2);
  copy.kind = cudaMemcpyHostToDevice;
  cudaMalloc3DArray(&copy.dstArray, &format, copy.extent, flags);
  SHOW(cudaMemcpy3D(&copy));
  return copy.dstArray;
}

static void arrays() {
  cudaArray_t array, other;
  cudaChannelFormatDesc format;
  for (cudaChannelFormatDesc bad :
       {cudaCreateChannelDesc<float3>(), cudaCreateChannelDesc<double>(),
        cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindUnsigned),
        cudaCreateChannelDesc(8, 16, 0, 0, cudaChannelFormatKindSigned),
        cudaCreateChannelDesc(8, 0, 0, 0, cudaChannelFormatKindFloat)}) {
    SHOW(cudaMallocArray(&array, &bad, 4, 4));
  }
  format = cudaCreateChannelDesc<int>();
  SHOW(cudaMallocArray(&array, &format, 0, 4));
  SHOW(cudaMallocArray(&array, &format, 1 << 20, 4));
  SHOW(cudaMalloc3DArray(&array, &format, make_cudaExtent(4, 0, 4)));
  SHOW(cudaMalloc3DArray(&array, &format, make_cudaExtent(4, 4, 5), cudaArrayCubemap));
  SHOW(cudaFreeArray(nullptr));
  SHOW(cudaMallocArray(&array, &format, 4, 3, cudaArraySurfaceLoadStore));
  SHOW(cudaMallocArray(&other, &format, 4, 3));
  cudaExtent extent;
  unsigned flags;
  SHOW(cudaArrayGetInfo(&format, &extent, &flags, array));
  printf("%d %d kind %d, %zu by %zu by %zu, flags %u\n", format.x, format.y, format.f, extent.width,
         extent.height, extent.depth, flags);

  int in[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, out[12] = {};
  SHOW(cudaMemcpy2DToArray(array, 0, 0, in, 16, 16, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(array, 4, 0, in, 16, 16, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(array, 0, 0, in, 8, 16, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(array, 0, 0, in, 16, 16, 3, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy2DToArray(nullptr, 0, 0, in, 16, 16, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToArray(other, 0, 0, in, 48, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToArray(other, 12, 0, in, 28, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DArrayToArray(other, 0, 0, array, 8, 2, 8, 1));
  SHOW(cudaMemcpyFromArray(out, other, 0, 0, 48, cudaMemcpyDeviceToHost));
  showAll("wrapped", out, 12);
  SHOW(cudaMemcpyToArray(other, 12, 0, in, 40, cudaMemcpyHostToDevice));

  cudaSurfaceObject_t surface;
  cudaResourceDesc resource = resourceOf(array);
  SHOW(cudaCreateSurfaceObject(&surface, &resource));
  showSamples("surface", Surface{surface});
  SHOW(cudaMemcpy2DFromArray(out, 16, array, 0, 1, 16, 2, cudaMemcpyDeviceToHost));
  showAll("written", out, 8);
  SHOW(cudaGetSurfaceObjectResourceDesc(&resource, surface));
  VALUE(resource.res.array.array == array);
  SHOW(cudaDestroySurfaceObject(surface));
  SHOW(cudaDestroySurfaceObject(0));

  cudaTextureDesc sampling = {};
  sampling.filterMode = cudaFilterModeLinear;
  textureOf(resourceOf(array), sampling);
  sampling.readMode = cudaReadModeNormalizedFloat;
  textureOf(resourceOf(array), sampling);
}

static void textures() {
  short pairs[8] = {0, -1, 0, -2, 0, -3, 0, -4};
  cudaResourceDesc linear = {cudaResourceTypeLinear};
  cudaMalloc(&linear.res.linear.devPtr, 1024);
  cudaMemcpy(linear.res.linear.devPtr, pairs, sizeof pairs, cudaMemcpyHostToDevice);
  linear.res.linear.desc = cudaCreateChannelDesc<short2>();
  linear.res.linear.sizeInBytes = sizeof pairs;
  showSamples("linear", Fetch{textureOf(linear)});
  linear.res.linear.devPtr = (char*)linear.res.linear.devPtr + 4;
  textureOf(linear);

  unsigned char bytes[2][4] = {{1, 2, 3, 4}, {0, 51, 102, 255}};
  cudaResourceDesc pitched = {cudaResourceTypePitch2D};
  auto& plane = pitched.res.pitch2D;
  plane = {nullptr, cudaCreateChannelDesc<unsigned char>(), 4, 2};
  cudaMallocPitch(&plane.devPtr, &plane.pitchInBytes, 4, 2);
  cudaMemcpy2D(plane.devPtr, plane.pitchInBytes, bytes, 4, 4, 2, cudaMemcpyHostToDevice);
  cudaTextureDesc sampling = {}, held;
  sampling.readMode = cudaReadModeNormalizedFloat;
  const cudaTextureObject_t fractions = textureOf(pitched, sampling);
  showSamples("pitched", Fraction{fractions});
  SHOW(cudaGetTextureObjectTextureDesc(&held, fractions));
  VALUE(held.readMode);
  SHOW(cudaGetTextureObjectResourceDesc(&pitched, fractions));
  printf("type %d, %zu by %zu of %d bits\n", pitched.resType, plane.width, plane.height,
         plane.desc.x);
  SHOW(cudaDestroyTextureObject(fractions));
  SHOW(cudaDestroyTextureObject(0));

  showSamples("layered", Layer{textureOf(resourceOf(countingVolume(cudaArrayLayered)))});
  const cudaResourceDesc volume = resourceOf(countingVolume(0));
  textureOf(volume, sampling);
  sampling = {};
  sampling.filterMode = cudaFilterModeLinear;
  showSamples("volume", Volume{textureOf(volume, sampling)});

  cudaResourceDesc mipmapped = {cudaResourceTypeMipmappedArray};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  const float values[] = {8, 16, 32, 64};
  cudaArray_t level;
  SHOW(
      cudaMallocMipmappedArray(&mipmapped.res.mipmap.mipmap, &format, make_cudaExtent(2, 2, 0), 2));
  SHOW(cudaGetMipmappedArrayLevel(&level, mipmapped.res.mipmap.mipmap, 2));
  for (int side : {2, 1}) {
    cudaGetMipmappedArrayLevel(&level, mipmapped.res.mipmap.mipmap, 2 - side);
    cudaMemcpy2DToArray(level, 0, 0, values + 6 - 3 * side, 8, 4 * side, side, cudaMemcpyDefault);
  }
  sampling = {};
  sampling.normalizedCoords = 1;
  sampling.mipmapFilterMode = cudaFilterModeLinear;
  sampling.maxMipmapLevelClamp = 1;
  showSamples("mipmapped", Level{textureOf(mipmapped, sampling)});
  SHOW(cudaFreeMipmappedArray(mipmapped.res.mipmap.mipmap));
}

int main() {
  cudaMallocManaged(&results, 6 * sizeof(float));
  arrays();
  textures();
}
