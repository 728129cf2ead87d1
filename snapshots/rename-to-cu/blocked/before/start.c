#include <cuda_runtime.h>
__global__ void idle();
void start(void) { idle<<<1, 1>>>(); }
