#include "blur.h"

int main(void) { blur(0); }
