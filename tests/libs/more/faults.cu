// The argument names a mistake. The line that the checker must find it on says which kind it is.
#include <cudnn.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <nccl.h>

#include <string>

#include "samples.h"

std::string mistake;
constexpr float kOne = 1, kZero = 0;

void solve() {
  cusolverDnHandle_t solver;
  MUST(cusolverDnCreate(&solver));
  const OnDevice<double> a = {1, 2, 3, 4}, b = {1, 1};
  const OnDevice<int> info = {0}, pivots = {2, 3};
  int elements, hostInfo;
  MUST(cusolverDnDgetrf_bufferSize(solver, 2, 2, a, 2, &elements));
  double* work;
  cudaMalloc(&work, mistake == "bytes" ? elements : elements * sizeof(double));
  if (mistake == "bytes")
    cusolverDnDgetrf(solver, 2, 2, a, 2, work, pivots, info);  // out-of-bounds
  if (mistake == "info")
    cusolverDnDgetrf(solver, 2, 2, a, 2, work, pivots, &hostInfo);  // host-pointer
  if (mistake == "pivot")
    cusolverDnDgetrs(solver, {}, 2, 1, a, 2, pivots, b, 2, info);  // out-of-bounds
  if (mistake == "unwritten")
    cusolverDnDpotrs(solver, {}, 2, 1, work, 2, b, 2, info);                       // uninitialized
  if (mistake == "ignored") cusolverDnDpotrs(solver, {}, 2, 1, a, 1, b, 2, info);  // api-error
}

void multiply() {
  cusparseHandle_t it;
  cusparseSpMatDescr_t a;
  cusparseDnVecDescr_t x, y;
  const OnDevice<int> offsets = {0, mistake == "offset" ? 3 : 1, 2}, columns = {0, 2};
  const OnDevice<float> values = {1, 2}, result = {0, 0}, space = zeros<float>(64);
  MUST(cusparseCreate(&it));
  MUST(cusparseCreateCsr(&a, 2, 2, 2, offsets, columns, values, CUSPARSE_INDEX_32I,
                         CUSPARSE_INDEX_32I, {}, CUDA_R_32F));
  MUST(cusparseCreateDnVec(&x, 2, values, CUDA_R_32F));
  MUST(cusparseCreateDnVec(&y, 2, result, CUDA_R_32F));
  if (mistake == "column")
    cusparseSpMV(it, {}, &kOne, a, x, &kZero, y, {}, {}, space);  // out-of-bounds
  if (mistake == "offset")
    cusparseSpMV(it, {}, &kOne, a, x, &kZero, y, {}, {}, space);  // out-of-bounds
}

void add() {
  cudnnHandle_t cudnn;
  cudnnTensorDescriptor_t shape;
  MUST(cudnnCreate(&cudnn));
  MUST(cudnnCreateTensorDescriptor(&shape));
  MUST(cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NHWC, CUDNN_DATA_FLOAT, 2, 2, 2, 2));
  const auto x = zeros<float>(16), small = zeros<float>(15);
  float* fresh;
  cudaMalloc(&fresh, 16 * sizeof(float));
  if (mistake == "tensor")
    cudnnAddTensor(cudnn, &kOne, shape, x, &kOne, shape, small);  // out-of-bounds
  if (mistake == "beta")
    cudnnAddTensor(cudnn, &kOne, shape, x, &kOne, shape, fresh);  // uninitialized
}

void exchange() {
  ncclComm_t comm;
  MUST(ncclCommInitAll(&comm, 1, nullptr));
  const auto x = zeros<float>(4);
  if (mistake == "gather") ncclAllGather(x, x + 1, 4, ncclFloat, comm, nullptr);  // out-of-bounds
  if (mistake == "itself") ncclSend(x, 4, ncclFloat, 0, comm, nullptr);           // barrier
}

int main(int, char** words) {
  mistake = words[1];
  solve();
  if (cudaDeviceSynchronize() == cudaSuccess) multiply();
  if (cudaDeviceSynchronize() == cudaSuccess) add();
  if (cudaDeviceSynchronize() == cudaSuccess) exchange();
}
