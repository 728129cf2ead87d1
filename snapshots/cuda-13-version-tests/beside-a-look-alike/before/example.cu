#if __CUDACC_VER_MAJOR__ >= 12 && __CUDACC_VER_MINOR__ >= 5
#define HAS_VERSIONED_ENTRY_POINTS
#endif

#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ >= 5
#endif
