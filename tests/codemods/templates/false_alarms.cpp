// Valid code that looks as if it lacked a keyword. Each kind was met in a published library.
#include <cstring>
#include <type_traits>

#define CONSTANT(type, assignment) static const type assignment
#define DECLARE_BUFFER(type, name) type name[4]; type* name##_end = name + 4
#define FOR_EACH(item, range) for (int item : range)
#define PROTECTED protected
#define FORMAL_ARGUMENTS int& count, int& row
#define C_STRING text()
#define COMMA ,

template <class T> struct Base { int row = 0, count = 0; int item() const; void memset(); const char* text() const; };
struct Other { using is_empty = int; using value = int; int lane; int bits; };
template <bool Holds, class A, class B> struct Choose { using type = A; };
template <class T> struct Length { CONSTANT(int, value = 2); CONSTANT(bool, is_empty = false); };

template <class T> struct Derived : Base<T> {
  int locals(int (&rows)[2], const Base<T>& other) {
    for (const int& row : rows) rows[0] = row;
    FOR_EACH(item, rows) { rows[1] = item; }
    DECLARE_BUFFER(int, count);
    union { int lane; unsigned bits; };
    lane = count[0];
    int& row(rows[0]);
    int (*callback)(int const& item) = nullptr;
    memset(rows, 0, sizeof rows);
    return row + bits + *other.C_STRING + (callback == nullptr);
  }
  void formal(FORMAL_ARGUMENTS);
#ifdef DOXYGEN
  T::Documented documented(count);
#endif
 PROTECTED:
  Derived(int row) : Base<T>{row} {}
};

template <class T> Derived(T) -> Derived<T>;

template <class... Ts> constexpr bool all_empty = (Length<Ts>::is_empty && ...);
template <class T> struct Both { CONSTANT(bool, value = (T::is_empty && T::is_empty)); };
template <int... Ns, class T> int take(T);
template <class T, int... Ns> int forward(T t) { return take<Ns..., T::value>(t); }
template <int N, class T> struct Fits { typedef typename Choose<N<Length<T>::value, T, int>::type type; };
template <class T> struct Pair : Choose<std::is_class<T>::value COMMA T COMMA T> {};

template <class T> struct Split
#ifdef OLD_COMPILER
{ using type = T;
#else
    : Choose<true, T, T>::type {
#endif
};

template <class T> constexpr bool is_plain =
#ifdef OLD_COMPILER
    std::is_pod<T>::value
#else
    std::is_trivial<T>::value
#endif
    ;

template <class T> struct Outer { class Writer; };
template <class T> struct Second { class Writer; };
template <class T> class Second<T>::Writer : T { public: Writer(); };
template <class T> class Outer<T>::Writer : T { int count; public: Writer(); };
template <class T> Outer<T>::Writer::Writer() { count = 0; }

struct Ordered { struct compare {}; };
template <class Traits> bool same(const char* a, const char* b) { return Traits::compare(a, b, 1) == 0; }

#define DEFAULTED(parameter) parameter = void
#define JOIN(left, right) left##right
#define POINTER_GRAPH Graph<T*>
struct Numbered { int N1, edges; };
template <class DEFAULTED(N1)> struct Sum : Choose<true, N1, N1>::type { static_assert(sizeof(N1) > 0, ""); };
template <class T> struct Graph : T {};
template <class T> struct Graph<T*> : T { int edges; void clear(); };
template <class T> void POINTER_GRAPH::clear() { edges = 0; }
template <class T> struct Made { typedef Choose<true, typename JOIN(Cho, ose)<true, T, T>::type, int> type; };

#include <cstddef>
struct Packet { int header, length; };
template <class T> struct Sized { using Unit = T; int length, stride, done; void grow(); };
template <class T> struct Listed : Sized<T> {
  using Sized<T>::length, Sized<T>::stride, Sized<T>::grow, typename Sized<T>::Unit;
  Unit area() { grow(); return length * stride; }
};
template <class T> struct Designated : Sized<T> {
  int offset() { return offsetof(Packet, length) + __builtin_offsetof(Packet, length); }
  void fence(int n) { asm volatile("" : [length] "+r"(n) : [stride] "r"(n)); }
  int parenthesised() { int (length) = 1; const long (stride) = 2; return length + stride; }
};
