// The test takes the disambiguating keywords out of this file, and expects each of them back.
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>
struct R {
  template <int N>
  int get(int = 0) const {
    return N;
  }
  template <class U>
  U as() const {
    return U();
  }
  template <class U>
  static U make() {
    return U();
  }
  template <class U>
  struct In {
    using type = U;
    static constexpr int size = 1;
  };
  using Id = int;
  struct Tag {};
  static constexpr int width = 3;
  enum Kind { One };
  R next() const;
  template <class U>
  static constexpr bool ok = true;
};
template <class T>
struct W {
  T v;
  template <int N>
  int get() const {
    return N;
  }
  using Id = T;
  static int count;
  struct Node {
    template <int N>
    int at() {
      return N;
    }
    using Key = int;
  };
  int f();
  template <class U>
  U g(U);
  enum class E : typename T::Id { a };
};
template <class T>
int W<T>::f() {
  Node n;
  typename Node::Key k = 0;
  return n.template at<1>() + k + this->get<2>() + v.template get<1>();
}
template <class T>
template <class U>
U W<T>::g(U u) {
  return u.template as<U>();
}
template <class T>
struct W<T*> {
  T v;
  template <int N>
  int own() {
    return N;
  }
  int f(W<T*>& o, W<T>& p) { return o.own<1>() + p.template get<1>(); }
};
template <class... Ts>
int pack(Ts... ts) {
  return (ts.template get<1>() + ...) + (0 + ... + Ts::template make<int>());
}
template <class T>
auto tr(T t) -> decltype(t.template get<1>()) {
  return t.template get<1>();
}
template <class T>
auto tr2(T t) noexcept(noexcept(t.template get<1>())) -> typename T::Id {
  return {};
}
template <class T, int N = T::template In<int>::size>
struct D {
  static_assert(T::template ok<int>, "");
  int a[T::template In<char>::size];
};
template <class T>
int misc(T t, std::vector<T>& v, std::unique_ptr<T> p, std::map<int, T> m, R r, std::vector<R> rs, bool c) {
  int s = v[0].template get<1>() + v.front().template get<2>() + p->template get<3>() + m.at(1).template get<1>() +
          rs[0].get<1>();
  s += (c ? t : t).template get<1>() + T{}.template get<1>() + T().next().template get<1>() +
       std::declval<T>().template get<1>() + R{}.get<1>();
  s += std::move(t).template get<1>() + std::get<0>(std::make_tuple(t)).template get<1>() + (&t)->template get<1>() +
       (*p).template get<1>();
  decltype(t) u = t;
  decltype(r) q = r;
  s += u.template get<1>() + q.get<1>();
  auto l = [&, w = t](int i) mutable { return w.template get<1>(i) + r.get<1>(); };
  for (auto it = v.begin(); it != v.end(); ++it) s += it->template get<1>();
  for (typename std::vector<T>::iterator it = v.begin(), e = v.end(); it != e; ++it) {
  }
  for (const typename T::Id& i : {1, 2}) s += i;
  for (typename T::Id* i : std::vector<int*>()) s += *i;
  if (typename T::Id i = 0) s += i;
  typename T::Id a, *b = &a, arr[2] = {};
  typename T::Id const k = 1;
  typename T::Id& ref = a;
  typename T::Id x(3), y{4};
  s += (typename T::Id)s + (typename T::Id)(s) + sizeof(typename T::Tag) + alignof(typename T::Tag) + T::width * s +
       (T::width)*s + (T::width & s);
  std::function<void(typename T::Id)> fn = [](typename T::Id i) -> typename T::Id { return i; };
  std::function<typename T::Id(int)> fn2;
  std::array<typename T::Id, T::width> z;
  std::pair<typename T::Id*, const typename T::Tag&>* pp;
  auto* n = new typename T::Id[2];
  auto mp = &T::template get<1>;
  void (*cb)(typename T::Id) = nullptr;
  try {
  } catch (typename T::Tag& e) {
  } catch (typename T::Kind) {
  }
  using A = typename std::conditional<(T::width > 2), typename T::Id, typename T::template In<int>::type>::type;
  using B = std::enable_if_t < T::width<4, typename T::Id>;
  typedef typename decltype(t)::Id C;
  switch (s) {
    case T::width:
    case T::One:
      break;
  }
  if constexpr (T::template ok<int>) {
    s++;
  }
  if (T::width < s && s > (2)) s--;
  while (t.template get<1>() < s) s--;
  s += T::width < 3 ? 1 : 0;
  s += r.as<T>().template get<1>();
  throw typename T::Tag();
  W<T> w;
  W<int>* wi;
  s += w.v.template get<1>() + w.template get<1>();
  typename W<T>::Node nd;
  s += nd.template at<1>();
  return s + l(1);
}
template <class T>
void fr(typename T::Id, const typename T::Tag* = nullptr, typename std::enable_if<true, T>::type* = nullptr);
template <class T, typename T::Id V, typename std::enable_if<V == 1, int>::type = 0, class = typename T::Tag>
struct P {
  friend typename T::Tag;
  operator typename T::Id() const;
  mutable typename T::Id m;
  typename T::Id bits : 3;
  static constexpr typename T::Id k = 1;
  virtual typename T::Id vf(typename T::Tag) = 0;
};
template <class T>
struct Bs {
  int n = 0;
  static int sn;
  void go(int) {}
  int size() const;
  enum { K = 2 };
  using Val = int;
  template <int I>
  void tp() {}
  static void st() {}
  T item;
  virtual void hook() {}
};
template <class T>
struct Dv : Bs<T> {
  using typename Bs<T>::Val;
  int m = this->n;
  Dv() : m(this->n + 1) { this->go(this->size()); }
  ~Dv() { this->hook(); }
  Val f() {
    this->n++;
    --this->n;
    if (this->n < 3) this->go(Bs<T>::K);
    int& r = this->n;
    auto l = [&] { return this->n; };
    switch (this->n) { case Bs<T>::K:; }
    this->item.template get<1>();
    return this->n * this->sn;
  }
  bool operator==(const Dv& o) const { return this->n == o.n; }
  struct In {
    int n;
    int f() { return n; }
  };
  void out();
};
template <class U>
void Dv<U>::out() {
  for (int i = 0; i < this->n; ++i) this->go(i);
  this->template tp<1>();
}
