#pragma once

template <class T> struct Primitives {
  T total;

  template <int Recv, int Send> void process(T value) { total += Recv * Send * value; }
};

template <class T> T ring_sum(const T* data, int size) {
  Primitives<T> prims{};
  for (int i = 0; i < size; ++i)
    prims.process</*Recv=*/1, /*Send=*/1>(data[i]);
  return prims.total;
}
