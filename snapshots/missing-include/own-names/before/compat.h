#pragma once
typedef unsigned int uint32_t;
#define assert(x) ((void)0)
namespace mine { template <class T> struct optional {}; }
inline int round(int x) { return x; }
