#include "buffer.hpp"

int main() {
  lib::Buffer buffer;
  buffer.fill(1.f);
  buffer.reset();
  lib::Buffer::mark(nullptr);
}
