#ifdef USE_NCCL
#include <nccl.h>
#endif

struct Ring {
#ifdef USE_NCCL
  int channels;
#endif
  int size;
};

struct Options {
  ncclConfig_t config;
};

void widen(Ring& ring) { ring.channels = 4; }

void finish() { ncclGroupEnd(); }

ncclResult_t last_result;

#ifdef EXPERIMENTAL
ncclComm_t spare;
void narrow(Ring& ring) { ring.channels = 1; }
#endif
