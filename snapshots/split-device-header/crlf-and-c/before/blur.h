#ifndef BLUR_H
#define BLUR_H

#ifdef __cplusplus
extern "C" {
#endif

void blur(float* items);

/* One thread
   for each item. */
__global__ void blur_kernel(float* items) {
  items[threadIdx.x] /= 2;
}

#ifdef __cplusplus
}
#endif

#endif
