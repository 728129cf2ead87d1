#include <cuda_runtime.h>
__global__ void tuned_kernel(int* items) { items[WIDTH * threadIdx.x] = 0; }
