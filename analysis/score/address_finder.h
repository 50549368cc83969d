#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "analysis/run/run.h"

namespace pmusim {

// A number by which a tool names code, and what else it says of it.
struct ToolAddress {
  enum class Kind : std::uint8_t {
    InProcess,  // or as linked
    InFile,
    InModule  // from where the module was loaded, as dladdr has it
  };

  std::uint64_t value = 0;
  Kind kind = Kind::InProcess;
  std::string module;  // its file; this and the next may be empty
  std::string function;

  auto operator<=>(const ToolAddress&) const = default;
};

// Finds the module that a tool means. Processes may have different ones at an address, and JIT code may have
// been replaced there, so it prefers a place that ran, and then one in the function that the tool names.
class AddressFinder {
 public:
  explicit AddressFinder(const Run& run);

  ModuleAddr find(const ToolAddress& address);
  // Whether an instruction that ran starts there.
  [[nodiscard]] bool has_run(ModuleAddr place) const;
  [[nodiscard]] bool names_module(const std::string& file) const;

 private:
  [[nodiscard]] std::vector<ModuleAddr> candidates_for(const ToolAddress& address) const;
  [[nodiscard]] bool is_within_instruction(ModuleAddr place) const;

  const Run& run_;
  std::vector<ModuleAddr> executed_;  // in order
  std::map<ToolAddress, ModuleAddr> found_;
};

}  // namespace pmusim
