// A stand-in for the header of NCCL, so that the example builds without the library.
// Only the multi-device build has this folder on its include path.
#pragma once

typedef struct ncclWindow* ncclWindow_t;
typedef enum { ncclSuccess } ncclResult_t;

inline ncclResult_t ncclCommWindowRegister(void* data, ncclWindow_t* window) {
  *window = static_cast<ncclWindow_t>(data);
  return ncclSuccess;
}
