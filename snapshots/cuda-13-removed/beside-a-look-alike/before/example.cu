#include <cub/grid/grid_barrier.cuh>
cub::GridBarrier first, *second;
struct Mutex {};
Mutex own;
