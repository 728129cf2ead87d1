#include "gpu/launch.cc"
int main() { launch(); }
