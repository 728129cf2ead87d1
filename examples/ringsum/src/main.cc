#include <cstdio>

#include "buffer.h"
#include "ring.h"
#include "scale/scale.h"

int main() {
  int values[] = {1, 2, 3};
  Buffer buffer = share(values, 3);
  std::printf("%d\n", scale_factor() * ring_sum(buffer.data, buffer.size));
}
