#pragma once

#include <cuda_runtime.h>

#define OPS_KERNEL static __global__
#define OPS_CLEAR(items, n) ops::detail::clear_kernel<<<1, n>>>(items)

namespace ops::detail {

__constant__ float kBias[4];

inline int lane(int index) { return index % 32; }
__device__ int lane() { return threadIdx.x % 32; }

struct Twice {
  __device__ float operator()(float value) const { return 2 * value + kBias[0]; }
};

OPS_KERNEL void clear_kernel(float* items) { items[lane()] = Twice{}(0); }  // One warp.

/* Other sources launch this too. */
__global__ void __launch_bounds__(128) step_kernel(int* items, int by = 1) { items[lane()] += by; }

}  // namespace ops::detail

namespace ops {

static inline void step(int* items, int n);

static inline void step(int* items, int n) { detail::step_kernel<<<1, n>>>(items); }

inline void step(float* items,
                 int n = detail::lane(40)) noexcept {
  OPS_CLEAR(items, n);
}

template <typename T>
void prepare(T*) {}

template <>
inline void prepare<int>(int* items) {
  detail::step_kernel<<<1, 1>>>(items, 2);
}

#if defined(OPS_FAST)
inline void warm(int*) {}
#elif defined(OPS_SLOW)
inline void warm(int* items) { detail::step_kernel<<<1, 1>>>(items); }
#else
inline void warm(int* items) { detail::step_kernel<<<1, 32>>>(items); }
#endif

#ifdef __CUDACC__
__device__ inline bool is_leader() { return detail::lane() == 0; }
#endif

}  // namespace ops

#ifdef __cplusplus
extern "C" {
#endif

void ops_clear(float* items) { OPS_CLEAR(items, 32); }
int ops_version() { return 3; }

#ifdef __cplusplus
}
#endif
