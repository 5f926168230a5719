// Sizes and types that the CUDA kernels, the OpenCL kernels and the host share.
#pragma once

#define ALIGN_TILE 16
#define GAP_PENALTY 2
#define FEATURES 16
#define CLUSTERS 24
#define ROW_THREADS 256
#define GEMM_TILE 128
#define GEMM_DEPTH 8
#define GEMM_PATCH 8
#define SPHERES 32
#define BOUNCES 3

typedef struct {
  float x, y, z;
} Vec;

typedef struct {
  Vec centre;
  float radius;
  Vec colour;
  float mirror;
} Sphere;
