#include <cuda_runtime.h>
#define STRIDE 2
__global__ void undone_kernel(int* items) { items[STRIDE * threadIdx.x] = 0; }
#undef STRIDE
