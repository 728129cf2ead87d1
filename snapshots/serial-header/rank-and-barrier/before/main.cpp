#ifdef HAVE_MPI
#include <mpi.h>
#endif

int main() {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  return rank;
}
