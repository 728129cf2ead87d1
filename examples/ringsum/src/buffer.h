#pragma once
#if ENABLE_MULTI_DEVICE
#include <nccl.h>
#endif

struct Buffer {
  int* data;
  int size;
  ncclWindow_t window;
};

Buffer share(int* data, int size);
