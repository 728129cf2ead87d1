__global__ void idle() {}
int main() { idle<<<1, 1>>>(); }
