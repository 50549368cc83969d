#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "models/base/ids.h"
#include "models/memory/page_frame.h"

namespace pmusim {

// One generation of a process's JIT code.
struct JitModule {
  struct Symbol {
    Bytes size{};
    std::string name;
  };

  std::map<VirtAddr, Symbol> symbols;   // by their starts, and disjoint
  std::map<VirtAddr, PageBytes> pages;  // with the instructions that were fetched, and zeros between
};

// Numbers a run's modules, and keeps them. This class itself counts all code as the program's.
class ModuleRegistry {
 public:
  virtual ~ModuleRegistry() = default;

  // Files with the same contents are one module. A separate debug file is looked for beside `host`.
  virtual ModuleId add_file(const std::string& /*guest_path*/, const std::string& /*contents*/,
                            const std::filesystem::path& /*host*/) {
    return ModuleId::Program;
  }
  virtual ModuleId add_jit(ProcessId /*process*/) { return ModuleId::Program; }
  // Once the process has stopped running it.
  virtual void complete_jit(ModuleId /*module*/, const JitModule& /*contents*/) {}

  // Empty if the module has none.
  [[nodiscard]] virtual std::span<const std::byte> build_id_of(ModuleId /*module*/) const { return {}; }
};

}  // namespace pmusim
