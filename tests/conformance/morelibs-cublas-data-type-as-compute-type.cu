// link: -lcublas
// Clients written for CUDA 10, CuPy among them, pass a cudaDataType where a cublasComputeType_t now
// stands.
#include <cublas_v2.h>
#include <cstdio>

template <class T>
void multiply(cublasHandle_t handle, const char* name, cudaDataType_t type) {
  T host[12] = {1, 2, 3, 4, 5, 6, 7, 8}, one = 1, zero = 0, *m;
  cudaMalloc(&m, sizeof host);
  for (int batched = 0; batched < 2; ++batched) {
    for (int i = 8; i < 12; ++i) host[i] = 0;
    cudaMemcpy(m, host, sizeof host, cudaMemcpyHostToDevice);
    const auto compute = static_cast<cublasComputeType_t>(type);
    const int status =
        batched ? cublasGemmStridedBatchedEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, m,
                                             type, 2, 4, m + 4, type, 2, 4, &zero, m + 8, type, 2,
                                             4, 1, compute, CUBLAS_GEMM_DEFAULT)
                : cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, m, type, 2, m + 4,
                               type, 2, &zero, m + 8, type, 2, compute, CUBLAS_GEMM_DEFAULT);
    cudaMemcpy(host, m, sizeof host, cudaMemcpyDeviceToHost);
    printf("%s%s: status %d, %g %g %g %g\n", name, batched ? ", batched" : "", status, host[8],
           host[9], host[10], host[11]);
  }
  cudaFree(m);
}

int main() {
  cublasHandle_t handle;
  cublasCreate(&handle);
  multiply<float>(handle, "float", CUDA_R_32F);
  multiply<double>(handle, "double", CUDA_R_64F);
  cublasDestroy(handle);
}
