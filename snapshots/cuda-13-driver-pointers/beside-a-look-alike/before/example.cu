PFN_cuMemAlloc allocate;

PFN_cuMemFree_v3020 release;
