void report_speed(int device) {
  cudaDeviceProp info;
  cudaGetDeviceProperties(&info, device);
  report(info.clockRate);
}

int passed(const cudaDeviceProp& info) { return info.computeMode; }
struct Chip { int clockRate; };
int own(Chip chip) { return chip.clockRate; }
