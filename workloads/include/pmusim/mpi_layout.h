/* Where the elements of a type lie in memory, and how they are copied to and from a message. */
#ifndef PMUSIM_MPI_LAYOUT_H
#define PMUSIM_MPI_LAYOUT_H

#include <pmusim/mpi_state.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Adjacent basic elements of one size. */
struct pmusim_block {
  long offset, size, element_size;
};

struct pmusim_layout {
  long size, alignment;
  long lower, upper;           /* its bounds, whose distance is its extent */
  long true_lower, true_upper; /* those of its data */
  long block_count;
  struct pmusim_block* blocks;
  int is_resized; /* or made of a type that is, whose bounds then overrule those of the others */
  int has_gaps;   /* or its blocks are out of order */
  int references;
  struct pmusim_block first_blocks[2]; /* enough for a predefined type */
};

/* What a call sends or receives. */
struct pmusim_data {
  char* start;
  long count;
  MPI_Datatype type;
};

static __inline__ struct pmusim_data pmusim_data_at(const void* start, long count, MPI_Datatype type) {
  const struct pmusim_data data = {(char*)start, count, type};
  return data;
}
#define PMUSIM_NO_DATA pmusim_data_at(NULL, 0, MPI_BYTE)

static __inline__ int pmusim_is_basic(MPI_Datatype type) {
  return PMUSIM_KIND_OF(type) >= PMUSIM_SIGNED && PMUSIM_KIND_OF(type) <= PMUSIM_COMPLEX;
}

/* That of a predefined type is written into `room`. */
PMUSIM_MPI const struct pmusim_layout* pmusim_layout_of(MPI_Datatype type, struct pmusim_layout* room) {
  if (type != MPI_DATATYPE_NULL && PMUSIM_KIND_OF(type) == PMUSIM_DERIVED) return (struct pmusim_layout*)type;
  const long size = PMUSIM_SIZE_OF(type),
             index_size = PMUSIM_KIND_OF(type) >= PMUSIM_INT_PAIR ? sizeof(int) : 0;
  const long index_offset = pmusim_greater(size, index_size);
  const struct pmusim_block value = {0, size, size}, index = {index_offset, index_size, index_size};
  room->size = size + index_size;
  room->alignment = PMUSIM_KIND_OF(type) == PMUSIM_COMPLEX ? size / 2 : index_offset;
  room->lower = room->true_lower = 0;
  room->upper = index_size ? 2 * index_offset : size;
  room->true_upper = index_offset + index_size;
  room->block_count = index_size ? 2 : 1;
  room->blocks = room->first_blocks;
  room->blocks[0] = value;
  room->blocks[1] = index;
  room->is_resized = 0;
  room->has_gaps = index_offset != size;
  return room;
}
#define PMUSIM_LAYOUT(name, type)   \
  struct pmusim_layout name##_room; \
  const struct pmusim_layout* const name = pmusim_layout_of(type, &name##_room)

static __inline__ long pmusim_extent(MPI_Datatype type) {
  if (pmusim_is_basic(type)) return PMUSIM_SIZE_OF(type);
  PMUSIM_LAYOUT(layout, type);
  return layout->upper - layout->lower;
}

static __inline__ void pmusim_check_data(struct pmusim_data data, struct pmusim_place place) {
  pmusim_require(data.count == 0 || (data.count > 0 && data.type != MPI_DATATYPE_NULL),
                 "the count is negative, or the type is null", place);
}

/* In a message, which has no gaps. */
static __inline__ long pmusim_size(struct pmusim_data data) {
  if (pmusim_is_basic(data.type)) return data.count * PMUSIM_SIZE_OF(data.type);
  PMUSIM_LAYOUT(layout, data.type);
  return data.count * layout->size;
}

/* Whether the data lie as they do in a message, and if so where. */
static __inline__ int pmusim_is_packed(struct pmusim_data data, char** bytes) {
  *bytes = data.start;
  if (pmusim_is_basic(data.type) || data.count == 0) return 1;
  PMUSIM_LAYOUT(layout, data.type);
  *bytes += layout->true_lower;
  return !layout->has_gaps && (data.count == 1 || layout->size == layout->upper - layout->lower);
}

/* A type may be freed while a request still uses it. */
static __inline__ void pmusim_hold_type(MPI_Datatype type) {
  if (type != MPI_DATATYPE_NULL && PMUSIM_KIND_OF(type) == PMUSIM_DERIVED)
    __atomic_add_fetch(&((struct pmusim_layout*)type)->references, 1, __ATOMIC_RELAXED);
}

PMUSIM_MPI void pmusim_release_type(MPI_Datatype type) {
  if (type == MPI_DATATYPE_NULL || PMUSIM_KIND_OF(type) != PMUSIM_DERIVED) return;
  struct pmusim_layout* layout = (struct pmusim_layout*)type;
  if (__atomic_sub_fetch(&layout->references, 1, __ATOMIC_ACQ_REL) != 0) return;
  free(layout->blocks);
  free(layout);
}

/* A column's blocks are single words, for which a call would cost several times the copy. */
static __inline__ void pmusim_copy_block(char* to, const char* from, long size) {
  const size_t misalignment = ((size_t)to | (size_t)from) & (size_t)(size - 1);
  if (size == 8 && misalignment == 0)
    memcpy(__builtin_assume_aligned(to, 8), __builtin_assume_aligned(from, 8), 8);
  else if (size == 4 && misalignment == 0)
    memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), 4);
  else
    memcpy(to, from, (size_t)size);
}

enum pmusim_direction { PMUSIM_PACK, PMUSIM_UNPACK };

/* Copies the first `size` bytes of the data to `packed`, or back. */
PMUSIM_MPI void pmusim_convert(enum pmusim_direction direction, struct pmusim_data data, char* packed,
                               long size) {
  char* bytes;
  if (pmusim_is_packed(data, &bytes)) {
    if (size > 0)
      memcpy(direction == PMUSIM_PACK ? packed : bytes, direction == PMUSIM_PACK ? bytes : packed,
             (size_t)size);
    return;
  }
  PMUSIM_LAYOUT(layout, data.type);
  const struct pmusim_block* const end = layout->blocks + layout->block_count;
  for (char* item = data.start; size > 0; item += layout->upper - layout->lower) {
    for (const struct pmusim_block* block = layout->blocks; block != end && size > 0; block++) {
      const long length = pmusim_lesser(block->size, size);
      if (direction == PMUSIM_PACK)
        pmusim_copy_block(packed, item + block->offset, length);
      else
        pmusim_copy_block(item + block->offset, packed, length);
      packed += length;
      size -= length;
    }
  }
}

/* Both have the same count and type. The gaps of `to` stay as they are. */
static __inline__ void pmusim_copy(struct pmusim_data to, struct pmusim_data from,
                                   struct pmusim_place place) {
  char* bytes;
  const long size = pmusim_size(from);
  if (pmusim_is_packed(from, &bytes)) {
    if (size > 0) memcpy(to.start + (bytes - from.start), bytes, (size_t)size);
    return;
  }
  bytes = (char*)pmusim_allocate(size, place);
  pmusim_convert(PMUSIM_PACK, from, bytes, size);
  pmusim_convert(PMUSIM_UNPACK, to, bytes, size);
  free(bytes);
}

#ifdef __cplusplus
}
#endif

#endif
