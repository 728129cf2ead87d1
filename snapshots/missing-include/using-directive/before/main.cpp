#include <cstdio>

using namespace std;

int main() {
  vector<int> sizes;
  int count = 0, left = 1;
  sort(sizes.begin(), sizes.end());
  return count << left;
}
