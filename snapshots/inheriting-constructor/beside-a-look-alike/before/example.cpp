template <class T> struct Store { Store(int size); };
template <class T> struct Shelf : Store<T> {
  using parent = Store<T>;
  using parent::Store;
};

template <class T> struct Rack : Store<T> {
  using Store<T>::Store;
};
