#include <tr1/memory>
std::tr1::shared_ptr<Node> root;

namespace mine { namespace tr1 { struct array; } }
mine::tr1::array* own;
