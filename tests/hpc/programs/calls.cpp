// Makes the common MPI calls, and prints what does not depend on timing.
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <thread>
#include <vector>

#include "numbers.h"

static void messages() {
  const int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  // A large message and the small ones behind it must not overtake each other, unless a tag picks one.
  const Numbers sizes{30000, 5, 0, 7};
  std::vector<MPI_Request> requests(sizes.size());
  const Numbers out = own(30000);
  for (int i = 0; i < 4; i++) MPI_Isend(out.data(), sizes[i], MPI_INT, next, i / 2, world, &requests[i]);
  for (const int tag : {1, MPI_ANY_TAG, MPI_ANY_TAG, MPI_ANY_TAG}) {
    MPI_Status status;
    int count;
    MPI_Probe(MPI_ANY_SOURCE, tag, world, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    Numbers in(count);
    MPI_Recv(in.data(), count, MPI_INT, status.MPI_SOURCE, tag, world, &status);
    in.insert(in.end(), {status.MPI_SOURCE, status.MPI_TAG});
    show("ordered", in);
  }
  MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);

  Numbers in(3);
  int index, done = 0;
  MPI_Irecv(in.data(), 3, MPI_INT, previous, 9, world, &requests[2]);
  std::thread([&] { MPI_Ssend(out.data(), 3, MPI_INT, next, 9, world); }).join();
  MPI_Waitany(4, requests.data(), &index, MPI_STATUS_IGNORE);
  MPI_Issend(&index, 1, MPI_INT, rank, 4, world, &requests[0]);
  MPI_Test(&requests[0], &done, MPI_STATUS_IGNORE);
  MPI_Recv(&in[1], 1, MPI_INT, rank, 4, world, MPI_STATUS_IGNORE);
  for (in[0] += done; !done;) MPI_Testall(4, requests.data(), &done, MPI_STATUSES_IGNORE);
  MPI_Sendrecv_replace(in.data(), 3, MPI_INT, next, 0, previous, 0, world, MPI_STATUS_IGNORE);
  show("immediate", in);
}

static void collectives(MPI_Comm comm) {
  int me, size;
  MPI_Comm_rank(comm, &me);
  MPI_Comm_size(comm, &size);
  const int root = size / 2;
  Numbers data = own(6000), all(2 * size);
  MPI_Bcast(data.data(), 6000, MPI_INT, root, comm), show("bcast", data);
  for (const MPI_Op op : {MPI_SUM, MPI_MIN, MPI_MAX, MPI_BXOR, MPI_LAND, MPI_LXOR}) {
    MPI_Allreduce(own(2).data(), all.data(), 2, MPI_INT, op, comm), show("allreduce", all);
    MPI_Scan(own(2).data(), all.data(), 2, MPI_INT, op, comm), show("scan", all);
  }
  struct {
    double value;
    int index;
  } mine{double(rank * 5 % 3), rank}, best{0, -1};
  MPI_Reduce(&mine, &best, 1, MPI_DOUBLE_INT, MPI_MAXLOC, root, comm), show("maxloc", {best.index});
  MPI_Gather(own(2).data(), 2, MPI_INT, all.data(), 2, MPI_INT, root, comm), show("gather", all);
  MPI_Scatter(own(2 * size).data(), 2, MPI_INT, all.data(), 2, MPI_INT, root, comm), show("scatter", all);
  MPI_Alltoall(own(2 * size).data(), 2, MPI_INT, all.data(), 2, MPI_INT, comm), show("alltoall", all);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all.data(), 2, MPI_INT, comm), show("allgather", all);

  Numbers counts(size), offsets(size), same(size, me), places(size);
  for (int i = 0; i < size; i++) counts[i] = i, offsets[i] = places[i] = (size - 1 - i) * size;
  all.assign(size * size, -1);
  MPI_Gatherv(own(me).data(), me, MPI_INT, all.data(), counts.data(), offsets.data(), MPI_INT, root, comm),
      show("gatherv", all);
  MPI_Scatterv(own(size * size).data(), counts.data(), offsets.data(), MPI_INT, all.data(), me, MPI_INT, root,
               comm),
      show("scatterv", all);
  MPI_Allgatherv(own(me).data(), me, MPI_INT, all.data(), counts.data(), offsets.data(), MPI_INT, comm),
      show("allgatherv", all);
  MPI_Alltoallv(own(size * size).data(), counts.data(), offsets.data(), MPI_INT, all.data(), same.data(),
                places.data(), MPI_INT, comm),
      show("alltoallv", all);
}

static void types() {
  MPI_Datatype none, pairs;
  MPI_Type_contiguous(0, MPI_INT, &none);
  MPI_Type_contiguous(3, MPI_DOUBLE_INT, &pairs);
  MPI_Type_commit(&none);
  const std::vector<MPI_Datatype> all{
      MPI_CHAR,      MPI_BYTE,     MPI_UNSIGNED_CHAR, MPI_C_BOOL,          MPI_INT,  MPI_INT32_T,
      MPI_WCHAR,     MPI_LONG,     MPI_LONG_LONG,     MPI_INT64_T,         MPI_AINT, MPI_2INT,
      MPI_FLOAT_INT, MPI_LONG_INT, MPI_DOUBLE_INT,    MPI_LONG_DOUBLE_INT, none,     pairs};
  for (const MPI_Datatype type : all) {
    int size;
    MPI_Type_size(type, &size);
    show("type", {size, int(std::count(all.begin(), all.end(), type)), type == MPI_DATATYPE_NULL});
  }

  int count, index;
  MPI_Status status;
  status.MPI_ERROR = 55;
  MPI_Sendrecv(&rank, 0, MPI_INT, 0, 1, &count, 1, none, 0, 1, MPI_COMM_SELF, &status);
  MPI_Get_count(&status, none, &count);
  show("empty", {count, status.MPI_ERROR, status.MPI_TAG});
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Waitany(1, &request, &index, &status);
  show("no request",
       {index == MPI_UNDEFINED, status.MPI_TAG == MPI_ANY_TAG, status.MPI_SOURCE == MPI_ANY_SOURCE});

  struct {
    long value;
    int index;
  } mine{(1L << 40) - rank % 3, rank}, least;
  MPI_Allreduce(&mine, &least, 1, MPI_LONG_INT, MPI_MINLOC, world), show("minloc", {least.index});
}

int main(int argc, char** argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &ranks);
  std::setvbuf(stdout, nullptr, _IOLBF, 256);
  messages();
  types();
  collectives(world);
  MPI_Comm half;
  MPI_Comm_split(world, rank % 2, -rank, &half);
  collectives(half);
  MPI_Comm_free(&half);
  MPI_Finalize();
}
