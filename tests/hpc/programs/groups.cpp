// Groups, the communicators that are made of them, and grids. It needs at least four ranks.
#include "numbers.h"

static MPI_Group everyone;

static void describe(const char* name, MPI_Group group) {
  int size, own_rank;
  MPI_Group_size(group, &size);
  MPI_Group_rank(group, &own_rank);
  Numbers members(size), in_world(size);
  std::iota(members.begin(), members.end(), 0);
  if (size > 0) MPI_Group_translate_ranks(group, size, members.data(), everyone, in_world.data());
  in_world.insert(in_world.end(), {own_rank == MPI_UNDEFINED ? -1 : own_rank, group == MPI_GROUP_EMPTY});
  show(name, in_world);
}

static void exercise(const char* name, MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) return show(name, {});
  Numbers members(ranks + 1);
  MPI_Allgather(&rank, 1, MPI_INT, members.data(), 1, MPI_INT, comm);
  int likeness;
  MPI_Comm_compare(comm, world, &likeness);
  members.back() = likeness == MPI_CONGRUENT ? 1
                   : likeness == MPI_SIMILAR ? 2
                   : likeness == MPI_UNEQUAL ? 3
                                             : 4;
  show(name, members);
  MPI_Comm_free(&comm);
}

static void groups() {
  const int some[] = {3, 0, 2};
  int evens[][3] = {{0, ranks - 1, 2}}, odds[][3] = {{1, ranks - 1, 2}}, reversed[][3] = {{ranks - 1, 0, -1}};
  MPI_Group chosen, even, group;
  MPI_Comm comm;
  MPI_Comm_group(world, &everyone);
  describe("incl", (MPI_Group_incl(everyone, 3, some, &chosen), chosen));
  describe("excl", (MPI_Group_excl(everyone, 3, some, &group), group));
  describe("range_incl", (MPI_Group_range_incl(everyone, 1, evens, &even), even));
  describe("union", (MPI_Group_union(chosen, even, &group), group));
  describe("intersection", (MPI_Group_intersection(chosen, even, &group), group));
  describe("difference", (MPI_Group_difference(chosen, even, &group), group));
  describe("nobody", (MPI_Group_difference(even, everyone, &group), group));
  exercise("create", (MPI_Comm_create(world, chosen, &comm), comm));
  if (rank % 2 == 0) exercise("create_group", (MPI_Comm_create_group(world, even, 7, &comm), comm));
  describe("range_excl", (MPI_Group_range_excl(everyone, 1, rank % 2 ? evens : odds, &group), group));
  exercise("halves", (MPI_Comm_create(world, group, &comm), comm));
  MPI_Group_free(&group);
  MPI_Group_range_incl(everyone, 1, reversed, &group);
  exercise("reversed", (MPI_Comm_create(world, group, &comm), comm));
  exercise("node", (MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm), comm));
}

static void grids() {
  for (int dimensions = 1; dimensions <= 4; dimensions++) {
    Numbers all;
    for (int count = 1; count <= 128; count++) {
      Numbers extents(dimensions);
      if (dimensions == 4 && count % 3 == 0) extents[1] = 3;
      MPI_Dims_create(count, dimensions, extents.data());
      all.insert(all.end(), extents.begin(), extents.end());
    }
    show("dims", all);
  }

  const int extents[] = {2, 1, ranks / 2}, are_periodic[] = {0, 1, 1};
  MPI_Comm made, grid, part;
  MPI_Cart_create(world, 3, extents, are_periodic, false, &made);
  if (made == MPI_COMM_NULL) return show("outside the grid", {});
  MPI_Comm_dup(made, &grid);
  Numbers facts(13);
  MPI_Cart_get(grid, 3, &facts[0], &facts[3], &facts[6]);
  MPI_Cart_coords(grid, 3, 3, &facts[9]);
  const int beyond[] = {1, -4, ranks};
  MPI_Cart_rank(grid, beyond, &facts[12]);
  show("grid", facts);
  for (int axis = 0; axis < 3; axis++) {
    for (const int distance : {1, -1, 5}) {
      int from, to, heard = -1;
      MPI_Cart_shift(grid, axis, distance, &from, &to);
      MPI_Sendrecv(&rank, 1, MPI_INT, to, 0, &heard, 1, MPI_INT, from, 0, grid, MPI_STATUS_IGNORE);
      show("shift", {heard, to == MPI_PROC_NULL});
    }
    const int remain[] = {axis != 0, axis != 1, axis != 2};
    int dimensions, topology, no_topology;
    MPI_Cart_sub(grid, remain, &part);
    MPI_Cartdim_get(part, &dimensions);
    MPI_Topo_test(part, &topology);
    MPI_Topo_test(world, &no_topology);
    show("topology", {dimensions, topology == MPI_CART, no_topology == MPI_UNDEFINED});
    exercise("sub", part);
  }
}

static void environment() {
  char text[MPI_MAX_ERROR_STRING];
  int length, error_class, is_main, has_limit, *tag_limit;
  MPI_Error_string(MPI_ERR_TRUNCATE, text, &length);
  std::printf("%d %s %d\n", rank, text, length);
  MPI_Error_class(MPI_ERR_COUNT, &error_class);
  MPI_Is_thread_main(&is_main);
  MPI_Comm_get_attr(world, MPI_TAG_UB, &tag_limit, &has_limit);
  show("environment", {error_class == MPI_ERR_COUNT, is_main, has_limit, *tag_limit >= 32767});
}

int main() {
  start();
  groups();
  grids();
  environment();
  MPI_Finalize();
}
