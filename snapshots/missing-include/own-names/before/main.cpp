#include "compat.h"

struct Pool {
  void free(void*) {}
  void clear() { free(nullptr); }
  int floor;
};

template <class FILE> void print(FILE* log, int (*exit)(int)) { log->puts("std::vector"); exit(0); }

uint32_t use(Pool& pool) {
  auto pow = [](int x) { return x; };
  mine::optional<int> nothing;
  assert(pool.floor);
  pool.free(&nothing);
  return pow(round(1));
}
