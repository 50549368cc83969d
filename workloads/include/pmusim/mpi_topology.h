/* The Cartesian topologies of <mpi.h>. Ranks keep their order, in which the last coordinate varies fastest.
 */
#ifndef PMUSIM_MPI_TOPOLOGY_H
#define PMUSIM_MPI_TOPOLOGY_H

#include <pmusim/mpi_communicators.h>

#ifdef __cplusplus
extern "C" {
#endif

static __inline__ const struct pmusim_grid* pmusim_grid_of(MPI_Comm comm, struct pmusim_place place) {
  pmusim_check(comm, place);
  pmusim_require(comm->has_grid, "the communicator has no Cartesian topology", place);
  return &comm->grid;
}

/* The distance between the ranks of neighbours along an axis. */
static __inline__ int pmusim_stride_along(const struct pmusim_grid* grid, int axis) {
  int stride = 1;
  while (++axis < grid->dimensions) stride *= grid->extents[axis];
  return stride;
}

static __inline__ int pmusim_coordinate(const struct pmusim_grid* grid, int rank, int axis) {
  return rank / pmusim_stride_along(grid, axis) % grid->extents[axis];
}

/* Negative beyond the edge of an axis that is not periodic. */
static __inline__ int pmusim_wrapped(const struct pmusim_grid* grid, int axis, long coordinate) {
  const int extent = grid->extents[axis];
  if (grid->is_periodic[axis]) return (int)((coordinate % extent + extent) % extent);
  return coordinate >= 0 && coordinate < extent ? (int)coordinate : -1;
}

PMUSIM_MPI int pmusim_neighbour(const struct pmusim_grid* grid, int rank, int axis, long distance) {
  const int own = pmusim_coordinate(grid, rank, axis), other = pmusim_wrapped(grid, axis, own + distance);
  return other < 0 ? MPI_PROC_NULL : rank + (other - own) * pmusim_stride_along(grid, axis);
}

/* Finds `count` factors of `product` in falling order, each as small as it can be and none above `most`. */
PMUSIM_MPI int pmusim_factorise(int product, int count, int most, int* factors) {
  if (count == 0) return product == 1;
  for (long factor = count == 1 ? product : 1; factor <= most && factor <= product; factor++) {
    *factors = (int)factor;
    if (product % factor == 0 && pmusim_factorise(product / *factors, count - 1, *factors, factors + 1))
      return 1;
  }
  return 0;
}

static __inline__ void pmusim_check_dimensions(int dimensions, struct pmusim_place place) {
  pmusim_require(dimensions >= 0 && dimensions <= PMUSIM_MOST_DIMENSIONS, "a grid has 0 to 16 dimensions",
                 place);
}

PMUSIM_MPI int MPI_Dims_create(int ranks, int dimensions, int* extents) {
  PMUSIM_HERE;
  pmusim_check_dimensions(dimensions, place);
  int open = 0, factors[PMUSIM_MOST_DIMENSIONS];
  for (int axis = 0; axis < dimensions; axis++) {
    pmusim_require(extents[axis] == 0 || (extents[axis] > 0 && ranks % extents[axis] == 0),
                   "the given extents do not divide the ranks", place);
    open += extents[axis] == 0;
    if (extents[axis] > 0) ranks /= extents[axis];
  }
  pmusim_require(ranks > 0 && pmusim_factorise(ranks, open, ranks, factors), "no such grid has so many ranks",
                 place);
  for (int axis = 0, next = 0; axis < dimensions; axis++)
    if (extents[axis] == 0) extents[axis] = factors[next++];
  return MPI_SUCCESS;
}

PMUSIM_MPI int pmusim_split_into_grids(MPI_Comm comm, int colour, const struct pmusim_grid* grid,
                                       MPI_Comm* result, struct pmusim_place place) {
  pmusim_split(comm, colour, 0, result, place);
  if (*result == MPI_COMM_NULL) return MPI_SUCCESS;
  (*result)->has_grid = 1;
  return (*result)->grid = *grid, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Cart_create(MPI_Comm comm, int dimensions, const int* extents, const int* are_periodic,
                               int may_reorder, MPI_Comm* result) {
  PMUSIM_HERE;
  (void)may_reorder;
  pmusim_check(comm, place);
  pmusim_check_dimensions(dimensions, place);
  struct pmusim_grid grid = {dimensions, {0}, {0}};
  long ranks = 1;
  for (int axis = 0; axis < dimensions; axis++) {
    ranks *= extents[axis];
    pmusim_require(ranks > 0, "an extent is not positive", place);
    pmusim_require(ranks <= comm->group.size, "the grid has more ranks than the communicator", place);
    grid.extents[axis] = (unsigned char)extents[axis];
    grid.is_periodic[axis] = are_periodic[axis] != 0;
  }
  return pmusim_split_into_grids(comm, comm->rank < ranks ? 0 : MPI_UNDEFINED, &grid, result, place);
}

PMUSIM_MPI int MPI_Cart_sub(MPI_Comm comm, const int* remain, MPI_Comm* result) {
  PMUSIM_HERE;
  const struct pmusim_grid* whole = pmusim_grid_of(comm, place);
  struct pmusim_grid part = {0, {0}, {0}};
  int colour = 0;
  for (int axis = 0; axis < whole->dimensions; axis++) {
    if (remain[axis]) {
      part.extents[part.dimensions] = whole->extents[axis];
      part.is_periodic[part.dimensions++] = whole->is_periodic[axis];
    } else {
      colour = colour * whole->extents[axis] + pmusim_coordinate(whole, comm->rank, axis);
    }
  }
  return pmusim_split_into_grids(comm, colour, &part, result, place);
}

PMUSIM_MPI int MPI_Topo_test(MPI_Comm comm, int* topology) {
  PMUSIM_HERE;
  return pmusim_check(comm, place), *topology = comm->has_grid ? (int)MPI_CART : MPI_UNDEFINED, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Cartdim_get(MPI_Comm comm, int* dimensions) {
  PMUSIM_HERE;
  return *dimensions = pmusim_grid_of(comm, place)->dimensions, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Cart_get(MPI_Comm comm, int room, int* extents, int* are_periodic, int* coordinates) {
  PMUSIM_HERE;
  const struct pmusim_grid* grid = pmusim_grid_of(comm, place);
  for (int axis = 0; axis < grid->dimensions && axis < room; axis++) {
    extents[axis] = grid->extents[axis];
    are_periodic[axis] = grid->is_periodic[axis];
    coordinates[axis] = pmusim_coordinate(grid, comm->rank, axis);
  }
  return MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Cart_coords(MPI_Comm comm, int rank, int room, int* coordinates) {
  PMUSIM_HERE;
  const struct pmusim_grid* grid = pmusim_grid_of(comm, place);
  pmusim_require(rank >= 0 && rank < comm->group.size, "the communicator has no such rank", place);
  for (int axis = 0; axis < grid->dimensions && axis < room; axis++)
    coordinates[axis] = pmusim_coordinate(grid, rank, axis);
  return MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Cart_rank(MPI_Comm comm, const int* coordinates, int* rank) {
  PMUSIM_HERE;
  const struct pmusim_grid* grid = pmusim_grid_of(comm, place);
  *rank = 0;
  for (int axis = 0; axis < grid->dimensions; axis++) {
    const int coordinate = pmusim_wrapped(grid, axis, coordinates[axis]);
    pmusim_require(coordinate >= 0, "a coordinate lies outside the grid", place);
    *rank = *rank * grid->extents[axis] + coordinate;
  }
  return MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Cart_shift(MPI_Comm comm, int axis, int distance, int* from, int* to) {
  PMUSIM_HERE;
  const struct pmusim_grid* grid = pmusim_grid_of(comm, place);
  pmusim_require(axis >= 0 && axis < grid->dimensions, "the grid has no such dimension", place);
  *from = pmusim_neighbour(grid, comm->rank, axis, -(long)distance);
  return *to = pmusim_neighbour(grid, comm->rank, axis, distance), MPI_SUCCESS;
}

#ifdef __cplusplus
}
#endif

#endif
