#ifdef HAVE_MPI
#include <mpi.h>
#endif

void start(int* request) { MPI_Start(request); }
