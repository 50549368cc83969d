/* The calls of <mpi.h> that make and describe communicators. */
#ifndef PMUSIM_MPI_COMMUNICATORS_H
#define PMUSIM_MPI_COMMUNICATORS_H

#include <pmusim/mpi_collectives.h>
#include <pmusim/mpi_groups.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The new context is newer than any that a member has, and differs by colour in its first member. */
PMUSIM_MPI int pmusim_regroup(MPI_Comm comm, long colour, int key, MPI_Comm* result,
                              struct pmusim_place place) {
  struct {
    long colour, key, context;
  } own = {colour, key, pmusim_last_context}, all[PMUSIM_MOST_RANKS];
  all[comm->rank] = own;
  pmusim_circulate(pmusim_equal_parts(all, sizeof own, MPI_BYTE), comm, place);
  MPI_Comm part = *result = colour == MPI_UNDEFINED
                                ? MPI_COMM_NULL
                                : (MPI_Comm)memset(pmusim_allocate(sizeof *comm, place), 0, sizeof *comm);
  for (int rank = 0; rank < comm->group.size; rank++) {
    if (all[rank].context >= pmusim_last_context) pmusim_last_context = all[rank].context + 1;
    if (!part || all[rank].colour != colour) continue;
    int before = 0;
    for (int other = 0; other < comm->group.size; other++)
      before += all[other].colour == colour &&
                (all[other].key < all[rank].key || (all[other].key == all[rank].key && other < rank));
    part->group.members[before] = comm->group.members[rank];
    part->group.size++;
    if (rank == comm->rank) part->rank = before;
  }
  if (!part) return MPI_SUCCESS;
  part->context = 2 * (PMUSIM_MOST_RANKS * pmusim_last_context + part->group.members[0]);
  return part->error_handler = comm->error_handler, MPI_SUCCESS;
}

static __inline__ int pmusim_split(MPI_Comm comm, long colour, int key, MPI_Comm* result,
                                   struct pmusim_place place) {
  pmusim_enter(comm, 0, 0, PMUSIM_NO_DATA, place);
  return pmusim_regroup(comm, colour, key, result, place);
}

PMUSIM_MPI void pmusim_check_subgroup(MPI_Comm comm, MPI_Group group, struct pmusim_place place) {
  pmusim_check(comm, place);
  pmusim_check_group(group, place);
  for (int rank = 0; rank < group->size; rank++)
    pmusim_require(pmusim_rank_in(&comm->group, group->members[rank]) != MPI_UNDEFINED,
                   "the group has a rank that the communicator lacks", place);
}

PMUSIM_MPI int MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm* result) {
  PMUSIM_HERE;
  pmusim_require(colour >= 0 || colour == MPI_UNDEFINED, "the colour is negative", place);
  return pmusim_split(comm, colour, key, result, place);
}

PMUSIM_MPI int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info hints, MPI_Comm* result) {
  PMUSIM_HERE;
  (void)hints;
  pmusim_require(type == MPI_COMM_TYPE_SHARED || type == MPI_UNDEFINED, "there is no such type of split",
                 place);
  return pmusim_split(comm, type == MPI_UNDEFINED ? MPI_UNDEFINED : pmusim_node, key, result, place);
}

PMUSIM_MPI int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* result) {
  PMUSIM_HERE;
  pmusim_split(comm, 0, 0, result, place);
  (*result)->has_grid = comm->has_grid;
  return (*result)->grid = comm->grid, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* result) {
  PMUSIM_HERE;
  pmusim_check_subgroup(comm, group, place);
  const int rank = pmusim_rank_in(group, pmusim_world.rank);
  return pmusim_split(comm, rank == MPI_UNDEFINED ? MPI_UNDEFINED : group->members[0], rank, result, place);
}

/* Only the members call this, so it is not one of the parent's collectives, though it borrows their context.
 */
PMUSIM_MPI int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* result) {
  PMUSIM_HERE;
  pmusim_check_subgroup(comm, group, place);
  pmusim_require(tag >= 0, "the tag is negative", place);
  struct pmusim_communicator members = *comm;
  members.group = *group;
  members.rank = pmusim_rank_in(group, pmusim_world.rank);
  if (members.rank == MPI_UNDEFINED) return *result = MPI_COMM_NULL, MPI_SUCCESS;
  return pmusim_regroup(&members, 0, 0, result, place);
}

PMUSIM_MPI int MPI_Comm_free(MPI_Comm* comm) {
  PMUSIM_HERE;
  pmusim_check(*comm, place);
  pmusim_require(*comm != MPI_COMM_WORLD && *comm != MPI_COMM_SELF, "the communicator is a predefined one",
                 place);
  return free(*comm), *comm = MPI_COMM_NULL, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Comm_rank(MPI_Comm comm, int* rank) {
  PMUSIM_HERE;
  return pmusim_check(comm, place), *rank = comm->rank, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Comm_size(MPI_Comm comm, int* size) {
  PMUSIM_HERE;
  return pmusim_check(comm, place), *size = comm->group.size, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Comm_group(MPI_Comm comm, MPI_Group* group) {
  PMUSIM_HERE;
  return pmusim_check(comm, place), pmusim_give_group(&comm->group, group, place);
}

PMUSIM_MPI int MPI_Comm_compare(MPI_Comm first, MPI_Comm second, int* result) {
  PMUSIM_HERE;
  pmusim_check(first, place);
  pmusim_check(second, place);
  MPI_Group_compare(&first->group, &second->group, result);
  if (*result == MPI_IDENT && first != second) *result = MPI_CONGRUENT;
  return MPI_SUCCESS;
}

/* There are no intercommunicators. */
PMUSIM_MPI int MPI_Comm_test_inter(MPI_Comm comm, int* flag) {
  PMUSIM_HERE;
  return pmusim_check(comm, place), *flag = 0, MPI_SUCCESS;
}

#ifdef __cplusplus
}
#endif

#endif
