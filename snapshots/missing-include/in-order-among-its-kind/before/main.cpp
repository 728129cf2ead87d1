#include "table.h"

int main() { return std::uint8_t(Table{}.keys.size()); }
