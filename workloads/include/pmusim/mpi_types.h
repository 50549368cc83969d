/* The calls of <mpi.h> that make and describe types. A derived type lists all its blocks. */
#ifndef PMUSIM_MPI_TYPES_H
#define PMUSIM_MPI_TYPES_H

#include <pmusim/mpi_layout.h>

#ifdef __cplusplus
extern "C" {
#endif

static __inline__ void pmusim_check_type(MPI_Datatype type, struct pmusim_place place) {
  pmusim_require(type != MPI_DATATYPE_NULL, "the type is null", place);
}

PMUSIM_MPI struct pmusim_layout* pmusim_new_layout(long count, struct pmusim_place place) {
  pmusim_require(count >= 0, "the count is negative", place);
  struct pmusim_layout* layout = (struct pmusim_layout*)pmusim_allocate(sizeof *layout, place);
  memset(layout, 0, sizeof *layout);
  layout->alignment = layout->references = 1;
  return layout;
}

PMUSIM_MPI void pmusim_add_block(struct pmusim_layout* layout, struct pmusim_block block,
                                 struct pmusim_place place) {
  const long count = layout->block_count, end = block.offset + block.size;
  layout->size += block.size;
  layout->true_lower = count ? pmusim_lesser(layout->true_lower, block.offset) : block.offset;
  layout->true_upper = count ? pmusim_greater(layout->true_upper, end) : end;
  if (count > 0) {
    struct pmusim_block* last = &layout->blocks[count - 1];
    if (last->offset + last->size != block.offset) {
      layout->has_gaps = 1;
    } else if (last->element_size == block.element_size) {
      last->size += block.size;
      return;
    }
  }
  if ((count & (count - 1)) == 0) { /* its room doubles at each power of two */
    layout->blocks = (struct pmusim_block*)realloc(layout->blocks, (size_t)(2 * count + 1) * sizeof block);
    pmusim_require(layout->blocks != NULL, "there is no memory left", place);
  }
  layout->blocks[layout->block_count++] = block;
}

/* Adds `count` items of a type, one after another from `offset` on. */
PMUSIM_MPI void pmusim_add_items(struct pmusim_layout* layout, long offset, long count, MPI_Datatype type,
                                 struct pmusim_place place) {
  pmusim_check_data(pmusim_data_at(NULL, count, type), place);
  PMUSIM_LAYOUT(item, type);
  if (count == 0 || (item->size == 0 && !item->is_resized)) return;
  const long extent = item->upper - item->lower, last = (count - 1) * extent;
  const long lower = offset + item->lower + pmusim_lesser(last, 0),
             upper = offset + item->upper + pmusim_greater(last, 0);
  if (item->is_resized >= layout->is_resized) {
    const int sets_bounds = !layout->is_resized && (item->is_resized || layout->size == 0);
    layout->lower = sets_bounds ? lower : pmusim_lesser(layout->lower, lower);
    layout->upper = sets_bounds ? upper : pmusim_greater(layout->upper, upper);
    layout->is_resized = item->is_resized;
  }
  layout->alignment = pmusim_greater(layout->alignment, item->alignment);
  const long merged = item->block_count == 1 && item->size == extent ? count : 1;
  for (long i = 0; i < count; i += merged) {
    for (long j = 0; j < item->block_count; j++) {
      struct pmusim_block block = item->blocks[j];
      block.offset += offset + i * extent;
      block.size *= merged;
      pmusim_add_block(layout, block, place);
    }
  }
}

PMUSIM_MPI MPI_Datatype pmusim_strided(long count, long length, long stride, MPI_Datatype old,
                                       struct pmusim_place place) {
  pmusim_check_type(old, place);
  struct pmusim_layout* layout = pmusim_new_layout(count, place);
  for (long i = 0; i < count; i++) pmusim_add_items(layout, i * stride, length, old, place);
  return (MPI_Datatype)layout;
}

PMUSIM_MPI MPI_Datatype pmusim_resized(MPI_Datatype old, long offset, long lower, long extent,
                                       struct pmusim_place place) {
  struct pmusim_layout* layout = pmusim_new_layout(1, place);
  pmusim_add_items(layout, offset, 1, old, place);
  layout->lower = lower;
  layout->upper = lower + extent;
  layout->is_resized = 1;
  return (MPI_Datatype)layout;
}

PMUSIM_MPI int MPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype* type) {
  PMUSIM_HERE;
  return *type = pmusim_strided(1, count, 0, old, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Type_dup(MPI_Datatype old, MPI_Datatype* type) {
  PMUSIM_HERE;
  return *type = pmusim_strided(1, 1, 0, old, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Type_vector(int count, int length, int stride, MPI_Datatype old, MPI_Datatype* type) {
  PMUSIM_HERE;
  return *type = pmusim_strided(count, length, stride * pmusim_extent(old), old, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Type_create_hvector(int count, int length, MPI_Aint stride, MPI_Datatype old,
                                       MPI_Datatype* type) {
  PMUSIM_HERE;
  return *type = pmusim_strided(count, length, stride, old, place), MPI_SUCCESS;
}

/* `length` and `offset` are those of block `i`. */
#define PMUSIM_INDEXED(name, Lengths, Offset, length, offset)                              \
  PMUSIM_MPI int name(int count, Lengths lengths, const Offset* offsets, MPI_Datatype old, \
                      MPI_Datatype* type) {                                                \
    PMUSIM_HERE;                                                                           \
    struct pmusim_layout* layout = pmusim_new_layout(count, place);                        \
    for (int i = 0; i < count; i++) pmusim_add_items(layout, offset, length, old, place);  \
    return *type = (MPI_Datatype)layout, MPI_SUCCESS;                                      \
  }
PMUSIM_INDEXED(MPI_Type_indexed, const int*, int, lengths[i], pmusim_extent(old) * offsets[i])
PMUSIM_INDEXED(MPI_Type_create_indexed_block, int, int, lengths, pmusim_extent(old) * offsets[i])
PMUSIM_INDEXED(MPI_Type_create_hindexed, const int*, MPI_Aint, lengths[i], offsets[i])
PMUSIM_INDEXED(MPI_Type_create_hindexed_block, int, MPI_Aint, lengths, offsets[i])

/* Its extent is padded as the compiler pads a struct. */
PMUSIM_MPI int MPI_Type_create_struct(int count, const int* lengths, const MPI_Aint* offsets,
                                      const MPI_Datatype* types, MPI_Datatype* type) {
  PMUSIM_HERE;
  struct pmusim_layout* layout = pmusim_new_layout(count, place);
  for (int i = 0; i < count; i++) pmusim_add_items(layout, offsets[i], lengths[i], types[i], place);
  if (!layout->is_resized) layout->upper += (layout->lower - layout->upper) & (layout->alignment - 1);
  return *type = (MPI_Datatype)layout, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Type_create_resized(MPI_Datatype old, MPI_Aint lower, MPI_Aint extent,
                                       MPI_Datatype* type) {
  PMUSIM_HERE;
  return *type = pmusim_resized(old, 0, lower, extent, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Type_create_subarray(int dimensions, const int* sizes, const int* lengths,
                                        const int* starts, int order, MPI_Datatype old, MPI_Datatype* type) {
  PMUSIM_HERE;
  pmusim_require(order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN, "there is no such order", place);
  pmusim_require(dimensions > 0, "the array has no dimension", place);
  long stride = pmusim_extent(old), offset = 0;
  MPI_Datatype slice = old;
  pmusim_hold_type(slice);
  for (int step = 0; step < dimensions; step++) {
    const int axis = order == MPI_ORDER_C ? dimensions - 1 - step : step;
    pmusim_require(starts[axis] >= 0 && (long)starts[axis] + lengths[axis] <= sizes[axis],
                   "the subarray lies outside the array", place);
    const MPI_Datatype inner = slice;
    slice = step == 0 ? pmusim_strided(1, lengths[axis], 0, inner, place)
                      : pmusim_strided(lengths[axis], 1, stride, inner, place);
    pmusim_release_type(inner);
    offset += starts[axis] * stride;
    stride *= sizes[axis];
  }
  *type = pmusim_resized(slice, offset, 0, stride, place);
  return pmusim_release_type(slice), MPI_SUCCESS;
}

/* A type is ready as soon as it is made. */
PMUSIM_MPI int MPI_Type_commit(MPI_Datatype* type) {
  PMUSIM_HERE;
  return pmusim_check_type(*type, place), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Type_free(MPI_Datatype* type) {
  return pmusim_release_type(*type), *type = MPI_DATATYPE_NULL, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Type_size(MPI_Datatype type, int* size) {
  PMUSIM_HERE;
  pmusim_check_type(type, place);
  const long bytes = pmusim_size(pmusim_data_at(NULL, 1, type));
  return *size = bytes == (int)bytes ? (int)bytes : MPI_UNDEFINED, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Type_get_extent(MPI_Datatype type, MPI_Aint* lower, MPI_Aint* extent) {
  PMUSIM_HERE;
  pmusim_check_type(type, place);
  PMUSIM_LAYOUT(layout, type);
  return *lower = layout->lower, *extent = layout->upper - layout->lower, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Type_get_true_extent(MPI_Datatype type, MPI_Aint* lower, MPI_Aint* extent) {
  PMUSIM_HERE;
  pmusim_check_type(type, place);
  PMUSIM_LAYOUT(layout, type);
  return *lower = layout->true_lower, *extent = layout->true_upper - layout->true_lower, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Get_address(const void* location, MPI_Aint* address) {
  return *address = (MPI_Aint)location, MPI_SUCCESS;
}
PMUSIM_MPI MPI_Aint MPI_Aint_add(MPI_Aint address, MPI_Aint offset) { return address + offset; }
PMUSIM_MPI MPI_Aint MPI_Aint_diff(MPI_Aint address, MPI_Aint base) { return address - base; }

PMUSIM_MPI int MPI_Get_count(const MPI_Status* status, MPI_Datatype type, int* count) {
  const long size = status->pmusim_size, item = pmusim_size(pmusim_data_at(NULL, 1, type));
  *count = size == 0 ? 0 : item == 0 || size % item ? MPI_UNDEFINED : (int)(size / item);
  return MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Get_elements(const MPI_Status* status, MPI_Datatype type, int* count) {
  PMUSIM_LAYOUT(layout, type);
  if (layout->size == 0) return *count = status->pmusim_size ? MPI_UNDEFINED : 0, MPI_SUCCESS;
  const long items = status->pmusim_size / layout->size;
  long rest = status->pmusim_size % layout->size, elements = 0;
  for (const struct pmusim_block* block = layout->blocks; block < layout->blocks + layout->block_count;
       block++) {
    const long taken = pmusim_lesser(rest, block->size);
    if (taken % block->element_size) return *count = MPI_UNDEFINED, MPI_SUCCESS;
    elements += (items * block->size + taken) / block->element_size;
    rest -= taken;
  }
  return *count = (int)elements, MPI_SUCCESS;
}

#ifdef __cplusplus
}
#endif

#endif
