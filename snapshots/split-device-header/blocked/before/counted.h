#include <cuda_runtime.h>
static int launches;
__global__ void idle();
inline void count() { idle<<<1, 1>>>(), ++launches; }
