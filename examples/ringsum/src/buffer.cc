#include "buffer.h"

Buffer share(int* data, int size) {
  Buffer buffer{data, size, nullptr};
#if ENABLE_MULTI_DEVICE
  ncclCommWindowRegister(data, &buffer.window);
#endif
  return buffer;
}
