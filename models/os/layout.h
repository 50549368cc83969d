// Where things lie in a guest's address space.
#pragma once

#include "models/memory/page_table.h"

namespace pmusim {

// From the top: the stack, a gap so wide that any overflow lands in it, and mappings, which grow down
// towards the heap and the image.
inline constexpr VirtAddr kStackTop = kUserSpaceEnd - kPageSize;
inline constexpr VirtAddr kMappingsTop = kUserSpaceEnd - 1024_GiB;
inline constexpr VirtAddr kSignalReturn = kMappingsTop;  // the code to which handlers return
inline constexpr ModuleAddr kSignalReturnCode = unrelocated(kSignalReturn);
// Of a position-independent program: two thirds of the way up, as on Linux.
inline constexpr VirtAddr kProgramBase{0x5555'5555'4000};
// The most by which the seed moves each of those, unless the program is static and has fixed addresses.
inline constexpr Bytes kLayoutSpread = 1_GiB;
inline constexpr VirtAddr kLowestMapping{0x1000};
inline constexpr Bytes kDefaultStackSize = 8_MiB;

}  // namespace pmusim
