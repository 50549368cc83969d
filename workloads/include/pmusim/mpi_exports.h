/* Compiled as a C source, this stands for libmpi: for code that calls MPI without its header. */
#include <mpi.h>
