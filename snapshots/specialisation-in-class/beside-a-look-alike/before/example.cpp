struct Codec {
  template <class T> int width(T) const { return sizeof(T); }
  template <> int width<bool>(bool) const { return 1; }
};

template <> int Codec::width<char>(char) const;
