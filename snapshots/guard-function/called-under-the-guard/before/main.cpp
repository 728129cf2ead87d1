#ifdef HAVE_MPI
#include <mpi.h>
#endif

static void start(int* request) { MPI_Start(request); }

int main() {
#ifdef HAVE_MPI
  start(nullptr);
#endif
}
