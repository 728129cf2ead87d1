#include <cuda_runtime.h>
#ifdef WIDE
__global__ void divided_kernel(long* items) {
#else
__global__ void divided_kernel(int* items) {
#endif
  items[threadIdx.x] = 0;
}
