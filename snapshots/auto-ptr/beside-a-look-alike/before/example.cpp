std::auto_ptr<Node> child;
void adopt(std::auto_ptr<Node> node) { child = node; }

namespace mine { template <class T> struct auto_ptr {}; }
mine::auto_ptr<int> own;
