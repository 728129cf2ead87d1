#include "buffer.hpp"

__global__ void twice(lib::Buffer::View view) { view.own() *= 2; }
