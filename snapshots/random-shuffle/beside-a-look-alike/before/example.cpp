#include <algorithm>
void mix(int* deck) { std::random_shuffle(deck, deck + 52); }

void seeded(int* deck) { std::random_shuffle(deck, deck + 52, below); }
