#include "analysis/run/places.h"

#include <fmt/core.h>

#include <set>

#include "analysis/run/distinct_names.h"
#include "models/os/layout.h"
#include "workloads/elf/names.h"

namespace pmusim {
namespace {

// All of a module's code that has no symbol counts as one function.
ModuleAddr start_of_function(const Function* function, ModuleAddr address) {
  return function ? function->start : in_module(module_of(address), VirtAddr{});
}

}  // namespace

Places::Places(Symbols symbols, const std::deque<Truth::InstructionRow>& instructions)
    : symbols_(std::move(symbols)) {
  name_modules();
  std::map<std::pair<std::string, std::string>, ModuleAddr> jit_functions;  // by module and name
  std::set<ModuleAddr> starts;
  std::set<std::string> files;
  std::vector<FunctionIdentity> functions;
  for (const Truth::InstructionRow& row : instructions) {
    const std::string file = line_at(row.address).value_or(SourceLine{}).file;
    files.insert(file);
    const Function* function = function_at(row.address);
    const ModuleAddr start = start_of_function(function, row.address);
    if (!starts.insert(start).second) continue;
    const std::string module = module_name(start);
    if (is_jit(start)) {
      const auto [first, is_new] =
          jit_functions.try_emplace({module, function ? function->symbol : ""}, start);
      first_versions_[start] = first->second;
      if (!is_new) continue;
    }
    if (function) functions.push_back({function->symbol, file, start, module});
  }
  files_.assign(files.begin(), files.end());
  const std::vector<std::string> names = distinct_function_names(functions);
  for (std::size_t index = 0; index < functions.size(); ++index)
    function_names_[functions[index].start] = names[index];
}

void Places::name_modules() {
  std::vector<std::string> paths;
  for (const Module& module : symbols_.modules())
    if (!module.jit_of) paths.push_back(module.path);
  std::map<std::string, unsigned> versions;  // a file may have been replaced while the run lasted
  for (const Module& module : symbols_.modules()) {
    const unsigned version = module.jit_of ? 1 : ++versions[module.path];
    module_names_.push_back((module.jit_of ? module.name() : distinct_file_name(module.path, paths)) +
                            (version == 1 ? "" : fmt::format(" #{}", version)));
  }
}

const Module* Places::module_at(ModuleAddr address) const {
  const std::size_t index = raw(module_of(address));
  return index < symbols_.modules().size() ? &symbols_.modules()[index] : nullptr;
}

// The code to which a signal's handler returns is the kernel's, though it runs as the user.
std::string Places::module_name(ModuleAddr address) const {
  const bool is_kernels =
      module_at(address) == nullptr || round_down(address, kPageSize) == kSignalReturnCode;
  return is_kernels ? std::string(kKernelName) : module_names_[raw(module_of(address))];
}

bool Places::is_jit(ModuleAddr address) const {
  const Module* module = module_at(address);
  return module != nullptr && module->jit_of.has_value();
}

bool Places::is_in_system_library(ModuleAddr address) const {
  return module_of(address) != ModuleId::Program && module_at(address) != nullptr &&
         module_at(address)->is_system_library();
}

std::optional<SourceLine> Places::line_at(ModuleAddr address) const {
  std::optional<SourceLine> line = symbols_.line_at(address);
  const auto is_ours = [&] {
    return line && line->file.find("pmusim/cuda") != std::string::npos;
  };  // built in, to the user's mind
  for (const InlinedCall& call : is_ours() ? inlined_at(address) : std::vector<InlinedCall>())
    if (is_ours()) line = call.site;
  if (!line || line->line == 0) return std::nullopt;  // DWARF's mark for code that comes from no line
  return SourceLine{normal_path(line->file), line->line};
}

const std::string& Places::normal_path(const std::string& file) const {
  const auto [entry, is_new] = normal_paths_.try_emplace(file);
  if (is_new) entry->second = std::filesystem::path(file).lexically_normal();
  return entry->second;
}

Place Places::place_of(Level level, ModuleAddr address) const {
  if (level == Level::Instruction || address == kKernelAddress || address == kFoldedAddress) return {address};
  if (level == Level::Inlined) return {.file = name_at(level, address)};
  if (level == Level::Line)
    if (const std::optional<SourceLine> line = line_at(address))
      return {.file = line->file, .line = line->line};
  const ModuleAddr start = start_of_function(function_at(address), address);
  const auto first = first_versions_.find(start);
  return {first == first_versions_.end() ? start : first->second};
}

std::string Places::name_at(Level level, ModuleAddr address) const {
  if (address == kKernelAddress) return std::string(kKernelName);
  if (address == kFoldedAddress) return std::string(kFoldedName);
  const Function* function = function_at(address);
  if (level == Level::Instruction) {
    if (function) return fmt::format("{}+{:#x}", function_name(address), raw(address - function->start));
    const bool is_programs = module_of(address) == ModuleId::Program;
    return fmt::format("{}{:#x}", is_programs ? "" : module_name(address) + '+',
                       raw(linked_address(address)));
  }
  if (level == Level::Line) {
    if (const std::optional<SourceLine> line = line_at(address)) return name_of(*line);
  }
  if (level == Level::Inlined)
    if (const std::vector<InlinedCall> calls = inlined_at(address); !calls.empty())
      return calls.front().callee;
  return function_name(address);
}

std::string Places::name_of(const SourceLine& line) const {
  const auto [entry, is_new] = file_names_.try_emplace(line.file);
  if (is_new) entry->second = distinct_file_name(normal_path(line.file), files_);
  return fmt::format("{}:{}", entry->second, line.line);
}

std::string Places::function_name(ModuleAddr address) const {
  const Function* function = function_at(address);
  if (!function)
    return symbols_.modules().size() == 1 || module_at(address) == nullptr
               ? "[unknown]"
               : fmt::format("[{}]", module_name(address));
  const auto known = function_names_.find(place_of(Level::Function, address).address);
  return known == function_names_.end() ? short_name(function->symbol) : known->second;
}

}  // namespace pmusim
