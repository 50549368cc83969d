/* The non-blocking collectives of <mpi.h>. Each posts all its messages as it starts, straight to the ranks
 * that need them. So no rank has anything to pass on later, and one that computes, or waits for something
 * else, holds up no other. All ranks start them in one order, which keeps their messages apart. */
#ifndef PMUSIM_MPI_IMMEDIATE_COLLECTIVES_H
#define PMUSIM_MPI_IMMEDIATE_COLLECTIVES_H

#include <pmusim/mpi_reductions.h>
#include <pmusim/mpi_requests.h>

#ifdef __cplusplus
extern "C" {
#endif

PMUSIM_MPI MPI_Request pmusim_new_collective(MPI_Comm comm, int root, MPI_Op op, struct pmusim_data data,
                                             struct pmusim_place place) {
  pmusim_enter(comm, root, op, data, place);
  const MPI_Request request = pmusim_new_request(2L * comm->group.size, place);
  request->is_collective = 1;
  return request;
}

PMUSIM_MPI void pmusim_post_for(MPI_Request request, long action, struct pmusim_data data, int peer,
                                MPI_Comm comm, struct pmusim_place place) {
  pmusim_post(pmusim_add_message(request), action, PMUSIM_POST, data, peer, 0, comm, 1, place);
}

/* Each rank begins with another, so that they do not all crowd one port. */
static __inline__ int pmusim_rank_after(MPI_Comm comm, int step) {
  return (comm->rank + comm->group.size + step) % comm->group.size;
}

PMUSIM_MPI int pmusim_start_deal(int gathers, struct pmusim_parts parts, struct pmusim_data own, int root,
                                 MPI_Comm comm, MPI_Request* request, struct pmusim_place place) {
  pmusim_check_in_place(own.start, root, comm, place);
  *request = pmusim_new_collective(comm, root, 0, PMUSIM_NO_DATA, place);
  if (own.start != MPI_IN_PLACE)
    pmusim_post_for(*request, gathers ? PMUSIM_SEND : PMUSIM_RECEIVE, own, root, comm, place);
  for (int rank = 0; comm->rank == root && rank < comm->group.size; rank++)
    if (rank != root || own.start != MPI_IN_PLACE)
      pmusim_post_for(*request, gathers ? PMUSIM_RECEIVE : PMUSIM_SEND, pmusim_part(&parts, rank), rank, comm,
                      place);
  return MPI_SUCCESS;
}

PMUSIM_MPI int pmusim_start_share(struct pmusim_parts parts, struct pmusim_data own, MPI_Comm comm,
                                  MPI_Request* request, struct pmusim_place place) {
  *request = pmusim_new_collective(comm, 0, 0, PMUSIM_NO_DATA, place);
  const int is_in_place = own.start == MPI_IN_PLACE;
  if (is_in_place) own = pmusim_part(&parts, comm->rank);
  for (int step = is_in_place; step < comm->group.size; step++) {
    const int from = pmusim_rank_after(comm, -step);
    pmusim_post_for(*request, PMUSIM_RECEIVE, pmusim_part(&parts, from), from, comm, place);
    pmusim_post_for(*request, PMUSIM_SEND, own, pmusim_rank_after(comm, step), comm, place);
  }
  return MPI_SUCCESS;
}

PMUSIM_MPI int pmusim_start_trade(struct pmusim_parts out, struct pmusim_parts in, MPI_Comm comm,
                                  MPI_Request* request, struct pmusim_place place) {
  *request = pmusim_new_collective(comm, 0, 0, PMUSIM_NO_DATA, place);
  if (out.first.start == MPI_IN_PLACE) out = in;
  for (int step = 0; step < comm->group.size; step++) {
    const int from = pmusim_rank_after(comm, -step), to = pmusim_rank_after(comm, step);
    pmusim_post_for(*request, PMUSIM_RECEIVE, pmusim_part(&in, from), from, comm, place);
    pmusim_post_for(*request, PMUSIM_SEND, pmusim_part(&out, to), to, comm, place);
  }
  return MPI_SUCCESS;
}

/* What is left of a reduction once the operands of the first `count` ranks have come. */
struct pmusim_fold {
  struct pmusim_operands operands;
  int count;
  MPI_Op op;
  struct pmusim_data out;
};

PMUSIM_MPI void pmusim_conclude_fold(void* work, struct pmusim_place place) {
  struct pmusim_fold* fold = (struct pmusim_fold*)work;
  for (int rank = 1; rank < fold->count; rank++)
    pmusim_combine(pmusim_operand(fold->operands, rank - 1).start, pmusim_operand(fold->operands, rank),
                   fold->op, place);
  pmusim_copy(fold->out, pmusim_operand(fold->operands, fold->count - 1), place);
  pmusim_release_type(fold->out.type);
  free(fold->operands.memory);
  free(fold);
}

PMUSIM_MPI void pmusim_expect_operands(MPI_Request request, int count, struct pmusim_data out, MPI_Op op,
                                       MPI_Comm comm, struct pmusim_place place) {
  if (count == 0) return;
  const struct pmusim_fold fold = {pmusim_new_operands(out, count, place), count, op, out};
  request->work = memcpy(pmusim_allocate(sizeof fold, place), &fold, sizeof fold);
  request->conclude = pmusim_conclude_fold;
  pmusim_hold_type(out.type);
  for (int rank = 0; rank < count; rank++)
    pmusim_post_for(request, PMUSIM_RECEIVE, pmusim_operand(fold.operands, rank), rank, comm, place);
}

enum pmusim_audience { PMUSIM_ROOT, PMUSIM_ALL, PMUSIM_OWN_AND_LATER, PMUSIM_LATER };

/* So many of the first ranks contribute to what `rank` gets. */
static __inline__ int pmusim_contributors(enum pmusim_audience audience, int rank, int root, MPI_Comm comm) {
  if (audience == PMUSIM_OWN_AND_LATER) return rank + 1;
  if (audience == PMUSIM_LATER) return rank;
  return audience == PMUSIM_ALL || rank == root ? comm->group.size : 0;
}

PMUSIM_MPI int pmusim_start_reduce(enum pmusim_audience audience, const void* in, struct pmusim_data out,
                                   MPI_Op op, int root, MPI_Comm comm, MPI_Request* request,
                                   struct pmusim_place place) {
  *request = pmusim_new_collective(comm, root, op, out, place);
  pmusim_expect_operands(*request, pmusim_contributors(audience, comm->rank, root, comm), out, op, comm,
                         place);
  for (int step = 0; step < comm->group.size; step++) {
    const int to = pmusim_rank_after(comm, step);
    if (comm->rank < pmusim_contributors(audience, to, root, comm))
      pmusim_post_for(*request, PMUSIM_SEND, pmusim_input(in, out), to, comm, place);
  }
  return MPI_SUCCESS;
}

PMUSIM_MPI int pmusim_start_reduce_and_deal(const void* in, void* out, const int* counts, int count,
                                            MPI_Datatype type, MPI_Op op, MPI_Comm comm, MPI_Request* request,
                                            struct pmusim_place place) {
  struct pmusim_shares shares;
  pmusim_lay_out(&shares, counts, count, comm, place);
  const struct pmusim_data all = pmusim_input(in, pmusim_data_at(out, shares.total, type));
  const struct pmusim_parts parts = pmusim_parts_at(all.start, shares.counts, shares.offsets, type);
  *request = pmusim_new_collective(comm, 0, op, all, place);
  pmusim_expect_operands(*request, comm->group.size, pmusim_data_at(out, shares.counts[comm->rank], type), op,
                         comm, place);
  for (int step = 0; step < comm->group.size; step++) {
    const int to = pmusim_rank_after(comm, step);
    pmusim_post_for(*request, PMUSIM_SEND, pmusim_part(&parts, to), to, comm, place);
  }
  return MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Ibarrier(MPI_Comm comm, MPI_Request* request) {
  PMUSIM_HERE;
  return pmusim_start_share(pmusim_equal_parts(NULL, 0, MPI_BYTE), pmusim_data_at(MPI_IN_PLACE, 0, MPI_BYTE),
                            comm, request, place);
}

PMUSIM_MPI int MPI_Ibcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm,
                          MPI_Request* request) {
  PMUSIM_HERE;
  const struct pmusim_data data = pmusim_data_at(buffer, count, type);
  *request = pmusim_new_collective(comm, root, 0, data, place);
  if (comm->rank != root) pmusim_post_for(*request, PMUSIM_RECEIVE, data, root, comm, place);
  for (int step = 1; comm->rank == root && step < comm->group.size; step++)
    pmusim_post_for(*request, PMUSIM_SEND, data, pmusim_rank_after(comm, step), comm, place);
  return MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Igather(const void* own, int own_count, MPI_Datatype own_type, void* all, int count,
                           MPI_Datatype type, int root, MPI_Comm comm, MPI_Request* request) {
  PMUSIM_HERE;
  return pmusim_start_deal(1, pmusim_equal_parts(all, count, type), pmusim_data_at(own, own_count, own_type),
                           root, comm, request, place);
}

PMUSIM_MPI int MPI_Igatherv(const void* own, int own_count, MPI_Datatype own_type, void* all,
                            const int* counts, const int* offsets, MPI_Datatype type, int root, MPI_Comm comm,
                            MPI_Request* request) {
  PMUSIM_HERE;
  return pmusim_start_deal(1, pmusim_parts_at(all, counts, offsets, type),
                           pmusim_data_at(own, own_count, own_type), root, comm, request, place);
}

PMUSIM_MPI int MPI_Iscatter(const void* all, int count, MPI_Datatype type, void* own, int own_count,
                            MPI_Datatype own_type, int root, MPI_Comm comm, MPI_Request* request) {
  PMUSIM_HERE;
  return pmusim_start_deal(0, pmusim_equal_parts(all, count, type), pmusim_data_at(own, own_count, own_type),
                           root, comm, request, place);
}

PMUSIM_MPI int MPI_Iscatterv(const void* all, const int* counts, const int* offsets, MPI_Datatype type,
                             void* own, int own_count, MPI_Datatype own_type, int root, MPI_Comm comm,
                             MPI_Request* request) {
  PMUSIM_HERE;
  return pmusim_start_deal(0, pmusim_parts_at(all, counts, offsets, type),
                           pmusim_data_at(own, own_count, own_type), root, comm, request, place);
}

PMUSIM_MPI int MPI_Iallgather(const void* own, int own_count, MPI_Datatype own_type, void* all, int count,
                              MPI_Datatype type, MPI_Comm comm, MPI_Request* request) {
  PMUSIM_HERE;
  return pmusim_start_share(pmusim_equal_parts(all, count, type), pmusim_data_at(own, own_count, own_type),
                            comm, request, place);
}

PMUSIM_MPI int MPI_Iallgatherv(const void* own, int own_count, MPI_Datatype own_type, void* all,
                               const int* counts, const int* offsets, MPI_Datatype type, MPI_Comm comm,
                               MPI_Request* request) {
  PMUSIM_HERE;
  return pmusim_start_share(pmusim_parts_at(all, counts, offsets, type),
                            pmusim_data_at(own, own_count, own_type), comm, request, place);
}

PMUSIM_MPI int MPI_Ialltoall(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                             MPI_Datatype in_type, MPI_Comm comm, MPI_Request* request) {
  PMUSIM_HERE;
  return pmusim_start_trade(pmusim_equal_parts(out, out_count, out_type),
                            pmusim_equal_parts(in, in_count, in_type), comm, request, place);
}

PMUSIM_MPI int MPI_Ialltoallv(const void* out, const int* out_counts, const int* out_offsets,
                              MPI_Datatype out_type, void* in, const int* in_counts, const int* in_offsets,
                              MPI_Datatype in_type, MPI_Comm comm, MPI_Request* request) {
  PMUSIM_HERE;
  return pmusim_start_trade(pmusim_parts_at(out, out_counts, out_offsets, out_type),
                            pmusim_parts_at(in, in_counts, in_offsets, in_type), comm, request, place);
}

PMUSIM_MPI int MPI_Ialltoallw(const void* out, const int* out_counts, const int* out_offsets,
                              const MPI_Datatype* out_types, void* in, const int* in_counts,
                              const int* in_offsets, const MPI_Datatype* in_types, MPI_Comm comm,
                              MPI_Request* request) {
  PMUSIM_HERE;
  return pmusim_start_trade(pmusim_typed_parts(out, out_counts, out_offsets, out_types),
                            pmusim_typed_parts(in, in_counts, in_offsets, in_types), comm, request, place);
}

PMUSIM_MPI int MPI_Ireduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, int root,
                           MPI_Comm comm, MPI_Request* request) {
  PMUSIM_HERE;
  pmusim_check_in_place(in, root, comm, place);
  return pmusim_start_reduce(PMUSIM_ROOT, in, pmusim_data_at(out, count, type), op, root, comm, request,
                             place);
}

#define PMUSIM_IMMEDIATE_REDUCTION(name, audience)                                                           \
  PMUSIM_MPI int name(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,     \
                      MPI_Request* request) {                                                                \
    PMUSIM_HERE;                                                                                             \
    return pmusim_start_reduce(audience, in, pmusim_data_at(out, count, type), op, 0, comm, request, place); \
  }
PMUSIM_IMMEDIATE_REDUCTION(MPI_Iallreduce, PMUSIM_ALL)
PMUSIM_IMMEDIATE_REDUCTION(MPI_Iscan, PMUSIM_OWN_AND_LATER)
PMUSIM_IMMEDIATE_REDUCTION(MPI_Iexscan, PMUSIM_LATER)

PMUSIM_MPI int MPI_Ireduce_scatter(const void* in, void* out, const int* counts, MPI_Datatype type, MPI_Op op,
                                   MPI_Comm comm, MPI_Request* request) {
  PMUSIM_HERE;
  return pmusim_start_reduce_and_deal(in, out, counts, 0, type, op, comm, request, place);
}

PMUSIM_MPI int MPI_Ireduce_scatter_block(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                                         MPI_Comm comm, MPI_Request* request) {
  PMUSIM_HERE;
  return pmusim_start_reduce_and_deal(in, out, NULL, count, type, op, comm, request, place);
}

#ifdef __cplusplus
}
#endif

#endif
