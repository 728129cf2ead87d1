#ifndef TABLE_H
#define TABLE_H

#include <stdio.h>

#include <algorithm>
#include <vector>

#include "key.h"

struct Table {
  std::vector<Key> keys;
  std::optional<std::uint64_t> seed;
  std::unordered_map<int, std::uint64_t> counts;
};

#endif
