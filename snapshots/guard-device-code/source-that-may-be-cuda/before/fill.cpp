__host__ __device__ int twice(int x) { return 2 * x; }

__global__ void fill(int* data) { data[threadIdx.x] = twice(1); }
