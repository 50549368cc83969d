#pragma once

#include <map>
#include <string>

#include "workloads/elf/symbols.h"

namespace pmusim {

// Which module each process has where, as a reader of perf.data learns it.
class MappedModules {
 public:
  explicit MappedModules(const Symbols& symbols);

  // For a mapping of code, which covers whatever was there. A file that is no module's is ignored.
  void map(int process, VirtAddr begin, Bytes size, Bytes offset, const std::string& file);
  void fork(int child, int parent);

  // What lies in no module, such as the kernel, keeps its value.
  [[nodiscard]] ModuleAddr find(int process, VirtAddr address) const;

 private:
  // By their starts. Each holds as far as the next, and has nothing in a gap.
  using Ranges = std::map<VirtAddr, std::optional<ModuleAddr>>;

  static std::optional<ModuleAddr> place_in(const Ranges& ranges, VirtAddr address);

  const Symbols& symbols_;
  std::map<std::string, ModuleId> by_file_;
  std::map<int, Ranges> processes_;
};

}  // namespace pmusim
