// cuFFT's six transforms in each rank, layout and place, and its answers to bad arguments.
#include <cufftXt.h>

#include <cstring>

#include "sweep.h"

static Arrays arrays;

struct Layout {
  std::vector<int> embed;
  int stride = 1, distance = 0;
};

/// Digests what the transform defines: a complex-to-real one may overwrite its input, and its input
/// is the result of the opposite transform.
void transform(cufftType type, std::vector<int> n, int batch, Layout real, Layout complex,
               bool inPlace) {
  const bool isDouble = type & 0x40, isComplex = type & 1;
  const cudaDataType element = isDouble ? CUDA_R_64F : CUDA_R_32F;
  const auto embed = [](Layout& layout) {
    return layout.embed.empty() ? nullptr : layout.embed.data();
  };
  const auto run = [&](cufftType kind, Layout from, Layout to, void* in, void* out, int direction) {
    cufftHandle plan;
    cufftResult result =
        cufftPlanMany(&plan, n.size(), n.data(), embed(from), from.stride, from.distance, embed(to),
                      to.stride, to.distance, kind, batch);
    if (result == CUFFT_SUCCESS)
      result = cufftXtExec(plan, in, out, direction), cudaDeviceSynchronize(), cufftDestroy(plan);
    return result;
  };
  arrays.reset();
  void *in = arrays.make(element, 2048), *out = inPlace ? in : arrays.make(element, 2048);
  printf(" ");
  arrays.show(run(type, real, complex, in, out, CUFFT_FORWARD));
  const cufftResult result =
      run(isComplex ? type : cufftType(type + 2), complex, real, out, in, CUFFT_INVERSE);
  if (!isComplex && !inPlace) memset(out, 0, 1900 * (isDouble ? 8 : 4));
  printf(",");
  // In place, the padding of real rows is left undefined.
  if (!isComplex && inPlace) {
    const int row = n.back() / 2 * 2 + 2, bytes = isDouble ? 8 : 4;
    for (int i = 0; i < 1900; ++i)
      if (i % row >= n.back()) memset((char*)in + i * bytes, 0, bytes);
  }
  arrays.show(result);
}

void transforms() {
  for (const cufftType type : {CUFFT_C2C, CUFFT_R2C, CUFFT_Z2Z, CUFFT_D2Z}) {
    for (const bool inPlace : {false, true}) {
      printf("type %x in place %d", type, inPlace);
      for (const std::vector<int>& n : {std::vector{1},
                                        {2},
                                        {7},
                                        {16},
                                        {30},
                                        {131},
                                        {4, 6},
                                        {3, 7},
                                        {1, 4},
                                        {4, 1},
                                        {2, 3, 4},
                                        {3, 2, 5}})
        transform(type, n, 2, {}, {}, inPlace);
      printf("\n");
    }
    printf("type %x layouts", type);
    transform(type, {8}, 3, {{8}, 3, 1}, {{8}, 1, 10}, false);
    transform(type, {6}, 3, {{0}, 2, 20}, {{0}, 3, 1}, false);
    transform(type, {3, 4}, 2, {{4, 6}, 1, 30}, {{3, 5}, 2, 40}, false);
    transform(type, {2, 3, 4}, 2, {{2, 4, 6}, 2, 100}, {{3, 3, 5}, 1, 50}, false);
    transform(type, {8}, 2, {{}, 2, 20}, {{}, 3, 30}, false);
    transform(type, {8}, 2, {{8}, 2, 20}, {{}, 3, 30}, false);
    transform(type, {8}, 2, {{}, 2, 20}, {{8}, 3, 30}, false);
    transform(type, {8}, 1, {{8}, 1, 0}, {{8}, 1, 0}, false);
    printf("\n");
  }
}

void statuses() {
  arrays.reset();
  auto* data = arrays.make<cufftComplex>();
  cufftHandle plan, other;
  size_t bytes;
  int n[] = {4, 4, 4, 4}, small[] = {4, 2}, zero[] = {0, 0}, number;
  SHOW(cufftPlan1d(nullptr, 4, CUFFT_C2C, 1));
  SHOW(cufftPlan1d(&plan, -1, CUFFT_C2C, 1));
  SHOW(cufftPlan1d(&plan, 4, CUFFT_C2C, 0));
  SHOW(cufftPlan1d(&plan, 4, CUFFT_C2C, -1));
  SHOW(cufftPlan1d(&plan, 4, cufftType(5), 1));
  SHOW(cufftPlan1d(&plan, 0, cufftType(5), 1));
  SHOW(cufftPlan3d(&plan, -4, 4, 4, CUFFT_Z2Z));
  SHOW(cufftPlanMany(&plan, 0, n, 0, 1, 0, 0, 1, 0, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 4, n, 0, 1, 0, 0, 1, 0, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 1, 0, 0, 1, 0, 0, 1, 0, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 1, n, 0, 0, 0, 0, 0, 0, CUFFT_C2C, 2));
  SHOW(cufftPlanMany(&plan, 1, n, n, 0, 4, n, 1, 4, CUFFT_C2C, 2));
  SHOW(cufftPlanMany(&plan, 1, n, n, -1, 4, n, 1, 4, CUFFT_C2C, 2));
  SHOW(cufftPlanMany(&plan, 1, n, n, 1, 0, n, 1, 4, CUFFT_C2C, 2));
  SHOW(cufftPlanMany(&plan, 1, n, n, 1, 4, n, 1, 0, CUFFT_C2C, 2));
  SHOW(cufftPlanMany(&plan, 1, n, n, 1, -4, n, 1, 4, CUFFT_C2C, 2));
  SHOW(cufftPlanMany(&plan, 2, n, small, 1, 16, n, 1, 16, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&plan, 2, n, zero, 1, 16, n, 1, 16, CUFFT_C2C, 1));
  SHOW(cufftEstimate1d(0, CUFFT_C2C, 1, &bytes));
  SHOW(cufftEstimate1d(8, CUFFT_C2C, 1, nullptr));
  SHOW(cufftEstimate2d(8, 8, CUFFT_C2C, &bytes));
  SHOW(cufftCreate(nullptr));
  SHOW(cufftGetVersion(nullptr));
  SHOW(cufftGetProperty(libraryPropertyType(7), &number));
  SHOW(cufftDestroy(0));
  SHOW(cufftDestroy(12345));
  SHOW(cufftSetStream(12345, 0));
  SHOW(cufftExecC2C(12345, data, data, CUFFT_FORWARD));
  SHOW(cufftCreate(&plan));
  SHOW(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
  SHOW(cufftGetSize(plan, &bytes));
  SHOW(cufftSetStream(plan, 0));
  SHOW(cufftSetWorkArea(plan, data));
  SHOW(cufftGetSize1d(plan, 8, CUFFT_C2C, 1, &bytes));
  SHOW(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &bytes));
  SHOW(cufftMakePlan1d(plan, 16, CUFFT_C2C, 1, &bytes));
  SHOW(cufftDestroy(plan));
  SHOW(cufftDestroy(plan));
  SHOW((cufftCreate(&plan), cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, nullptr)));
  SHOW(cufftPlan1d(&plan, 8, CUFFT_C2C, 1));
  SHOW(cufftGetSize(plan, nullptr));
  SHOW(cufftSetWorkArea(plan, nullptr));
  SHOW(cufftExecC2C(plan, data, nullptr, CUFFT_FORWARD));
  SHOW(cufftExecC2C(plan, data, data, 0));
  SHOW(cufftExecC2C(plan, data, data, 2));
  SHOW(cufftExecR2C(plan, (float*)data, data + 64));
  SHOW(cufftExecZ2Z(plan, (cufftDoubleComplex*)data, (cufftDoubleComplex*)data, CUFFT_FORWARD));
  SHOW(cufftExecC2C(plan, (cufftComplex*)&data->y, data + 64, CUFFT_FORWARD));
  SHOW(cufftPlan1d(&other, 8, CUFFT_R2C, 1));
  SHOW(cufftExecC2C(other, data, data + 64, CUFFT_FORWARD));
  SHOW(cufftExecC2R(other, data, (float*)(data + 64)));
  SHOW(cufftExecR2C(other, &data->y, data + 64));
  SHOW(cufftXtExec(other, data, data + 64, CUFFT_INVERSE));
  SHOW(cufftXtExec(other, data, data + 64, 0));
  cufftCreate(&plan);
  SHOW(cufftSetAutoAllocation(plan, 0));
  SHOW(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &bytes));
  SHOW(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
  for (long long length : {8, 6}) {
    for (const cudaDataType in :
         {CUDA_C_16F, CUDA_R_16F, CUDA_C_16BF, CUDA_C_32F, CUDA_R_32F, CUDA_C_64F}) {
      printf("length %lld from %d", length, in);
      for (const cudaDataType out : {CUDA_C_16F, CUDA_C_16BF, CUDA_C_32F, CUDA_R_32F, CUDA_C_64F}) {
        cufftCreate(&plan);
        printf(" %d", cufftXtMakePlanMany(plan, 1, &length, 0, 1, 1, in, 0, 1, 1, out, 1, &bytes,
                                          out == CUDA_R_32F ? CUDA_C_32F : out));
        cufftDestroy(plan);
      }
      printf("\n");
    }
  }
  SHOW(cudaDeviceSynchronize());
}

int main() {
  transforms();
  statuses();
}
