#include "blur.h"
#include <stdio.h>
void blur(float* items) { blur_kernel<<<1, 32>>>(items); }
