#include <cub/cub.cuh>
int top(int a, int b) { return cub::Max()(a, b); }

struct Stats { int Sum(); };
int own(Stats stats) { return stats.Sum(); }
