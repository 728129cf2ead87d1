#ifdef HAVE_MPI
#include <mpi.h>
void wait();
#endif

void wait() { MPI_Barrier(MPI_COMM_WORLD); }
