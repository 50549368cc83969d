#include "workloads/elf/variable_table.h"

#include <algorithm>
#include <tuple>

namespace pmusim {

std::vector<Variable> read_variables(const ElfFile& elf) {
  std::vector<Variable> variables;
  for (const Elf64_Sym& symbol : elf.symbols()) {
    const Elf64_Shdr* section = elf.section_of(symbol);
    if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_size == 0 || section == nullptr ||
        (section->sh_flags & SHF_ALLOC) == 0)
      continue;
    variables.push_back(
        {ModuleAddr{symbol.st_value}, Bytes{symbol.st_size}, std::string(elf.name_of(symbol))});
  }
  // Of aliases, such as `environ` and `__environ`, the one with fewest underscores is the one that people
  // use.
  std::ranges::sort(variables, {}, [](const Variable& each) {
    return std::tuple(each.start, each.symbol.find_first_not_of('_'), std::string_view(each.symbol));
  });
  const auto aliases = std::ranges::unique(variables, {}, &Variable::start);
  variables.erase(aliases.begin(), aliases.end());
  return variables;
}

}  // namespace pmusim
