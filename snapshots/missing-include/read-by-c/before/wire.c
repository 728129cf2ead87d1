#include "wire.h"

uint32_t checksum(const char* text) { return (uint32_t)strlen(text); }
