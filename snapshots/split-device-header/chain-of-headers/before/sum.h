#pragma once
#include "kernels.cuh"

inline void add_up(int* items) { sum::sum_kernel<<<1, 32>>>(items); }
