#include <cuda_runtime.h>
template <typename T> __global__ void zero_kernel(T* items) { items[threadIdx.x] = 0; }
template <typename T> void zero(T* items) { zero_kernel<<<1, 1>>>(items); }
