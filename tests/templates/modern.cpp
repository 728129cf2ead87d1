// Valid C++20. Each keyword between two `@` is needed, and no other may be added.
#include <array>
#include <concepts>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

template <class T> concept Any = true;
template <class T, class U> concept Same = std::same_as<T, U>;
template <class T, int N> concept Sized = sizeof(T) == N;
template <class T> struct Box {};
struct Tuple { template <int> int get(); using type = int; static constexpr int width = 4; };

template <class T> concept HasId = requires(T t) {
  { T::id() } -> std::same_as<int>;
  { t.size() } -> Same<int>;
  { t.size() } noexcept -> Sized<T::width>;
  t.@template @get<0>();
};
template <class T> void sized(Sized<T::width> auto);
template <class T, Sized<T::width> U> void sized_too(U);
template <class T> requires (T::value) Box<T> constrained();
template <class T> struct Wrapper { template <class U> explicit(std::is_convertible<U, T>::value) Wrapper(U) {} };

inline auto wrap = []<class U>(U) -> Box<U> { return {}; };
template <class T> auto spread(T t) {
  struct Local { auto box(T) -> Box<T> { return {}; } };
  auto (*pointer)(T) -> Box<T> = nullptr;
  auto first = []<Any U>(U u) { return u.@template @get<1>(); };
  return [&t]<std::size_t... I>(std::index_sequence<I...>) -> std::array<T, sizeof...(I)> { return {t}; };
}

template <Any T> int own_concept(T t) { @typename @T::type x = 0; return t.@template @get<1>() + x; }
template <std::copyable T> int standard_concept(T t) { return t.@template @get<1>(); }
template <Any T> struct Holder {};
template <class T> void hold() { Holder<@typename @T::type> held; }
template <std::size_t N> bool small(Tuple t) { return t.get<N>() < 3; }

#define CALL(object, function) object.template function()
template <class T> int call(T t) { return CALL(t, get<1>); }

namespace io { struct Stream {}; void flush(Stream&); }
template <class... A> void run(A...);
template <class T> struct Base {
  enum class Mode { On };
  struct Traits { using type = int; static constexpr int rank = 2; };
  int args, value;
  void swap(Base&);
  void flush();
  int size(std::size_t) const;
  static void* take(std::size_t);
};
template <class T> struct Derived : Base<T> {
  static constexpr bool addable = requires(T value) { value + value; };
  static_assert(requires(T value) { value; });
  template <class... A> auto bind(A... a) { return [...args = a] { run(args...); }; }
  void exchange(std::string& a, std::string& b, io::Stream stream) { swap(a, b); flush(stream); }
  int count(std::size_t n) { return @this->@size(n); }
  void* operator new(std::size_t n) { return @Base<T>::@take(n); }
  auto mode() { return @Base<T>::@Mode::On; }
  int rank() { typename @Base<T>::@Traits::type n = @Base<T>::@Traits::rank; return n; }
};
template struct Derived<int>;
