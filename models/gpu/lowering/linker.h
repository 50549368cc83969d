#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "models/gpu/ptx/module.h"

namespace pmusim::device {

struct LoadedModule {
  ptx::Module source;
  ModuleAddr code{};
  std::map<const ptx::Variable*, VirtAddr> addresses;  // of its global and constant variables
};

struct LinkedFunction {
  const LoadedModule* module = nullptr;
  const ptx::Function* source = nullptr;

  [[nodiscard]] ModuleAddr address() const { return module->code + source->code_offset; }
  bool operator==(const LinkedFunction&) const = default;
  bool operator<(const LinkedFunction& other) const { return address() < other.address(); }
};

struct LinkedVariable {
  const ptx::Variable* source = nullptr;
  VirtAddr address{};  // if it is global or constant
};

// A program's modules. A name means what its own module defines, or else what any other makes visible.
class Linker {
 public:
  LoadedModule& add(const ptx::Image& image);

  [[nodiscard]] std::optional<LinkedFunction> function(const LoadedModule& user, std::string_view name) const;
  [[nodiscard]] std::optional<LinkedVariable> variable(const LoadedModule& user, std::string_view name) const;
  // What an indirect call may reach.
  [[nodiscard]] std::set<LinkedFunction> functions_with_taken_address() const;

  std::deque<LoadedModule>& modules() { return modules_; }

 private:
  // By module and name. Visible names are there a second time, under no module.
  template <class Symbol>
  using Symbols = std::map<std::pair<const LoadedModule*, std::string_view>, Symbol>;

  std::deque<LoadedModule> modules_;
  Symbols<LinkedFunction> functions_;
  Symbols<std::pair<const LoadedModule*, const ptx::Variable*>> variables_;
};

}  // namespace pmusim::device
