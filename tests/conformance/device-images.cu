// Surface reads and writes, and texture fetches, in several shapes and element types.
#include <cstdio>

struct Image {
  cudaTextureObject_t texture;
  cudaSurfaceObject_t surface;
};

template <class Texel>
Image makeImage(cudaExtent extent, unsigned flags = 0) {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags | cudaArraySurfaceLoadStore);
  cudaTextureDesc sampling = {{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}};
  Image image;
  cudaCreateTextureObject(&image.texture, &resource, &sampling, nullptr);
  cudaCreateSurfaceObject(&image.surface, &resource);
  return image;
}

struct Images {
  Image line, plane, volume, lines, planes, cube;
};

__global__ void paint(Images images) {
  int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z, code = 100 * z + 10 * y + x;
  if (y + z == 0) surf1Dwrite((signed char)-code, images.line.surface, x);
  if (z == 0) surf2Dwrite(float(code), images.plane.surface, 4 * x, y);
  if (z == 0) surf1DLayeredwrite(make_ushort2(code, 7), images.lines.surface, 4 * x, y);
  surf3Dwrite(make_int4(code, -x, -y, -z), images.volume.surface, 16 * x, y, z);
  surf2DLayeredwrite(make_float2(code, 0.5f), images.planes.surface, 8 * x, y, z);
  surfCubemapwrite(short(code), images.cube.surface, 2 * x, y, z);
}

__global__ void look(Images images) {
  int4 voxel;
  surf3Dread(&voxel, images.volume.surface, 32, 1, 5);
  printf("surfaces %d %g %g %g %d %d %d %g\n", surf1Dread<signed char>(images.line.surface, 3),
         surf2Dread<float>(images.plane.surface, 4, 2),
         surf2Dread<float>(images.plane.surface, 40, 2, cudaBoundaryModeClamp),
         surf2Dread<float>(images.plane.surface, 40, 2, cudaBoundaryModeZero), voxel.x, voxel.w,
         surf1DLayeredread<ushort2>(images.lines.surface, 8, 3).x,
         surf2DLayeredread<float2>(images.planes.surface, 8, 2, 4).x);
  tex3D(&voxel, images.volume.texture, 3.5f, 2.5f, 1.5f);
  printf("textures %d %g %d %d %d %g %d\n", tex1D<signed char>(images.line.texture, 2.5f),
         tex2D<float>(images.plane.texture, 1.5f, 9), voxel.x, voxel.z,
         tex1DLayered<ushort2>(images.lines.texture, 1.5f, 2).x,
         tex2DLayered<float2>(images.planes.texture, 3.5f, 0.5f, 5).x,
         texCubemap<short>(images.cube.texture, 0.3f, -1, 0.6f));
  float4 corners = tex2Dgather<float4>(images.plane.texture, 2, 2);
  printf("gather %g %g %g %g, level %g, gradient %g\n", corners.x, corners.y, corners.z, corners.w,
         tex2DLod<float>(images.plane.texture, 2.5f, 1.5f, 0),
         tex2DGrad<float>(images.plane.texture, 0.5f, 3.5f, {1, 0}, {0, 1}));
}

int main() {
  Images images = {makeImage<signed char>({4, 0, 0}),
                   makeImage<float>({4, 4, 0}),
                   makeImage<int4>({4, 4, 6}),
                   makeImage<ushort2>({4, 0, 4}, cudaArrayLayered),
                   makeImage<float2>({4, 4, 6}, cudaArrayLayered),
                   makeImage<short>({4, 4, 6}, cudaArrayCubemap)};
  paint<<<1, dim3(4, 4, 6)>>>(images);
  look<<<1, 1>>>(images);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
