// Sends, packs and reduces derived and complex types.
#include <complex>
#include <cstddef>

#include "numbers.h"

struct Particle {
  char kind;
  double mass;
  int cell[3];
};

static MPI_Datatype committed(MPI_Datatype type) { return MPI_Type_commit(&type), type; }

static void describe(const char* name, MPI_Datatype type) {
  int size;
  MPI_Aint lower, extent, true_lower, true_extent;
  MPI_Type_size(type, &size);
  MPI_Type_get_extent(type, &lower, &extent);
  MPI_Type_get_true_extent(type, &true_lower, &true_extent);
  std::printf("%d %s: %d %ld %ld %ld %ld\n", rank, name, size, lower, extent, true_lower, true_extent);
}

// Of a type that is made of ints. Its items lie in the middle of each buffer, since offsets may be negative.
static void exercise(const char* name, MPI_Datatype type) {
  constexpr int kRoom = 4000, kMiddle = 500;
  describe(name, type = committed(type));
  const int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  const Numbers out = own(kRoom);
  Numbers packed(kRoom), in(kRoom);
  int size, position = 0, items, elements;
  MPI_Status status;
  MPI_Type_size(type, &size);
  MPI_Sendrecv(&out[kMiddle], 2, type, next, 0, packed.data(), kRoom, MPI_INT, previous, 0, world, &status);
  show("gathered", packed);
  MPI_Sendrecv(out.data(), size / 4 + 1, MPI_INT, next, 0, &in[kMiddle], 2, type, previous, 0, world,
               &status);
  MPI_Get_count(&status, type, &items);
  MPI_Get_elements(&status, type, &elements);
  show("partly scattered", in);
  show("counts", {items, elements});

  MPI_Pack(&rank, 1, MPI_INT, packed.data(), 4 * kRoom, &position, world);
  MPI_Pack(&out[kMiddle], 2, type, packed.data(), 4 * kRoom, &position, world);
  MPI_Sendrecv_replace(packed.data(), position, MPI_PACKED, next, 0, previous, 0, world, &status);
  position = 0;
  MPI_Unpack(packed.data(), 4 * kRoom, &position, in.data(), 1, MPI_INT, world);
  MPI_Unpack(packed.data(), 4 * kRoom, &position, &in[kMiddle], 2, type, world);
  MPI_Pack_size(3, type, world, &in[1]);
  show("unpacked", in);

  MPI_Bcast(&in[kMiddle], 2, type, ranks - 1, world);
  show("broadcast", in);
  MPI_Allgather(out.data(), size / 4, MPI_INT, &in[kMiddle], 1, type, world);
  show("allgather", in);
  MPI_Alltoall(&out[kMiddle], 1, type, packed.data(), size / 4, MPI_INT, world);
  show("alltoall", packed);

  MPI_Request request;
  MPI_Irecv(&in[kMiddle], 1, type, previous, 1, world, &request);
  MPI_Type_free(&type);
  MPI_Send(&out[7], size / 4, MPI_INT, next, 1, world);
  MPI_Wait(&request, &status);
  show("freed early", in);
}

static void types_of_ints() {
  const int lengths[] = {2, 0, 1, 3}, offsets[] = {9, 20, 0, 4};
  const MPI_Aint bytes[] = {40, 0, -8, 8};
  const int sizes[] = {4, 5, 6}, subsizes[] = {2, 3, 2}, starts[] = {1, 2, 3};
  MPI_Datatype type, inner;
  exercise("contiguous", (MPI_Type_contiguous(3, MPI_INT, &type), type));
  exercise("vector", (MPI_Type_vector(3, 2, 5, MPI_INT, &type), type));
  exercise("backwards", (MPI_Type_vector(3, 2, -4, MPI_INT, &type), type));
  exercise("hvector", (MPI_Type_create_hvector(4, 1, 12, MPI_INT, &type), type));
  exercise("indexed", (MPI_Type_indexed(4, lengths, offsets, MPI_INT, &type), type));
  exercise("offset", (MPI_Type_indexed(1, lengths, offsets, MPI_INT, &type), type));
  exercise("hindexed", (MPI_Type_create_hindexed(4, lengths, bytes, MPI_INT, &type), type));
  exercise("blocks", (MPI_Type_create_indexed_block(4, 2, offsets, MPI_INT, &type), type));
  exercise("hblocks", (MPI_Type_create_hindexed_block(4, 2, bytes, MPI_INT, &type), type));
  for (const int order : {int{MPI_ORDER_C}, int{MPI_ORDER_FORTRAN}})
    exercise("subarray", (MPI_Type_create_subarray(3, sizes, subsizes, starts, order, MPI_INT, &type), type));
  MPI_Type_vector(4, 1, 8, MPI_INT, &inner);
  exercise("copy", (MPI_Type_dup(inner, &type), type));
  exercise("nested", (MPI_Type_vector(2, 2, 3, inner, &type), type));
  exercise("column", (MPI_Type_create_resized(inner, 0, sizeof(int), &type), type));
  MPI_Type_create_resized(MPI_INT, -4, 12, &inner);
  exercise("of resized", (MPI_Type_contiguous(3, inner, &type), type));
}

static void add_particles(void* in, void* in_and_out, int* count, MPI_Datatype*) {
  for (int i = 0; i < *count; i++) {
    const Particle& a = static_cast<Particle*>(in)[i];
    Particle& b = static_cast<Particle*>(in_and_out)[i];
    b = {a.kind, a.mass + b.mass, {a.cell[0], b.cell[1], a.cell[2] + b.cell[2]}};
  }
}

static void structs() {
  const int lengths[] = {1, 1, 3};
  const MPI_Aint offsets[] = {offsetof(Particle, kind), offsetof(Particle, mass), offsetof(Particle, cell)};
  const MPI_Datatype types[] = {MPI_CHAR, MPI_DOUBLE, MPI_INT};
  MPI_Datatype type;
  MPI_Type_create_struct(3, lengths, offsets, types, &type);
  describe("struct", type = committed(type));
  MPI_Op op;
  MPI_Op_create(add_particles, false, &op);
  const Particle own[] = {{char('a' + rank), 1.5, {rank, rank, 0}}, {'x', double(rank), {7, 8, 0}}};
  Particle sums[2];
  MPI_Allreduce(own, sums, 2, type, op, world);
  for (const Particle& sum : sums) show("particle", {sum.kind, int(2 * sum.mass), sum.cell[0], sum.cell[1]});

  Particle apart = own[0];
  MPI_Aint addresses[3];
  MPI_Get_address(&apart.kind, &addresses[0]);
  MPI_Get_address(&sums[1].mass, &addresses[1]);
  MPI_Get_address(apart.cell, &addresses[2]);
  MPI_Type_create_struct(3, lengths, addresses, types, &type);
  sums[1].mass = rank;
  MPI_Bcast(MPI_BOTTOM, 1, committed(type), ranks / 2, world);
  show("absolute",
       {apart.kind, int(sums[1].mass), apart.cell[1], int(MPI_Aint_diff(addresses[2], addresses[0]))});
}

template <typename Value>
static void locate(MPI_Datatype type) {
  describe("pair", type);
  struct {
    Value value;
    int index;
  } pairs[] = {{Value(rank % 3), rank}, {Value(-rank), rank}};
  MPI_Allreduce(MPI_IN_PLACE, pairs, 2, type, MPI_MAXLOC, world);
  show("maxloc", {int(pairs[0].value), pairs[0].index, int(pairs[1].value), pairs[1].index});
}

template <typename Real>
static void reduce_complex(MPI_Datatype type) {
  describe("complex", type);
  for (const MPI_Op op : {MPI_SUM, MPI_PROD}) {
    std::complex<Real> numbers[] = {{Real(rank + 1), 2}, {-1, Real(rank)}};
    MPI_Allreduce(MPI_IN_PLACE, numbers, 2, type, op, world);
    for (const auto number : numbers) show("complex", {int(number.real()), int(number.imag())});
  }
}

int main() {
  start();
  types_of_ints();
  structs();
  locate<short>(MPI_SHORT_INT);
  locate<long>(MPI_LONG_INT);
  locate<double>(MPI_DOUBLE_INT);
  locate<long double>(MPI_LONG_DOUBLE_INT);
  reduce_complex<float>(MPI_C_FLOAT_COMPLEX);
  reduce_complex<double>(MPI_CXX_DOUBLE_COMPLEX);
  reduce_complex<long double>(MPI_C_LONG_DOUBLE_COMPLEX);
  MPI_Finalize();
}
