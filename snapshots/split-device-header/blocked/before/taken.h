#include <cuda_runtime.h>
__global__ void taken_kernel(int* items) { items[threadIdx.x] = 0; }
