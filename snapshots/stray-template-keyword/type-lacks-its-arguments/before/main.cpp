struct Family {
  template <class V> struct Member { V value; };
};

// This is wrong with the keyword and without it, and only its author knows the arguments.
template <class F> struct Household {
  using Held = typename F::template Member;
};
