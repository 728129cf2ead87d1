template <class T> struct Base { Base(int) {} };

template <class T>
struct Node : Base<T> {
  Node(int n) : Base<T>(n) {}
  Node() : Node<T>(0) {}
  Node<T> (*factory)(int);
  Node<T> copy() const { return Node<T>(*this); }
  static Node<T> make() { Node<int>(1); return {}; }
  void destroy() { this->~Node<T>(); }
  // Node<T>(double);
};

template <class T> Node(T*, T*) -> Node<T>;
