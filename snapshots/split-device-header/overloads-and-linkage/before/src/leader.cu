#include <ops/ops.h>

static __global__ void lead(int* items) { *items = ops::is_leader(); }

void run(int* items) {
  lead<<<1, 1>>>(items);
  ops::detail::step_kernel<<<1, 1>>>(items);
}
