struct Wire {
  static int put(bool) = delete;
  template <class V> static int put(V) { return 1; }
  template <class V> static int width() { return sizeof(V); }
};

#define WIDTH_OF(type) width<type>()
#define put(value) put<bool>(value)

template <class T> int send(bool on) { return T::template WIDTH_OF(int) + T::template put(on); }

template int send<Wire>(bool);
