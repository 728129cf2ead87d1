#pragma once
#include <cuda_runtime.h>
#include <cub/cub.cuh>

#define SUM_BEGIN namespace sum {
#define SUM_END }

SUM_BEGIN

using Reduce = cub::WarpReduce<int>;

static __global__ void sum_kernel(int* items) {
  __shared__ Reduce::TempStorage room;
  *items = Reduce(room).Sum(items[threadIdx.x]);
}

SUM_END
