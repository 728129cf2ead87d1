#include "sum.h"

int main() { add_up(nullptr); }
