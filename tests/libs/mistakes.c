/* A C program with the first interface of cuBLAS, which makes the mistake that its argument names.
 */
#include <cublas.h>
#include <cufft.h>
#include <curand.h>
#include <nvml.h>
#include <stdio.h>
#include <string.h>

static int describeDevice(void) {
  nvmlDevice_t device;
  unsigned megahertz = 0, celsius;
  printf("%s, ", nvmlErrorString(nvmlDeviceGetHandleByIndex(0, &device)));
  nvmlInit();
  nvmlDeviceGetHandleByPciBusId("0000:00:00.0", &device);
  nvmlDeviceGetClockInfo(device, NVML_CLOCK_MEM, &megahertz);
  printf("%u, %s\n", megahertz,
         nvmlErrorString(nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, &celsius)));
  return nvmlShutdown();
}

int main(int count, char** words) {
  const char* mistake = count > 1 ? words[1] : "";
  float host[16] = {1, 2, 3, 4}, *a, *c;
  cufftHandle plan;
  curandGenerator_t generator;
  if (strcmp(mistake, "nvml") == 0) return describeDevice();
  if (cublasInit() != CUBLAS_STATUS_SUCCESS) return 1;
  cublasAlloc(4, sizeof(float), (void**)&a);
  cublasAlloc(4, sizeof(float), (void**)&c);
  if (strcmp(mistake, "unwritten") != 0) cublasSetVector(4, sizeof(float), host, 1, a, 1);
  if (strcmp(mistake, "freed") == 0) cublasFree(a);
  cublasSgemm('t', 'N', 2, 2, 2, 1, a, strcmp(mistake, "short") == 0 ? 3 : 2,
              strcmp(mistake, "host") == 0 ? host : a, 2, 0, c, 2);
  printf("status %d", cublasGetError());
  printf(" sum %g", cublasSasum(4, c, 1));
  if (strcmp(mistake, "fft") == 0) {
    cufftPlan1d(&plan, 2, CUFFT_C2C, 1);
    cufftExecC2C(plan, (cufftComplex*)host, (cufftComplex*)c, CUFFT_FORWARD);
  }
  if (strcmp(mistake, "random") == 0) {
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandGenerateUniform(generator, c, 5);
  }
  printf(" then %d\n", cudaDeviceSynchronize());
  cublasFree(a);
  cublasFree(c);
  return cublasShutdown();
}
