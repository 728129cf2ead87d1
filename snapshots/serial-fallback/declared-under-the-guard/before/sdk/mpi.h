#define MPI_COMM_WORLD 0
int MPI_Barrier(int);
int MPI_Comm_rank(int, int*);
int MPI_Start(int*);
