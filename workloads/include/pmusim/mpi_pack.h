/* The calls of <mpi.h> that pack data into a buffer of the program's, as they lie in a message. */
#ifndef PMUSIM_MPI_PACK_H
#define PMUSIM_MPI_PACK_H

#include <pmusim/mpi_layout.h>

#ifdef __cplusplus
extern "C" {
#endif

PMUSIM_MPI int pmusim_convert_at(enum pmusim_direction direction, struct pmusim_data data, char* packed,
                                 int room, int* position, MPI_Comm comm, struct pmusim_place place) {
  pmusim_check(comm, place);
  pmusim_check_data(data, place);
  const long size = pmusim_size(data);
  pmusim_require(*position >= 0 && *position + size <= room, "the packed buffer is too small", place);
  pmusim_convert(direction, data, packed + *position, size);
  return *position += (int)size, MPI_SUCCESS;
}

PMUSIM_MPI int MPI_Pack(const void* buffer, int count, MPI_Datatype type, void* packed, int room,
                        int* position, MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_convert_at(PMUSIM_PACK, pmusim_data_at(buffer, count, type), (char*)packed, room, position,
                           comm, place);
}

PMUSIM_MPI int MPI_Unpack(const void* packed, int room, int* position, void* buffer, int count,
                          MPI_Datatype type, MPI_Comm comm) {
  PMUSIM_HERE;
  return pmusim_convert_at(PMUSIM_UNPACK, pmusim_data_at(buffer, count, type), (char*)packed, room, position,
                           comm, place);
}

PMUSIM_MPI int MPI_Pack_size(int count, MPI_Datatype type, MPI_Comm comm, int* size) {
  PMUSIM_HERE;
  const struct pmusim_data data = pmusim_data_at(NULL, count, type);
  pmusim_check(comm, place);
  pmusim_check_data(data, place);
  const long bytes = pmusim_size(data);
  return *size = bytes == (int)bytes ? (int)bytes : MPI_UNDEFINED, MPI_SUCCESS;
}

#ifdef __cplusplus
}
#endif

#endif
