#include <ops/ops.h>

int main() {
  ops::step(static_cast<int*>(nullptr), ops::detail::lane(3));
  ops::step(static_cast<float*>(nullptr));
  ops::prepare(static_cast<int*>(nullptr));
  ops::warm(nullptr);
  ops_clear(nullptr);
  return ops_version();
}
