#include "tile.h"

int main() { return FloatTile().size() - 32; }
