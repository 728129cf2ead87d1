#include "tile.h"

__global__ void copy(FloatTile tile) { tile.own() = tile.next().own() + FloatTile::lane(); }
