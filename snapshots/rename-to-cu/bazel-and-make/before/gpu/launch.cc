#include <cuda_runtime.h>
__global__ void idle();
void launch() { idle<<<1, 1>>>(); }
