#include "scale.h"

int main() { return scale_factor() - 2; }
