/* The collectives of <mpi.h> that reduce. */
#ifndef PMUSIM_MPI_REDUCTIONS_H
#define PMUSIM_MPI_REDUCTIONS_H

#include <pmusim/mpi_collectives.h>
#include <pmusim/mpi_operations.h>

#ifdef __cplusplus
extern "C" {
#endif

static __inline__ struct pmusim_data pmusim_input(const void* in, struct pmusim_data out) {
  return pmusim_data_at(in == MPI_IN_PLACE ? out.start : in, out.count, out.type);
}

/* Up a binomial tree. That of an operation which does not commute ends at rank 0, to keep the ranks' order.
 */
PMUSIM_MPI void pmusim_reduce(const void* in, struct pmusim_data out, MPI_Op op, int root, MPI_Comm comm,
                              struct pmusim_place place) {
  pmusim_enter(comm, root, op, out, place);
  const int ranks = comm->group.size, top = pmusim_commutes(op) ? root : 0,
            own = (comm->rank + ranks - top) % ranks;
  const struct pmusim_operands operands = pmusim_new_operands(out, 2, place);
  struct pmusim_data sums = pmusim_operand(operands, 0), more = pmusim_operand(operands, 1);
  pmusim_copy(sums, pmusim_input(in, out), place);
  for (int step = 1; (own & step) == 0 && own + step < ranks; step *= 2) {
    char* const earlier = sums.start;
    pmusim_pass(PMUSIM_RECEIVE, more, (own + step + top) % ranks, comm, place);
    pmusim_combine(earlier, more, op, place);
    sums.start = more.start;
    more.start = earlier;
  }
  if (own != 0)
    pmusim_pass(PMUSIM_SEND, sums, ((own & (own - 1)) + top) % ranks, comm, place);
  else if (top == root)
    pmusim_copy(out, sums, place);
  else
    pmusim_pass(PMUSIM_SEND, sums, root, comm, place);
  if (top != root && comm->rank == root) pmusim_pass(PMUSIM_RECEIVE, out, top, comm, place);
  free(operands.memory);
}

/* Parts that follow each other. */
struct pmusim_shares {
  int counts[PMUSIM_MOST_RANKS], offsets[PMUSIM_MOST_RANKS], total;
};

/* Without `counts`, each has `count`. */
PMUSIM_MPI void pmusim_lay_out(struct pmusim_shares* shares, const int* counts, int count, MPI_Comm comm,
                               struct pmusim_place place) {
  pmusim_check(comm, place);
  shares->total = 0;
  for (int rank = 0; rank < comm->group.size; rank++) {
    shares->offsets[rank] = shares->total;
    shares->counts[rank] = counts ? counts[rank] : count;
    pmusim_require(shares->counts[rank] >= 0, "the count is negative", place);
    pmusim_require(!__builtin_add_overflow(shares->total, shares->counts[rank], &shares->total),
                   "the sum of the counts is too large", place);
  }
}

/* Rank 0 gets all the sums, and deals them out. */
PMUSIM_MPI int pmusim_reduce_and_deal(const void* in, void* out, const int* counts, int count,
                                      MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                                      struct pmusim_place place) {
  struct pmusim_shares shares;
  pmusim_lay_out(&shares, counts, count, comm, place);
  const struct pmusim_data all = pmusim_input(in, pmusim_data_at(out, shares.total, type));
  const struct pmusim_operands sums = pmusim_new_operands(all, comm->rank == 0, place);
  pmusim_reduce(all.start, sums.first, op, 0, comm, place);
  pmusim_deal(0, pmusim_parts_at(sums.first.start, shares.counts, shares.offsets, type),
              pmusim_data_at(out, shares.counts[comm->rank], type), 0, comm, place);
  return free(sums.memory), MPI_SUCCESS;
}

/* The partial result passes from each rank to the next. */
PMUSIM_MPI int pmusim_scan(int is_inclusive, const void* in, struct pmusim_data out, MPI_Op op, MPI_Comm comm,
                           struct pmusim_place place) {
  pmusim_enter(comm, 0, op, out, place);
  const struct pmusim_operands spare = pmusim_new_operands(out, 1, place);
  const struct pmusim_data before = is_inclusive ? spare.first : out,
                           with_own = is_inclusive ? out : spare.first;
  if (!is_inclusive || in != MPI_IN_PLACE) pmusim_copy(with_own, pmusim_input(in, out), place);
  if (comm->rank > 0) {
    pmusim_pass(PMUSIM_RECEIVE, before, comm->rank - 1, comm, place);
    pmusim_combine(before.start, with_own, op, place);
  }
  if (comm->rank + 1 < comm->group.size) pmusim_pass(PMUSIM_SEND, with_own, comm->rank + 1, comm, place);
  return free(spare.memory), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Reduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, int root,
                          MPI_Comm comm) {
  PMUSIM_HERE;
  pmusim_check_in_place(in, root, comm, place);
  return pmusim_reduce(in, pmusim_data_at(out, count, type), op, root, comm, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                             MPI_Comm comm) {
  PMUSIM_HERE;
  pmusim_reduce(in, pmusim_data_at(out, count, type), op, 0, comm, place);
  return pmusim_spread(pmusim_data_at(out, count, type), 0, comm, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Reduce_scatter(const void* in, void* out, const int* counts, MPI_Datatype type, MPI_Op op,
                                  MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_reduce_and_deal(in, out, counts, 0, type, op, comm, place);
}

PMUSIM_MPI int MPI_Reduce_scatter_block(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                                        MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_reduce_and_deal(in, out, NULL, count, type, op, comm, place);
}

PMUSIM_MPI int MPI_Scan(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_scan(1, in, pmusim_data_at(out, count, type), op, comm, place);
}

PMUSIM_MPI int MPI_Exscan(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_scan(0, in, pmusim_data_at(out, count, type), op, comm, place);
}

#ifdef __cplusplus
}
#endif

#endif
