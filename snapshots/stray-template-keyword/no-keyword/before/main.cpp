struct Wire {
  static int put(bool) = delete;
  template <class V> static int put(V) { return 1; }
};

template <class T> int send(int size) { return T::put(size); }

template int send<Wire>(int);
