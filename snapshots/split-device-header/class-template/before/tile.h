#pragma once

#include <cuda_runtime.h>

template <typename T, int N = 32>
struct Tile {
  using Item = T;

  __device__ Tile(T* base, int) : items(base + blockIdx.x * N) {}
  Tile() = default;

  __device__ Item& own() { return items[threadIdx.x]; }
  __device__ Tile next() const { return Tile(items + N, 0); }

  template <typename U = int>
  __device__ static U lane() {
    return threadIdx.x % N;
  }

  __host__ __device__ int size() const { return N; }

  T* items;
};

using FloatTile = Tile<float>;
