/* MPI for programs that run under `pmusim run --ranks N`. docs/ranks.md lists the calls. Every error is
 * fatal. */
#ifndef PMUSIM_MPI_H
#define PMUSIM_MPI_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MPI_VERSION 3
#define MPI_SUBVERSION 1
#define MPI_SUCCESS 0
#define MPI_ANY_SOURCE (-1)
#define MPI_ANY_TAG (-1)
#define MPI_PROC_NULL (-2)
#define MPI_UNDEFINED (-32766)
#define MPI_MAX_PROCESSOR_NAME 128
#define MPI_MAX_ERROR_STRING 256
#define MPI_MAX_LIBRARY_VERSION_STRING 256
#define MPI_IN_PLACE ((void*)-1)
#define MPI_BOTTOM ((void*)0)
enum { MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE };
enum { MPI_IDENT, MPI_CONGRUENT, MPI_SIMILAR, MPI_UNEQUAL };
enum { MPI_ORDER_C = 1, MPI_ORDER_FORTRAN };
enum { MPI_GRAPH = 1, MPI_CART, MPI_DIST_GRAPH };
enum { MPI_TAG_UB = 1, MPI_HOST, MPI_IO, MPI_WTIME_IS_GLOBAL };
#define MPI_COMM_TYPE_SHARED 1
enum {
  MPI_ERR_BUFFER = 1,
  MPI_ERR_COUNT,
  MPI_ERR_TYPE,
  MPI_ERR_TAG,
  MPI_ERR_COMM,
  MPI_ERR_RANK,
  MPI_ERR_ROOT,
  MPI_ERR_GROUP,
  MPI_ERR_OP,
  MPI_ERR_TOPOLOGY,
  MPI_ERR_DIMS,
  MPI_ERR_ARG,
  MPI_ERR_UNKNOWN,
  MPI_ERR_TRUNCATE,
  MPI_ERR_OTHER,
  MPI_ERR_INTERN,
  MPI_ERR_IN_STATUS,
  MPI_ERR_PENDING,
  MPI_ERR_REQUEST,
  MPI_ERR_NO_MEM,
  MPI_ERR_LASTCODE = MPI_ERR_NO_MEM
};

/* A predefined type holds its size, a number that tells it from types of the same layout, and in the lowest
 * bits what a reduction takes it for. A pair has the size of its value. A derived type is the address of its
 * layout, so those bits are 0. */
typedef long MPI_Datatype;
enum {
  PMUSIM_DERIVED,
  PMUSIM_SIGNED,
  PMUSIM_UNSIGNED,
  PMUSIM_REAL,
  PMUSIM_COMPLEX,
  PMUSIM_INT_PAIR,
  PMUSIM_REAL_PAIR
};
#define PMUSIM_TYPE(size, number, kind) ((MPI_Datatype)(size) << 7 | (number) << 3 | (kind))
#define PMUSIM_SIZE_OF(type) ((type) >> 7)
#define PMUSIM_KIND_OF(type) ((type) & 7)
#define MPI_DATATYPE_NULL PMUSIM_TYPE(0, 0, PMUSIM_DERIVED)
#define MPI_UNSIGNED_CHAR PMUSIM_TYPE(1, 0, PMUSIM_UNSIGNED)
#define MPI_CHAR PMUSIM_TYPE(1, 1, PMUSIM_UNSIGNED)
#define MPI_BYTE PMUSIM_TYPE(1, 2, PMUSIM_UNSIGNED)
#define MPI_UINT8_T PMUSIM_TYPE(1, 3, PMUSIM_UNSIGNED)
#define MPI_C_BOOL PMUSIM_TYPE(1, 4, PMUSIM_UNSIGNED)
#define MPI_CXX_BOOL PMUSIM_TYPE(1, 5, PMUSIM_UNSIGNED)
#define MPI_SIGNED_CHAR PMUSIM_TYPE(1, 0, PMUSIM_SIGNED)
#define MPI_INT8_T PMUSIM_TYPE(1, 1, PMUSIM_SIGNED)
#define MPI_SHORT PMUSIM_TYPE(2, 0, PMUSIM_SIGNED)
#define MPI_INT16_T PMUSIM_TYPE(2, 1, PMUSIM_SIGNED)
#define MPI_UNSIGNED_SHORT PMUSIM_TYPE(2, 0, PMUSIM_UNSIGNED)
#define MPI_UINT16_T PMUSIM_TYPE(2, 1, PMUSIM_UNSIGNED)
#define MPI_INT PMUSIM_TYPE(4, 0, PMUSIM_SIGNED)
#define MPI_INT32_T PMUSIM_TYPE(4, 1, PMUSIM_SIGNED)
#define MPI_WCHAR PMUSIM_TYPE(4, 2, PMUSIM_SIGNED)
#define MPI_UNSIGNED PMUSIM_TYPE(4, 0, PMUSIM_UNSIGNED)
#define MPI_UINT32_T PMUSIM_TYPE(4, 1, PMUSIM_UNSIGNED)
#define MPI_LONG PMUSIM_TYPE(8, 0, PMUSIM_SIGNED)
#define MPI_LONG_LONG PMUSIM_TYPE(8, 1, PMUSIM_SIGNED)
#define MPI_INT64_T PMUSIM_TYPE(8, 2, PMUSIM_SIGNED)
#define MPI_AINT PMUSIM_TYPE(8, 3, PMUSIM_SIGNED)
#define MPI_OFFSET PMUSIM_TYPE(8, 4, PMUSIM_SIGNED)
#define MPI_COUNT PMUSIM_TYPE(8, 5, PMUSIM_SIGNED)
#define MPI_UNSIGNED_LONG PMUSIM_TYPE(8, 0, PMUSIM_UNSIGNED)
#define MPI_UNSIGNED_LONG_LONG PMUSIM_TYPE(8, 1, PMUSIM_UNSIGNED)
#define MPI_UINT64_T PMUSIM_TYPE(8, 2, PMUSIM_UNSIGNED)
#define MPI_FLOAT PMUSIM_TYPE(4, 0, PMUSIM_REAL)
#define MPI_DOUBLE PMUSIM_TYPE(8, 0, PMUSIM_REAL)
#define MPI_LONG_DOUBLE PMUSIM_TYPE(16, 0, PMUSIM_REAL)
#define MPI_PACKED PMUSIM_TYPE(1, 6, PMUSIM_UNSIGNED)
#define MPI_C_FLOAT_COMPLEX PMUSIM_TYPE(8, 0, PMUSIM_COMPLEX)
#define MPI_CXX_FLOAT_COMPLEX PMUSIM_TYPE(8, 1, PMUSIM_COMPLEX)
#define MPI_COMPLEX PMUSIM_TYPE(8, 2, PMUSIM_COMPLEX)
#define MPI_C_DOUBLE_COMPLEX PMUSIM_TYPE(16, 0, PMUSIM_COMPLEX)
#define MPI_CXX_DOUBLE_COMPLEX PMUSIM_TYPE(16, 1, PMUSIM_COMPLEX)
#define MPI_DOUBLE_COMPLEX PMUSIM_TYPE(16, 2, PMUSIM_COMPLEX)
#define MPI_C_LONG_DOUBLE_COMPLEX PMUSIM_TYPE(32, 0, PMUSIM_COMPLEX)
#define MPI_CXX_LONG_DOUBLE_COMPLEX PMUSIM_TYPE(32, 1, PMUSIM_COMPLEX)
#define MPI_SHORT_INT PMUSIM_TYPE(2, 0, PMUSIM_INT_PAIR)
#define MPI_2INT PMUSIM_TYPE(4, 0, PMUSIM_INT_PAIR)
#define MPI_LONG_INT PMUSIM_TYPE(8, 0, PMUSIM_INT_PAIR)
#define MPI_FLOAT_INT PMUSIM_TYPE(4, 0, PMUSIM_REAL_PAIR)
#define MPI_DOUBLE_INT PMUSIM_TYPE(8, 0, PMUSIM_REAL_PAIR)
#define MPI_LONG_DOUBLE_INT PMUSIM_TYPE(16, 0, PMUSIM_REAL_PAIR)
#define MPI_LONG_LONG_INT MPI_LONG_LONG
#define MPI_C_COMPLEX MPI_C_FLOAT_COMPLEX
typedef long MPI_Aint;
typedef long long MPI_Offset, MPI_Count;

/* A user's operation is twice its function's address, and one more if it commutes. */
typedef long MPI_Op;
typedef void MPI_User_function(void* in, void* in_and_out, int* count, MPI_Datatype* type);
enum {
  MPI_OP_NULL,
  MPI_SUM,
  MPI_PROD,
  MPI_MIN,
  MPI_MAX,
  MPI_LAND,
  MPI_LOR,
  MPI_LXOR,
  MPI_BAND,
  MPI_BOR,
  MPI_BXOR,
  MPI_MINLOC,
  MPI_MAXLOC
};

typedef struct {
  int MPI_SOURCE, MPI_TAG, MPI_ERROR;
  long pmusim_size;
} MPI_Status;
#define MPI_STATUS_IGNORE ((MPI_Status*)0)
#define MPI_STATUSES_IGNORE MPI_STATUS_IGNORE

typedef struct pmusim_request* MPI_Request;
#define MPI_REQUEST_NULL ((MPI_Request)0)

typedef int MPI_Info;
#define MPI_INFO_NULL 0

typedef int MPI_Errhandler;
enum { MPI_ERRHANDLER_NULL = -1, MPI_ERRORS_ARE_FATAL, MPI_ERRORS_RETURN };

enum { PMUSIM_MOST_RANKS = 64, PMUSIM_MOST_DIMENSIONS = 16 };

typedef struct pmusim_group {
  int size;
  unsigned char members[PMUSIM_MOST_RANKS]; /* their ranks in the world */
}* MPI_Group;
#define MPI_GROUP_EMPTY (&pmusim_empty_group)
#define MPI_GROUP_NULL ((MPI_Group)0)

struct pmusim_grid {
  int dimensions;
  unsigned char extents[PMUSIM_MOST_DIMENSIONS], is_periodic[PMUSIM_MOST_DIMENSIONS];
};

typedef struct pmusim_communicator {
  long context; /* its collectives use the next */
  int rank;
  struct pmusim_group group;
  MPI_Errhandler error_handler;
  int has_grid;
  struct pmusim_grid grid;
}* MPI_Comm;
#define MPI_COMM_WORLD (&pmusim_world)
#define MPI_COMM_SELF (&pmusim_self)
#define MPI_COMM_NULL ((MPI_Comm)0)

#ifdef __cplusplus
}
#endif

#include <pmusim/mpi_environment.h>
#include <pmusim/mpi_immediate_collectives.h>
#include <pmusim/mpi_messages.h>
#include <pmusim/mpi_pack.h>
#include <pmusim/mpi_topology.h>
#include <pmusim/mpi_types.h>

/* The compiler names each of these where it is called. */
#define PMUSIM_LACKS(name) \
  int name(PMUSIM_ANY_ARGUMENTS) __attribute__((unavailable("pmusim's MPI lacks this call")))
#ifdef __cplusplus
#define PMUSIM_ANY_ARGUMENTS ...
#else
#define PMUSIM_ANY_ARGUMENTS
#endif
PMUSIM_LACKS(MPI_Bsend);
PMUSIM_LACKS(MPI_Cancel);
PMUSIM_LACKS(MPI_Comm_create_keyval);
PMUSIM_LACKS(MPI_Comm_spawn);
PMUSIM_LACKS(MPI_Dist_graph_create_adjacent);
PMUSIM_LACKS(MPI_File_open);
PMUSIM_LACKS(MPI_Graph_create);
PMUSIM_LACKS(MPI_Info_create);
PMUSIM_LACKS(MPI_Intercomm_create);
PMUSIM_LACKS(MPI_Mprobe);
PMUSIM_LACKS(MPI_Neighbor_alltoall);
PMUSIM_LACKS(MPI_Type_create_darray);
PMUSIM_LACKS(MPI_Win_allocate);
PMUSIM_LACKS(MPI_Win_create);

#endif
