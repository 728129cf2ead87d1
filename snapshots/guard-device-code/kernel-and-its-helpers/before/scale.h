#pragma once

inline int scale_factor() { return 2; }

// The element of this thread.
__device__ inline int position() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void scale(int* data) { data[position()] *= 2; }

int scale_version();
