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

template <> auto Derived<long>::mode() { return Mode::On; }
template <class T> concept Scalable = requires(const T::rep& factor, T::rep sum) { factor * sum; };

namespace tls { struct Defaults; }
struct tls::Defaults { static constexpr int tolerance = 5; };
template <class T> struct Reloading : T, tls::Defaults { int delay() { return tolerance; } };
struct Report { void to_chars(); int length; };
template <class T> struct Measured : T, std::string { auto count() { return length(); } };
template <class T> struct Printed : std::vector<T> { void print(T t) { to_chars(t); } };

template <class T> struct Tokens { template <class> struct Token {}; };
template <class T> struct Trailing : Tokens<T> { using Tokens<T>::Token; };
template <template <class> class> struct Erased {};
#define LIBRARY ::
template <class T> using Boxed = LIBRARY Erased<Tokens<T>::template Token>;

#define TEMPLATE(...) template <__VA_ARGS__>
#define REQUIRES(...) requires __VA_ARGS__
#define SIZED_TEMPLATE template <int args>
#define MEMBER(name) name
template <class T> struct Emulated : Base<T> {
  TEMPLATE(class U, int value)
  REQUIRES((value > 0))
  int scaled(U u) { return value * u.@template @get<1>() + @this->@args; }
  SIZED_TEMPLATE int count() { return args; }
  int MEMBER(twice)(int value) { return 2 * value; }
};

namespace comm { template <class T> struct Kind { static int type(); }; template <class T> int send(T); }
template <class T> int comm::send(T) { return Kind<T>::type(); }
template <int N> struct Layout { template <class> struct Mapping {}; };
template <class T> struct View {
  template <int N> using Padded = Layout<N>;
  template <int N> using Own = Layout<N + sizeof(T)>;
  void map() { Padded<1>::Mapping<int>(); @typename @Own<1>::@template @Mapping<int> own; }
};
template <class T> struct Checked : std::vector<T> { auto count() { return this->std::vector<T>::size(); } };
struct Guard { int string; };
template <class T> struct Slot : T { void clear(std::string& text) { using std::string; text.~string(); } };
#define PARAMETERS(name) struct name
template <class T> struct Solver : Base<T> {
  PARAMETERS(Options) { struct Limit { int n; Limit(int value) : n{value} {} }; };
};

#include <algorithm>
#include <memory>
#include <queue>
#include <set>
#include <vector>
namespace standard_bases {
template <class T> struct Session : std::enable_shared_from_this<Session<T>> {
  auto keep() { return @this->@shared_from_this(); }
};
template <class T> struct Heap : ::std::priority_queue<T> {
  T* raw() { return @this->@c.data(); }
  int local(int c) { return c; }
};
template <class T> struct Samples : std::vector<T> {
  bool add(T sample) { @this->@push_back(sample); return @this->@empty(); }
  void first() { @typename std::vector<T>::@iterator it = @this->@begin(); }
  void exchange(T& a, T& b) { using std::swap; swap(a, b); }
  auto other(std::vector<T>& rest) { return size(rest) + (end(rest) - begin(rest)); }
  auto known(std::vector<int>& rest) { return size(rest) + (end(rest) - begin(rest)) + empty(rest) + *data(rest); }
};
template <class T> struct Trimmed : Samples<T> {
  void trim() { @this->@shrink_to_fit(); }
};
template <class T> struct Ranks : std::set<T> {
  auto place(std::vector<T>& all, T key) { return lower_bound(all.begin(), all.end(), key); }
  auto fixed(std::vector<int>& all) { return upper_bound(all.begin(), all.end(), 1); }
  auto drop(std::vector<T>& all, T key) { return erase(all, key); }
  auto own(T key) { return @this->@lower_bound(key); }
};
template <class T> struct Fixed : std::vector<int> {
  auto count() { return size(); }
};
}
