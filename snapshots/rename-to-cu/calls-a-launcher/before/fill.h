#include <cuda_runtime.h>
template <typename T> __global__ void fill_kernel(T* items) { items[threadIdx.x] = 0; }
template <typename T> void fill(T* items) { fill_kernel<<<1, 1>>>(items); }
