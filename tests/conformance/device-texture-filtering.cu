// Textures of each kind, sampled at coordinates that are no binary fractions.
#include <cstdio>
#include <vector>
enum Form { Line, Plane, Volume, Cube, Gather, Level, Gradient };
__global__ void sample(cudaTextureObject_t texture, Form form, float scale, float4* out) {
  const int i = threadIdx.x;
  const float x = (i * 37 % 23 - 4) * 0.0671f * scale, y = (i * 11 % 19 - 3) * 0.0737f * scale,
              z = (i * 5 % 13 - 2) * 0.1093f * scale;
  if (form == Line) out[i] = tex1D<float4>(texture, x);
  if (form == Plane) out[i] = tex2D<float4>(texture, x, y);
  if (form == Volume) out[i] = tex3D<float4>(texture, x, y, z);
  if (form == Cube) out[i] = texCubemap<float4>(texture, x - 0.5f, y - 0.5f, z - 0.5f);
  if (form == Gather) out[i] = tex2Dgather<float4>(texture, x, y, 0);
  if (form == Level) out[i] = tex2DLod<float4>(texture, x, y, i * 0.173f - 0.3f);
  if (form == Gradient)
    out[i] = tex2DGrad<float4>(texture, x, y, make_float2(i * 0.07f, 0), make_float2(0, 0.1f));
}
template <class T>
static void fill(cudaArray_t array, int width, int height, int depth, int salt) {
  std::vector<T> texels(width * height * depth);
  for (size_t i = 0; i < texels.size(); i++) texels[i] = T((i + salt) * (i + 3) * 7919 % 251);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(texels.data(), width * sizeof(T), width, height);
  copy.dstArray = array;
  copy.extent = make_cudaExtent(width, height, depth);
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
}
template <class T>
static cudaResourceDesc array(int width, int height, int depth, unsigned flags = 0) {
  cudaResourceDesc resource = {};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaMalloc3DArray(&resource.res.array.array, &format, make_cudaExtent(width, height, depth),
                    flags);
  fill<T>(resource.res.array.array, width, height ? height : 1, depth ? depth : 1, 1);
  return resource;
}
static void show(const char* name, cudaResourceDesc resource, Form form, cudaTextureDesc sampling) {
  cudaTextureObject_t texture;
  float4* out;
  cudaMallocManaged(&out, 16 * sizeof *out);
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  sample<<<1, 16>>>(texture, form, sampling.normalizedCoords ? 1 : 5, out);
  printf("%s: %s,", name, cudaGetErrorName(cudaDeviceSynchronize()));
  for (int i = 0; i < 16; i++) printf(" %.9g", out[i].x);
  printf(" | %g %g %g | %g %g %g\n", out[0].y, out[0].z, out[0].w, out[5].y, out[5].z, out[5].w);
}
static cudaTextureDesc linear(cudaTextureAddressMode mode, bool normalized,
                              bool fractions = false) {
  cudaTextureDesc sampling = {};
  for (auto& axis : sampling.addressMode) axis = mode;
  for (int i = 0; i < 4; i++) sampling.borderColor[i] = 0.125f * (i + 1);
  sampling.filterMode = cudaFilterModeLinear;
  sampling.normalizedCoords = normalized;
  sampling.readMode = fractions ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  return sampling;
}
int main() {
  const cudaTextureDesc clamp = linear(cudaAddressModeClamp, false),
                        wrap = linear(cudaAddressModeWrap, true);
  show("line", array<float>(5, 0, 0), Line, clamp);
  show("line, wrapped", array<float>(5, 0, 0), Line, wrap);
  show("line, bordered", array<float>(5, 0, 0), Line, linear(cudaAddressModeBorder, false));
  show("plane", array<float>(5, 6, 0), Plane, clamp);
  show("plane, mirrored", array<float>(5, 6, 0), Plane, linear(cudaAddressModeMirror, true));
  show("plane, wrap without normalising", array<float>(5, 6, 0), Plane,
       linear(cudaAddressModeWrap, false));
  show("volume", array<float>(5, 6, 3), Volume, clamp);
  show("bytes", array<unsigned char>(5, 0, 0), Line, linear(cudaAddressModeClamp, false, true));
  show("signed bytes", array<signed char>(5, 0, 0), Line,
       linear(cudaAddressModeClamp, false, true));
  show("shorts", array<unsigned short>(5, 0, 0), Line, linear(cudaAddressModeClamp, false, true));
  show("plane of bytes", array<unsigned char>(5, 6, 0), Plane,
       linear(cudaAddressModeClamp, false, true));
  show("gather", array<float>(5, 6, 0, cudaArrayTextureGather), Gather, clamp);
  cudaTextureDesc point = wrap;
  point.filterMode = cudaFilterModePoint;
  show("cube", array<float>(4, 4, 6, cudaArrayCubemap), Cube, point);
  show("cube, filtered", array<float>(4, 4, 6, cudaArrayCubemap), Cube,
       linear(cudaAddressModeClamp, true));
  show("cube, filtered and wrapped", array<float>(4, 4, 6, cudaArrayCubemap), Cube, wrap);

  cudaResourceDesc mipmap = {cudaResourceTypeMipmappedArray};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMallocMipmappedArray(&mipmap.res.mipmap.mipmap, &format, make_cudaExtent(8, 8, 0), 4);
  for (int level = 0; level < 4; level++) {
    cudaArray_t texels;
    cudaGetMipmappedArrayLevel(&texels, mipmap.res.mipmap.mipmap, level);
    fill<float>(texels, 8 >> level, 8 >> level, 1, level + 1);
  }
  point.maxMipmapLevelClamp = 3;
  point.disableTrilinearOptimization = 1;
  show("nearest level", mipmap, Level, point);
  show("level from gradients", mipmap, Gradient, point);
  point.mipmapFilterMode = cudaFilterModeLinear;
  show("between levels", mipmap, Level, point);
}
