struct Halve : std::unary_function<int, float> {
  result_type operator()(int x) const;
};

struct Kept : boost::unary_function<int, int> {};
