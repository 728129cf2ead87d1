#include <cstdio>

#include <thrust/device_vector.h>
#include <thrust/sort.h>

__global__ void root(float* x, size_t n) { x[n] = sqrtf(x[n]); }

int total(thrust::device_vector<int>& v) { return thrust::reduce(v.begin(), v.end()); }
