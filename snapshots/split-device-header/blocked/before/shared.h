#include <cuda_runtime.h>
__device__ inline int lane() { return threadIdx.x; }
__host__ __device__ inline int position() {
#ifdef __CUDA_ARCH__
  return lane();
#else
  return 0;
#endif
}
