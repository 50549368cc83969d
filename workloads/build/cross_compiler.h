// The compilers that Make and CMake run: `pmusim cc`, `c++`, `nvcc`, `mpicc` and `mpicxx`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pmusim {

enum class CompilerName : std::uint8_t { Cc, Cxx, Nvcc, Mpicc, Mpicxx };

// Does as a build system asks, after pmusim's flags and with its headers. Returns the compiler's status.
int run_cross_compiler(CompilerName name, const std::vector<std::string>& arguments);

}  // namespace pmusim
