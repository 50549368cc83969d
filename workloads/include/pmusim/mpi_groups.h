/* The groups of <mpi.h>. */
#ifndef PMUSIM_MPI_GROUPS_H
#define PMUSIM_MPI_GROUPS_H

#include <pmusim/mpi_state.h>

#ifdef __cplusplus
extern "C" {
#endif

static __inline__ void pmusim_check_group(MPI_Group group, struct pmusim_place place) {
  pmusim_require(group != MPI_GROUP_NULL, "the group is null", place);
}

PMUSIM_MPI int pmusim_rank_in(MPI_Group group, int in_world) {
  for (int rank = 0; rank < group->size; rank++)
    if (group->members[rank] == in_world) return rank;
  return MPI_UNDEFINED;
}

PMUSIM_MPI int pmusim_give_group(const struct pmusim_group* group, MPI_Group* result,
                                 struct pmusim_place place) {
  *result = group->size == 0 ? MPI_GROUP_EMPTY
                             : (MPI_Group)memcpy(pmusim_allocate(sizeof *group, place), group, sizeof *group);
  return MPI_SUCCESS;
}

/* Adds to `start` the members of `group` that are in `other`, or those that are not. */
PMUSIM_MPI int pmusim_filter(MPI_Group start, MPI_Group group, int are_in, MPI_Group other, MPI_Group* result,
                             struct pmusim_place place) {
  pmusim_check_group(group, place);
  pmusim_check_group(other, place);
  struct pmusim_group chosen = *start;
  for (int rank = 0; rank < group->size; rank++)
    if ((pmusim_rank_in(other, group->members[rank]) != MPI_UNDEFINED) == are_in)
      chosen.members[chosen.size++] = group->members[rank];
  return pmusim_give_group(&chosen, result, place);
}

PMUSIM_MPI void pmusim_choose(MPI_Group chosen, MPI_Group group, long rank, struct pmusim_place place) {
  pmusim_require(rank >= 0 && rank < group->size, "the group has no such rank", place);
  pmusim_require(pmusim_rank_in(chosen, group->members[rank]) == MPI_UNDEFINED, "a rank is named twice",
                 place);
  chosen->members[chosen->size++] = group->members[rank];
}

/* Keeps, or leaves out, `count` ranks or else `count` ranges of a first, a last and a stride. */
PMUSIM_MPI int pmusim_select(int keeps, MPI_Group group, int count, const int* ranks, int (*ranges)[3],
                             MPI_Group* result, struct pmusim_place place) {
  pmusim_check_group(group, place);
  pmusim_require(count >= 0, "the count is negative", place);
  struct pmusim_group chosen = *MPI_GROUP_EMPTY;
  for (int i = 0; ranks && i < count; i++) pmusim_choose(&chosen, group, ranks[i], place);
  for (int i = 0; ranges && i < count; i++) {
    const long last = ranges[i][1], stride = ranges[i][2];
    pmusim_require(stride != 0, "a range's stride is 0", place);
    for (long rank = ranges[i][0]; stride > 0 ? rank <= last : rank >= last; rank += stride)
      pmusim_choose(&chosen, group, rank, place);
  }
  return keeps ? pmusim_give_group(&chosen, result, place)
               : pmusim_filter(MPI_GROUP_EMPTY, group, 0, &chosen, result, place);
}

PMUSIM_MPI int MPI_Group_incl(MPI_Group group, int count, const int* ranks, MPI_Group* result) {
  PMUSIM_HERE;
  return pmusim_select(1, group, count, ranks, NULL, result, place);
}

PMUSIM_MPI int MPI_Group_excl(MPI_Group group, int count, const int* ranks, MPI_Group* result) {
  PMUSIM_HERE;
  return pmusim_select(0, group, count, ranks, NULL, result, place);
}

PMUSIM_MPI int MPI_Group_range_incl(MPI_Group group, int count, int ranges[][3], MPI_Group* result) {
  PMUSIM_HERE;
  return pmusim_select(1, group, count, NULL, ranges, result, place);
}

PMUSIM_MPI int MPI_Group_range_excl(MPI_Group group, int count, int ranges[][3], MPI_Group* result) {
  PMUSIM_HERE;
  return pmusim_select(0, group, count, NULL, ranges, result, place);
}

PMUSIM_MPI int MPI_Group_union(MPI_Group first, MPI_Group second, MPI_Group* result) {
  PMUSIM_HERE;
  return pmusim_filter(first, second, 0, first, result, place);
}

PMUSIM_MPI int MPI_Group_intersection(MPI_Group first, MPI_Group second, MPI_Group* result) {
  PMUSIM_HERE;
  return pmusim_filter(MPI_GROUP_EMPTY, first, 1, second, result, place);
}

PMUSIM_MPI int MPI_Group_difference(MPI_Group first, MPI_Group second, MPI_Group* result) {
  PMUSIM_HERE;
  return pmusim_filter(MPI_GROUP_EMPTY, first, 0, second, result, place);
}

PMUSIM_MPI int MPI_Group_size(MPI_Group group, int* size) {
  PMUSIM_HERE;
  return pmusim_check_group(group, place), *size = group->size, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Group_rank(MPI_Group group, int* rank) {
  PMUSIM_HERE;
  return pmusim_check_group(group, place), *rank = pmusim_rank_in(group, pmusim_world.rank), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Group_translate_ranks(MPI_Group from, int count, const int* ranks, MPI_Group to,
                                         int* translated) {
  PMUSIM_HERE;
  pmusim_check_group(from, place);
  pmusim_check_group(to, place);
  for (int i = 0; i < count; i++) {
    const int rank = ranks[i];
    pmusim_require(rank == MPI_PROC_NULL || (rank >= 0 && rank < from->size), "the group has no such rank",
                   place);
    translated[i] = rank == MPI_PROC_NULL ? rank : pmusim_rank_in(to, from->members[rank]);
  }
  return MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Group_compare(MPI_Group first, MPI_Group second, int* result) {
  PMUSIM_HERE;
  pmusim_check_group(first, place);
  pmusim_check_group(second, place);
  *result = first->size == second->size ? MPI_IDENT : MPI_UNEQUAL;
  for (int rank = 0; rank < first->size && *result != MPI_UNEQUAL; rank++) {
    const int other = pmusim_rank_in(second, first->members[rank]);
    if (other != rank) *result = other == MPI_UNDEFINED ? MPI_UNEQUAL : MPI_SIMILAR;
  }
  return MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Group_free(MPI_Group* group) {
  PMUSIM_HERE;
  pmusim_check_group(*group, place);
  if (*group != MPI_GROUP_EMPTY) free(*group);
  return *group = MPI_GROUP_NULL, MPI_SUCCESS;
}

#ifdef __cplusplus
}
#endif

#endif
