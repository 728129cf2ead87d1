typedef std::allocator<char>::reference reference;
void put(std::allocator<int> pool, int* slot) { pool.construct(slot, 7); }

struct Arena { typedef int* pointer; };
Arena::pointer slot;
