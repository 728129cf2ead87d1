__global__ void idle() {}
