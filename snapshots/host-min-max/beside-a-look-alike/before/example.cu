unsigned blocks_for(unsigned items) { return max(1, items / 256); }

__device__ int lane(int n) { return min(n, 31); }
