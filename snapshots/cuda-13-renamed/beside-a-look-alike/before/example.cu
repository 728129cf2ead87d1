void wait() { cudaThreadSynchronize(); }

#if CUDART_VERSION < 4000
void old() { cudaThreadExit(); }
#endif
