template <class T> struct View {
  const int size;
  bool cached;
  View& operator=(const View& other) { size = other.size; return *this; }
  void forget() const { cached = false; }
};

template <class T> struct Cache {
  mutable int hits;
  void touch() const { hits = 1; }
};
