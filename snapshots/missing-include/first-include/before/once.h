#pragma once

namespace lib {
using Ids = std::vector<int>;
}
