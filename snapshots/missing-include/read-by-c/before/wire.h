#ifndef WIRE_H
#define WIRE_H

#ifdef __cplusplus
extern "C" {
#endif

uint32_t checksum(const char* text);

#ifdef __cplusplus
}

inline std::string name() { return "wire"; }
#endif

#endif
