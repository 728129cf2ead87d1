#include "guarded.h"
#include "once.h"

void greet() { std::cout << name << std::endl; }
