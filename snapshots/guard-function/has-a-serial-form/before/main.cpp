#ifdef HAVE_MPI
#include <mpi.h>
#endif

void wait() { MPI_Barrier(MPI_COMM_WORLD); }

int main() {
#ifdef HAVE_MPI
  wait();
#endif
}
