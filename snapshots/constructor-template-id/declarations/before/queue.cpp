#define INLINE inline __attribute__((always_inline))

namespace lib {
template <class T, int N>
class Queue {
 public:
  Queue<T, N>() = default;
  INLINE explicit Queue<T, N>(int head) : head_(head) {}
  Queue<T, N>(const Queue<T, N>& other);
  Queue <T,
         N> (Queue<T, N>&&) noexcept {}
  template <class U> constexpr Queue<T, N>(U*, U*) {}
  virtual ~Queue<T, N>();

  template <class U> struct Slot {
    Slot<U>(const U&) {}
  };

 private:
  int head_ = 0;
};

template <class T> struct Queue<T*, 0> {
  Queue<T*, 0>() {}
  ~Queue<T*, 0>() {}
};
}  // namespace lib

template <class T, int N> lib::Queue<T, N>::Queue<T, N>(const Queue<T, N>& other) : head_(other.head_) {}
template <class T, int N> lib::Queue<T, N>::~Queue<T, N>() {}

#define DECLARE_TAG template <class T> struct Tag { Tag<T>() {} };
DECLARE_TAG
