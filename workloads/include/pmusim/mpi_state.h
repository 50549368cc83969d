/* What all parts of <mpi.h> share: the rank's state, and the checks of arguments. */
#ifndef PMUSIM_MPI_STATE_H
#define PMUSIM_MPI_STATE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Several files may include <mpi.h>, and the linker keeps one copy of each function. C++ compiles only those
 * that a file uses. */
#ifndef __cplusplus
#define PMUSIM_MPI __attribute__((weak, noinline))
#elif defined __clang__
#define PMUSIM_MPI inline __attribute__((noinline))
#else
#define PMUSIM_MPI inline __attribute__((noipa))
#endif

/* One for a program and all its shared libraries, even under -fvisibility=hidden. */
#define PMUSIM_MPI_STATE __attribute__((weak, visibility("default")))
PMUSIM_MPI_STATE struct pmusim_communicator pmusim_world, pmusim_self;
PMUSIM_MPI_STATE struct pmusim_group pmusim_empty_group;
PMUSIM_MPI_STATE long pmusim_node, pmusim_last_context, pmusim_finalized;

/* The program's call, for pmusim's messages. */
struct pmusim_place {
  const char* name;
  const void* return_address;
};
#define PMUSIM_HERE struct pmusim_place place = {__func__, __builtin_return_address(0)}

static __inline__ void pmusim_require(int condition, const char* complaint, struct pmusim_place place) {
  if (condition) return;
  fprintf(stderr, "%s: %s\n", place.name, complaint);
  abort();
}

static __inline__ void pmusim_check(MPI_Comm comm, struct pmusim_place place) {
  pmusim_require(comm && comm->group.size, comm ? "MPI_Init has not been called" : "the communicator is null",
                 place);
  pmusim_require(!pmusim_finalized, "MPI_Finalize has been called", place);
}

static __inline__ void* pmusim_allocate(long size, struct pmusim_place place) {
  void* memory = malloc((size_t)size + 1);
  pmusim_require(memory != NULL, "there is no memory left", place);
  return memory;
}

static __inline__ long pmusim_lesser(long a, long b) { return a < b ? a : b; }
static __inline__ long pmusim_greater(long a, long b) { return a > b ? a : b; }

#ifdef __cplusplus
}
#endif

#endif
