#pragma once

#include <compare>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "pmu/exact/truth.h"
#include "workloads/elf/symbols.h"

namespace pmusim {

// Inlined is the innermost function in the source, where Function is the one in the symbol table.
enum class Level : std::uint8_t { Instruction, Line, Function, Inlined, Count };

inline constexpr EnumArray<Level, std::string_view> kLevelNames{
    {"instruction", "line", "function", "function"}};

// An instruction, a source line or a function.
struct Place {
  ModuleAddr address{};  // 0 for a line; its module's 0 for all code that no symbol covers
  std::string file;      // only for a line; or the name of an inlined function
  unsigned line = 0;

  auto operator<=>(const Place&) const = default;
};

// Groups and names the addresses of a run's modules.
class Places {
 public:
  Places(Symbols symbols, const std::deque<Truth::InstructionRow>& instructions);

  // At the level of lines, code without line data belongs to its function.
  [[nodiscard]] Place place_of(Level level, ModuleAddr address) const;
  // Such as `main+0x1c`, `sort.cpp:14` and `main`. No two places that ran have the same name.
  [[nodiscard]] std::string name_at(Level level, ModuleAddr address) const;

  [[nodiscard]] std::string name_of(const SourceLine& line) const;

  [[nodiscard]] const Variable* variable_at(ModuleAddr address) const {
    return symbols_.variable_at(address);
  }
  [[nodiscard]] std::vector<InlinedCall> inlined_at(ModuleAddr address) const {
    return symbols_.inlined_at(address);
  }
  [[nodiscard]] const Function* function_at(ModuleAddr address) const {
    return symbols_.function_at(address);
  }
  [[nodiscard]] const Symbols& symbols() const { return symbols_; }
  // No two files have the same name. All the JIT code of one process has one.
  [[nodiscard]] std::string module_name(ModuleAddr address) const;
  [[nodiscard]] bool is_jit(ModuleAddr address) const;
  // The truth knows JIT code by where it was entered, since its names may come later.
  [[nodiscard]] ModuleAddr function_of_routine(ModuleAddr routine) const {
    return is_jit(routine) ? place_of(Level::Function, routine).address : routine;
  }
  // Whether it is in one of the system's libraries.
  [[nodiscard]] bool is_in_system_library(ModuleAddr address) const;
  [[nodiscard]] std::optional<SourceLine> line_at(ModuleAddr address) const;

 private:
  [[nodiscard]] std::string function_name(ModuleAddr address) const;
  [[nodiscard]] const Module* module_at(ModuleAddr address) const;
  void name_modules();

  [[nodiscard]] const std::string& normal_path(const std::string& file) const;

  Symbols symbols_;
  std::vector<std::string> module_names_;
  std::map<ModuleAddr, std::string> function_names_;
  // JIT code that was patched or compiled again under one name is one function, which its first version
  // stands for.
  std::map<ModuleAddr, ModuleAddr> first_versions_;
  std::vector<std::string> files_;
  // Thousands of lines share each file.
  mutable std::map<std::string, std::string> normal_paths_;
  mutable std::map<std::string, std::string> file_names_;
};

}  // namespace pmusim
