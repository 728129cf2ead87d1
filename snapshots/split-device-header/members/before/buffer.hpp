// Copyright 2026 The Buffer Authors.

#ifndef LIB_BUFFER_HPP_
#define LIB_BUFFER_HPP_

#include <cuda_runtime.h>

namespace lib {
namespace {

// Sets every item.
template <typename T>
__global__ void fill_kernel(T* items, T value) {
  items[threadIdx.x] = value;
}

}  // namespace

struct Sink {
  virtual void clear() = 0;
};

class Buffer : public Sink {
 public:
  struct View {
    float* items;
    __device__ float& own() const { return items[threadIdx.x]; }
  };

  explicit Buffer(int size = 32) : size_(size) { fill_kernel<<<1, size_>>>(items_, 0.f); }
  ~Buffer() { fill_kernel<<<1, size_>>>(items_, 0.f); }

  /// Fills it, and shows it.
  View fill(float value,
            cudaStream_t stream = nullptr) const {
    fill_kernel<<<1, size_, 0, stream>>>(items_, value);
    return {items_};
  }
  void clear() override { fill_kernel<<<1, size_>>>(items_, 0.f); }
  static void mark(int* items) { fill_kernel<<<1, 1>>>(items, 1); }
  inline void reset();
  int size() const { return size_; }

 private:
  float* items_ = nullptr;
  int size_;
};

inline void Buffer::reset() { fill_kernel<<<1, size_>>>(items_, 1.f); }

}  // namespace lib

#endif  // LIB_BUFFER_HPP_
