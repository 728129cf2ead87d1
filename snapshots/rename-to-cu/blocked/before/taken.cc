__global__ void idle();
void wake() { idle<<<1, 1>>>(); }
