#include "fill.h"
int main() { fill(static_cast<int*>(nullptr)); }
