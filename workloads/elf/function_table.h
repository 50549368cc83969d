// Which symbol names each address of code. The rules are perf's, so that both tools show one profile.
#pragma once

#include <cstddef>
#include <vector>

#include "workloads/elf/elf_file.h"
#include "workloads/elf/symbols.h"

namespace pmusim {

// By address, and disjoint.
std::vector<Function> read_functions(const ElfFile& elf);

// The indexes of symbols that perf would show in place of the function around them: mapping symbols such
// as `$x`, and labels inside a function. read_functions ignores them.
std::vector<std::size_t> misleading_symbols(const ElfFile& elf);

// The stubs through which the file calls other modules, named as in `puts@plt`.
std::vector<Function> read_linkage_stubs(const ElfFile& elf);

}  // namespace pmusim
