#include <cstddef>
#ifdef VERBOSE
#include <cstdio>
#include <string>
#endif

void report(int* values, std::size_t count) {
#ifdef VERBOSE
  std::string unit = "values";
#endif
#ifdef WITH_THRUST
  thrust::sort(values, values + count);
#endif
  std::printf("%d\n", values[0]);
}
