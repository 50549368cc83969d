/* The operations by which <mpi.h> reduces, and the room for their operands. */
#ifndef PMUSIM_MPI_OPERATIONS_H
#define PMUSIM_MPI_OPERATIONS_H

#include <pmusim/mpi_layout.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMUSIM_EACH(Type, result)                                          \
  for (long i = 0; i < later.count; i++) {                                 \
    const Type a = ((const Type*)earlier)[i], b = ((Type*)later.start)[i]; \
    ((Type*)later.start)[i] = result;                                      \
  }                                                                        \
  return
#define PMUSIM_ARITHMETIC(Type)                                      \
  if (op == MPI_SUM) {                                               \
    PMUSIM_EACH(Type, (Type)(a + b));                                \
  }                                                                  \
  if (op <= MPI_LXOR) {                                              \
    PMUSIM_EACH(Type, (Type)(op == MPI_PROD               ? a * b    \
                             : op == MPI_LAND             ? a && b   \
                             : op == MPI_LOR              ? a || b   \
                             : op == MPI_LXOR             ? !a != !b \
                             : (a < b) == (op == MPI_MIN) ? a        \
                                                          : b));     \
  }
#define PMUSIM_INTEGER(Type)                                                           \
  PMUSIM_ARITHMETIC(Type)                                                              \
  if (op <= MPI_BXOR) {                                                                \
    PMUSIM_EACH(Type, (Type)(op == MPI_BAND ? a & b : op == MPI_BOR ? a | b : a ^ b)); \
  }
#define PMUSIM_LOCATED(Type)                                                                                 \
  if (op >= MPI_MINLOC) {                                                                                    \
    typedef struct {                                                                                         \
      Type value;                                                                                            \
      int index;                                                                                             \
    } Pair;                                                                                                  \
    PMUSIM_EACH(                                                                                             \
        Pair, (a.value == b.value ? a.index < b.index : (a.value < b.value) == (op == MPI_MINLOC)) ? a : b); \
  }
#define PMUSIM_COMPLEX_ARITHMETIC(Type)                                                            \
  if (op <= MPI_PROD) {                                                                            \
    const Type* a = (const Type*)earlier;                                                          \
    for (Type* b = (Type*)later.start; b < (Type*)later.start + 2 * later.count; a += 2, b += 2) { \
      const Type real = op == MPI_SUM ? a[0] + b[0] : a[0] * b[0] - a[1] * b[1];                   \
      b[1] = op == MPI_SUM ? a[1] + b[1] : a[0] * b[1] + a[1] * b[0];                              \
      b[0] = real;                                                                                 \
    }                                                                                              \
    return;                                                                                        \
  }

static __inline__ int pmusim_is_users(MPI_Op op) { return op > MPI_MAXLOC; }
static __inline__ int pmusim_commutes(MPI_Op op) { return !pmusim_is_users(op) || op % 2; }

/* `earlier` is the operand of the lower ranks. The result replaces the other. */
PMUSIM_MPI void pmusim_combine(const void* earlier, struct pmusim_data later, MPI_Op op,
                               struct pmusim_place place) {
  if (later.count == 0) return;
  if (pmusim_is_users(op)) {
    int count = (int)later.count;
    ((MPI_User_function*)(op / 2))((void*)earlier, later.start, &count, &later.type);
    return;
  }
  const MPI_Datatype alike = PMUSIM_TYPE(PMUSIM_SIZE_OF(later.type), 0, PMUSIM_KIND_OF(later.type));
  /* clang-format off */
  switch (op <= MPI_OP_NULL ? MPI_DATATYPE_NULL : alike) {
    case MPI_SIGNED_CHAR: PMUSIM_INTEGER(signed char) break;
    case MPI_UNSIGNED_CHAR: PMUSIM_INTEGER(unsigned char) break;
    case MPI_SHORT: PMUSIM_INTEGER(short) break;
    case MPI_UNSIGNED_SHORT: PMUSIM_INTEGER(unsigned short) break;
    case MPI_INT: PMUSIM_INTEGER(int) break;
    case MPI_UNSIGNED: PMUSIM_INTEGER(unsigned) break;
    case MPI_LONG: PMUSIM_INTEGER(long) break;
    case MPI_UNSIGNED_LONG: PMUSIM_INTEGER(unsigned long) break;
    case MPI_FLOAT: PMUSIM_ARITHMETIC(float) break;
    case MPI_DOUBLE: PMUSIM_ARITHMETIC(double) break;
    case MPI_LONG_DOUBLE: PMUSIM_ARITHMETIC(long double) break;
    case MPI_C_FLOAT_COMPLEX: PMUSIM_COMPLEX_ARITHMETIC(float) break;
    case MPI_C_DOUBLE_COMPLEX: PMUSIM_COMPLEX_ARITHMETIC(double) break;
    case MPI_C_LONG_DOUBLE_COMPLEX: PMUSIM_COMPLEX_ARITHMETIC(long double) break;
    case MPI_SHORT_INT: PMUSIM_LOCATED(short) break;
    case MPI_2INT: PMUSIM_LOCATED(int) break;
    case MPI_FLOAT_INT: PMUSIM_LOCATED(float) break;
    case MPI_LONG_INT: PMUSIM_LOCATED(long) break;
    case MPI_DOUBLE_INT: PMUSIM_LOCATED(double) break;
    case MPI_LONG_DOUBLE_INT: PMUSIM_LOCATED(long double) break;
    default: break;
  }
  /* clang-format on */
  pmusim_require(0, "the operation does not apply to this type", place);
}

/* Room for several operands, each laid out as the program's is. */
struct pmusim_operands {
  void* memory;
  struct pmusim_data first;
  long stride;
};

static __inline__ struct pmusim_operands pmusim_new_operands(struct pmusim_data like, long number,
                                                             struct pmusim_place place) {
  long lowest = 0, stride = pmusim_size(like);
  if (!pmusim_is_basic(like.type) && like.count > 0) {
    PMUSIM_LAYOUT(layout, like.type);
    const long last = (like.count - 1) * (layout->upper - layout->lower), alignment = __BIGGEST_ALIGNMENT__;
    lowest = (pmusim_lesser(layout->lower, layout->true_lower) + pmusim_lesser(last, 0)) & -alignment;
    const long highest = pmusim_greater(layout->upper, layout->true_upper) + pmusim_greater(last, 0);
    stride = (highest - lowest + alignment - 1) & -alignment;
  }
  struct pmusim_operands operands = {pmusim_allocate(number * stride, place), like, stride};
  operands.first.start = (char*)operands.memory - lowest;
  return operands;
}

static __inline__ struct pmusim_data pmusim_operand(struct pmusim_operands operands, long index) {
  operands.first.start += index * operands.stride;
  return operands.first;
}

PMUSIM_MPI int MPI_Op_create(MPI_User_function* function, int commutes, MPI_Op* op) {
  PMUSIM_HERE;
  pmusim_require(function != NULL, "the function is null", place);
  return *op = 2 * (MPI_Op)function + (commutes != 0), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Op_free(MPI_Op* op) {
  PMUSIM_HERE;
  pmusim_require(pmusim_is_users(*op), "the operation is a predefined one", place);
  return *op = MPI_OP_NULL, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Op_commutative(MPI_Op op, int* commutes) {
  return *commutes = pmusim_commutes(op), MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Reduce_local(const void* in, void* in_and_out, int count, MPI_Datatype type, MPI_Op op) {
  PMUSIM_HERE;
  const struct pmusim_data data = pmusim_data_at(in_and_out, count, type);
  pmusim_check_data(data, place);
  return pmusim_combine(in, data, op, place), MPI_SUCCESS;
}

#ifdef __cplusplus
}
#endif

#endif
