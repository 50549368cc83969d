/* The collectives of <mpi.h> that move data, made of messages by the textbook algorithms. */
#ifndef PMUSIM_MPI_COLLECTIVES_H
#define PMUSIM_MPI_COLLECTIVES_H

#include <pmusim/mpi_transport.h>

#ifdef __cplusplus
extern "C" {
#endif

/* pmusim checks that all ranks make the same call with the same terms. */
PMUSIM_MPI void pmusim_enter(MPI_Comm comm, int root, MPI_Op op, struct pmusim_data data,
                             struct pmusim_place place) {
  pmusim_check(comm, place);
  pmusim_check_data(data, place);
  pmusim_require(root >= 0 && root < comm->group.size, "the communicator has no such root", place);
  const long operation = pmusim_lesser(op, MPI_MAXLOC + 1); /* a user's has another address in each rank */
  struct pmusim_question question = {
      PMUSIM_COLLECTIVE, 0,     root, operation, comm->context, comm->group.size, NULL,
      pmusim_size(data), place, 0,    0};
  pmusim_ask(&question);
}

static __inline__ void pmusim_check_in_place(const void* buffer, int root, MPI_Comm comm,
                                             struct pmusim_place place) {
  pmusim_check(comm, place);
  pmusim_require(buffer != MPI_IN_PLACE || comm->rank == root, "only the root may pass MPI_IN_PLACE", place);
}

PMUSIM_MPI void pmusim_pass(long action, struct pmusim_data data, int peer, MPI_Comm comm,
                            struct pmusim_place place) {
  struct pmusim_message message;
  pmusim_post(&message, action, PMUSIM_WAIT, data, peer, 0, comm, 1, place);
}

/* A barrier, by dissemination. */
PMUSIM_MPI void pmusim_meet_all(MPI_Comm comm, struct pmusim_place place) {
  pmusim_enter(comm, 0, 0, PMUSIM_NO_DATA, place);
  const int ranks = comm->group.size;
  for (int step = 1; step < ranks; step *= 2)
    pmusim_swap(PMUSIM_NO_DATA, (comm->rank + step) % ranks, 0, PMUSIM_NO_DATA,
                (comm->rank + ranks - step) % ranks, 0, comm, 1, NULL, place);
}

/* A broadcast, down a binomial tree. */
PMUSIM_MPI void pmusim_spread(struct pmusim_data data, int root, MPI_Comm comm, struct pmusim_place place) {
  const int ranks = comm->group.size, own = (comm->rank + ranks - root) % ranks;
  int step = own == 0 ? (int)PMUSIM_MOST_RANKS : own & -own;
  if (own != 0) pmusim_pass(PMUSIM_RECEIVE, data, (own - step + root) % ranks, comm, place);
  while (step /= 2)
    if (own + step < ranks) pmusim_pass(PMUSIM_SEND, data, (own + step + root) % ranks, comm, place);
}

/* A buffer with a part for each rank. Without `counts` they are like the first. With `types`, the offsets
 * are in bytes. */
struct pmusim_parts {
  struct pmusim_data first;
  const int *counts, *offsets;
  const MPI_Datatype* types;
};

static __inline__ struct pmusim_parts pmusim_equal_parts(const void* start, long count, MPI_Datatype type) {
  const struct pmusim_parts parts = {pmusim_data_at(start, count, type), NULL, NULL, NULL};
  return parts;
}

static __inline__ struct pmusim_parts pmusim_parts_at(const void* start, const int* counts,
                                                      const int* offsets, MPI_Datatype type) {
  const struct pmusim_parts parts = {pmusim_data_at(start, 0, type), counts, offsets, NULL};
  return parts;
}

static __inline__ struct pmusim_parts pmusim_typed_parts(const void* start, const int* counts,
                                                         const int* offsets, const MPI_Datatype* types) {
  const struct pmusim_parts parts = {pmusim_data_at(start, 0, MPI_BYTE), counts, offsets, types};
  return parts;
}

static __inline__ struct pmusim_data pmusim_part(const struct pmusim_parts* parts, int rank) {
  struct pmusim_data part = parts->first;
  part.start += pmusim_extent(part.type) * (parts->counts ? parts->offsets[rank] : rank * part.count);
  if (parts->counts) part.count = parts->counts[rank];
  if (parts->types) part.type = parts->types[rank];
  return part;
}

/* The root takes the parts in, or deals them out, one after another. */
PMUSIM_MPI int pmusim_deal(int gathers, struct pmusim_parts parts, struct pmusim_data own, int root,
                           MPI_Comm comm, struct pmusim_place place) {
  struct pmusim_message message;
  const int is_in_place = own.start == MPI_IN_PLACE;
  pmusim_check_in_place(own.start, root, comm, place);
  pmusim_enter(comm, root, 0, PMUSIM_NO_DATA, place);
  if (!is_in_place)
    pmusim_post(&message, gathers ? PMUSIM_SEND : PMUSIM_RECEIVE, PMUSIM_POST, own, root, 0, comm, 1, place);
  for (int rank = 0; comm->rank == root && rank < comm->group.size; rank++)
    if (rank != root || !is_in_place)
      pmusim_pass(gathers ? PMUSIM_RECEIVE : PMUSIM_SEND, pmusim_part(&parts, rank), rank, comm, place);
  if (!is_in_place) pmusim_finish(&message, PMUSIM_WAIT, NULL, place);
  return MPI_SUCCESS;
}

/* Passes each rank's part round a ring. */
PMUSIM_MPI void pmusim_circulate(struct pmusim_parts parts, MPI_Comm comm, struct pmusim_place place) {
  const int rank = comm->rank, ranks = comm->group.size;
  for (int part = rank + ranks; part > rank + 1; part--)
    pmusim_swap(pmusim_part(&parts, part % ranks), (rank + 1) % ranks, 0,
                pmusim_part(&parts, (part - 1) % ranks), (rank + ranks - 1) % ranks, 0, comm, 1, NULL, place);
}

/* An allgather. */
PMUSIM_MPI int pmusim_share(struct pmusim_parts parts, struct pmusim_data own, MPI_Comm comm,
                            struct pmusim_place place) {
  pmusim_enter(comm, 0, 0, PMUSIM_NO_DATA, place);
  if (own.start != MPI_IN_PLACE)
    pmusim_swap(own, comm->rank, 0, pmusim_part(&parts, comm->rank), comm->rank, 0, comm, 1, NULL, place);
  return pmusim_circulate(parts, comm, place), MPI_SUCCESS;
}

/* An all-to-all, in pairs. */
PMUSIM_MPI int pmusim_trade(struct pmusim_parts out, struct pmusim_parts in, MPI_Comm comm,
                            struct pmusim_place place) {
  pmusim_enter(comm, 0, 0, PMUSIM_NO_DATA, place);
  if (out.first.start == MPI_IN_PLACE) out = in;
  for (int round = 0; round < comm->group.size; round++) {
    const int peer = (round + comm->group.size - comm->rank) % comm->group.size;
    pmusim_swap(pmusim_part(&out, peer), peer, 0, pmusim_part(&in, peer), peer, 0, comm, 1, NULL, place);
  }
  return MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Barrier(MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_meet_all(comm, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  PMUSIM_HERE;
  const struct pmusim_data data = pmusim_data_at(buffer, count, type);
  pmusim_enter(comm, root, 0, data, place);
  return pmusim_spread(data, root, comm, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Gather(const void* own, int own_count, MPI_Datatype own_type, void* all, int count,
                          MPI_Datatype type, int root, MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_deal(1, pmusim_equal_parts(all, count, type), pmusim_data_at(own, own_count, own_type), root,
                     comm, place);
}

PMUSIM_MPI int MPI_Gatherv(const void* own, int own_count, MPI_Datatype own_type, void* all,
                           const int* counts, const int* offsets, MPI_Datatype type, int root,
                           MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_deal(1, pmusim_parts_at(all, counts, offsets, type), pmusim_data_at(own, own_count, own_type),
                     root, comm, place);
}

PMUSIM_MPI int MPI_Scatter(const void* all, int count, MPI_Datatype type, void* own, int own_count,
                           MPI_Datatype own_type, int root, MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_deal(0, pmusim_equal_parts(all, count, type), pmusim_data_at(own, own_count, own_type), root,
                     comm, place);
}

PMUSIM_MPI int MPI_Scatterv(const void* all, const int* counts, const int* offsets, MPI_Datatype type,
                            void* own, int own_count, MPI_Datatype own_type, int root, MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_deal(0, pmusim_parts_at(all, counts, offsets, type), pmusim_data_at(own, own_count, own_type),
                     root, comm, place);
}

PMUSIM_MPI int MPI_Allgather(const void* own, int own_count, MPI_Datatype own_type, void* all, int count,
                             MPI_Datatype type, MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_share(pmusim_equal_parts(all, count, type), pmusim_data_at(own, own_count, own_type), comm,
                      place);
}

PMUSIM_MPI int MPI_Allgatherv(const void* own, int own_count, MPI_Datatype own_type, void* all,
                              const int* counts, const int* offsets, MPI_Datatype type, MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_share(pmusim_parts_at(all, counts, offsets, type), pmusim_data_at(own, own_count, own_type),
                      comm, place);
}

PMUSIM_MPI int MPI_Alltoall(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                            MPI_Datatype in_type, MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_trade(pmusim_equal_parts(out, out_count, out_type), pmusim_equal_parts(in, in_count, in_type),
                      comm, place);
}

PMUSIM_MPI int MPI_Alltoallv(const void* out, const int* out_counts, const int* out_offsets,
                             MPI_Datatype out_type, void* in, const int* in_counts, const int* in_offsets,
                             MPI_Datatype in_type, MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_trade(pmusim_parts_at(out, out_counts, out_offsets, out_type),
                      pmusim_parts_at(in, in_counts, in_offsets, in_type), comm, place);
}

PMUSIM_MPI int MPI_Alltoallw(const void* out, const int* out_counts, const int* out_offsets,
                             const MPI_Datatype* out_types, void* in, const int* in_counts,
                             const int* in_offsets, const MPI_Datatype* in_types, MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_trade(pmusim_typed_parts(out, out_counts, out_offsets, out_types),
                      pmusim_typed_parts(in, in_counts, in_offsets, in_types), comm, place);
}

#ifdef __cplusplus
}
#endif

#endif
