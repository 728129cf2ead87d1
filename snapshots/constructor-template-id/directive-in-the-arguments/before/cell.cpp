template <class T> struct Cell {
  Cell<
#ifdef QUALIFIED
      typename
#endif
      T>() {}
};
