#if __CUDACC__
#define UNROLL #pragma unroll
#endif
#if __CUDACC_VER_MAJOR__ < 11
#include "old_intrinsics.h"
#endif

#if defined(__clang__) || __CUDACC_VER_MAJOR__ >= 9
#endif
