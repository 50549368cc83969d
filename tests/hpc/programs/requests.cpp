// Persistent requests, the ways to complete several, and the collectives in both their forms.
#include <string>

#include "numbers.h"

// Each number is a function x -> a x + b of bytes, and the operation composes them, which does not commute.
static void compose(void* in, void* in_and_out, int* count, MPI_Datatype*) {
  for (int i = 0; i < *count; i++) {
    const int f = static_cast<int*>(in)[i] | 1;
    int& g = static_cast<int*>(in_and_out)[i];
    const int a = g & 255 | 1, b = g >> 8 & 255;
    g = (a * f & 255) | (a * (f >> 8 & 255) + b & 255) << 8;
  }
}

// Makes the blocking call and the other, each on a fresh `in`.
#define BOTH(Blocking, Immediate, ...)             \
  do {                                             \
    MPI_Request request;                           \
    in = own(room);                                \
    MPI_##Blocking(__VA_ARGS__, world);            \
    show(#Blocking, visible(#Blocking));           \
    in = own(room);                                \
    MPI_##Immediate(__VA_ARGS__, world, &request); \
    MPI_Wait(&request, MPI_STATUS_IGNORE);         \
    show(#Immediate, visible(#Blocking));          \
  } while (false)

static void collectives(int count) {
  const int room = (count + ranks) * ranks + 9, root = ranks / 2;
  const Numbers out = own(room);
  Numbers in(room), counts, offsets, pair_counts, byte_offsets;
  for (int each = 0; each < ranks; each++) {
    counts.push_back(count + each - 1);
    pair_counts.push_back((rank + each) % 3);
    offsets.push_back((ranks - 1 - each) * (count + ranks + 1));
    byte_offsets.push_back(4 * offsets.back());
  }
  const std::vector<MPI_Datatype> types(ranks, MPI_INT);
  // The standard leaves the rest undefined.
  const auto visible = [&](const std::string& call) {
    if (call == "Exscan" && rank == 0) return Numbers{};
    const int defined = call == "Reduce_scatter"         ? counts[rank]
                        : call == "Reduce_scatter_block" ? count
                                                         : room;
    return Numbers(in.begin(), in.begin() + defined);
  };
  const void* const in_place = MPI_IN_PLACE;
  BOTH(Bcast, Ibcast, in.data(), count, MPI_INT, root);
  BOTH(Scatter, Iscatter, out.data(), count, MPI_INT, in.data(), count, MPI_INT, root);
  BOTH(Scatterv, Iscatterv, out.data(), counts.data(), offsets.data(), MPI_INT, in.data(), counts[rank],
       MPI_INT, root);
  BOTH(Alltoallw, Ialltoallw, out.data(), pair_counts.data(), byte_offsets.data(), types.data(), in.data(),
       pair_counts.data(), byte_offsets.data(), types.data());
  MPI_Op composition;
  MPI_Op_create(compose, false, &composition);
  for (const void* from : {static_cast<const void*>(out.data()), in_place}) {
    const void* const to_root = rank == root ? from : out.data();
    BOTH(Gather, Igather, to_root, count, MPI_INT, in.data(), count, MPI_INT, root);
    BOTH(Gatherv, Igatherv, to_root, counts[rank], MPI_INT, in.data(), counts.data(), offsets.data(), MPI_INT,
         root);
    BOTH(Allgather, Iallgather, from, count, MPI_INT, in.data(), count, MPI_INT);
    BOTH(Allgatherv, Iallgatherv, from, counts[rank], MPI_INT, in.data(), counts.data(), offsets.data(),
         MPI_INT);
    BOTH(Alltoall, Ialltoall, from, count, MPI_INT, in.data(), count, MPI_INT);
    BOTH(Alltoallv, Ialltoallv, from, pair_counts.data(), offsets.data(), MPI_INT, in.data(),
         pair_counts.data(), offsets.data(), MPI_INT);
    for (const MPI_Op op : {MPI_Op{MPI_SUM}, composition}) {
      BOTH(Reduce, Ireduce, to_root, in.data(), count, MPI_INT, op, root);
      BOTH(Allreduce, Iallreduce, from, in.data(), count, MPI_INT, op);
      BOTH(Scan, Iscan, from, in.data(), count, MPI_INT, op);
      BOTH(Exscan, Iexscan, from, in.data(), count, MPI_INT, op);
      BOTH(Reduce_scatter, Ireduce_scatter, from, in.data(), counts.data(), MPI_INT, op);
      BOTH(Reduce_scatter_block, Ireduce_scatter_block, from, in.data(), count, MPI_INT, op);
    }
  }
  MPI_Reduce_local(out.data(), in.data(), count, MPI_INT, composition);
  show("local", Numbers(in.begin(), in.begin() + count));
  MPI_Op_free(&composition);
}

// Each rank waits for its collectives only after the rank before it has, and in the opposite order.
static void progress() {
  Numbers sums = own(20000), news = own(20000);
  MPI_Request requests[3];
  int token = 0;
  MPI_Iallreduce(MPI_IN_PLACE, sums.data(), 20000, MPI_INT, MPI_SUM, world, &requests[0]);
  MPI_Ibcast(news.data(), 20000, MPI_INT, ranks - 1, world, &requests[1]);
  MPI_Ibarrier(world, &requests[2]);
  MPI_Allreduce(&rank, &token, 1, MPI_INT, MPI_SUM, world);
  if (rank > 0) MPI_Recv(&token, 1, MPI_INT, rank - 1, 0, world, MPI_STATUS_IGNORE);
  for (int done = 0; !done;) MPI_Test(&requests[2], &done, MPI_STATUS_IGNORE);
  for (const int i : {1, 0}) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  if (rank + 1 < ranks) MPI_Ssend(&++token, 1, MPI_INT, rank + 1, 0, world);
  show("progress", {token, sums.back(), news.back()});

  if (rank == 0) MPI_Ibarrier(world, requests);
  int is_early = 0;
  if (rank == 0 && ranks > 1) MPI_Test(requests, &is_early, MPI_STATUS_IGNORE);
  if (rank == 0 && ranks > 1) MPI_Send(&token, 1, MPI_INT, ranks - 1, 0, world);
  if (rank > 0 && rank == ranks - 1) MPI_Recv(&token, 1, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE);
  if (rank > 0) MPI_Ibarrier(world, requests);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
  show("barrier ended early", {is_early});
}

static void persistent() {
  const int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  Numbers out = own(8), in(8);
  MPI_Datatype alternate;
  MPI_Type_vector(4, 1, 2, MPI_INT, &alternate);
  MPI_Type_commit(&alternate);
  MPI_Request requests[3];
  MPI_Status statuses[3];
  MPI_Recv_init(in.data(), 1, alternate, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &requests[0]);
  MPI_Ssend_init(&out[1], 1, alternate, next, 5, world, &requests[1]);
  MPI_Send_init(out.data(), 8, MPI_INT, MPI_PROC_NULL, 5, world, &requests[2]);
  MPI_Type_free(&alternate);
  for (int round = 0; round < 3; round++, out[3]++) {
    MPI_Start(requests);
    MPI_Startall(2, requests + 1);
    MPI_Waitall(3, requests, statuses);
    show("persistent", {in[0], in[1], in[2], statuses[0].MPI_SOURCE, statuses[0].MPI_TAG});
  }
  int index, flag, done, indices[3];
  MPI_Testany(3, requests, &index, &flag, statuses);
  MPI_Waitsome(3, requests, &done, indices, statuses);
  show("inactive", {index == MPI_UNDEFINED, flag, done == MPI_UNDEFINED, requests[0] == MPI_REQUEST_NULL});
  for (MPI_Request& request : requests) MPI_Request_free(&request);
  MPI_Barrier(world);

  const Numbers large = own(30000);
  for (int tag = 0; tag < 3; tag++) {
    MPI_Isend(large.data(), 30000 - tag, MPI_INT, next, tag, world, requests);
    MPI_Request_free(requests);
  }
  for (int tag = 0; tag < 3; tag++) {
    in.assign(30000, 0);
    MPI_Recv(in.data(), 30000, MPI_INT, previous, tag, world, statuses);
    show("from a freed request", in);
  }
  MPI_Barrier(world);
}

static void several() {
  enum Way { Waitsome, Testsome, Testany };
  for (const Way way : {Waitsome, Testsome, Testany}) {
    std::vector<MPI_Request> requests(ranks);
    std::vector<MPI_Status> statuses(ranks);
    Numbers in(ranks), indices(ranks), sources(ranks, -1);
    for (int from = 0; from < ranks; from++)
      MPI_Irecv(&in[from], 1, MPI_INT, from, way, world, &requests[from]);
    int done;
    MPI_Request_get_status(requests[rank], &done, MPI_STATUS_IGNORE);
    show("before the send", {done});
    for (int to = 0; to < ranks; to++) MPI_Send(&rank, 1, MPI_INT, to, way, world);
    while (done != MPI_UNDEFINED) {
      if (way == Waitsome) MPI_Waitsome(ranks, requests.data(), &done, indices.data(), statuses.data());
      if (way == Testsome) MPI_Testsome(ranks, requests.data(), &done, indices.data(), statuses.data());
      if (way == Testany) MPI_Testany(ranks, requests.data(), indices.data(), &done, statuses.data());
      if (way == Testany && done && indices[0] == MPI_UNDEFINED) break;
      for (int i = 0; i < done; i++) sources[indices[i]] = statuses[i].MPI_SOURCE;
    }
    show("several", in);
    show("sources", sources);
  }
}

int main() {
  start();
  collectives(3);
  progress();
  persistent();
  several();
  MPI_Finalize();
}
