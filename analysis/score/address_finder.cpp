#include "analysis/score/address_finder.h"

#include <algorithm>
#include <filesystem>

#include "workloads/elf/names.h"

namespace pmusim {
namespace {

// By its name in the guest, or in the run folder.
bool is_called(const Module& module, const std::string& file) {
  const std::filesystem::path name = std::filesystem::path(file).filename();
  return name == module.name() || name == std::filesystem::path(module.file).filename();
}

}  // namespace

AddressFinder::AddressFinder(const Run& run) : run_(run) {
  for (const Truth::InstructionRow& row : run.instructions()) executed_.push_back(row.address);
  std::ranges::sort(executed_);
}

bool AddressFinder::has_run(ModuleAddr place) const { return std::ranges::binary_search(executed_, place); }

bool AddressFinder::is_within_instruction(ModuleAddr place) const {
  const auto after = std::ranges::upper_bound(executed_, place);
  return after != executed_.begin() && place - *std::prev(after) < Bytes{kLongestInstruction};
}

bool AddressFinder::names_module(const std::string& file) const {
  return std::ranges::any_of(run_.places().symbols().modules(),
                             [&](const Module& module) { return is_called(module, file); });
}

std::vector<ModuleAddr> AddressFinder::candidates_for(const ToolAddress& address) const {
  using enum ToolAddress::Kind;
  const Symbols& symbols = run_.places().symbols();
  const VirtAddr given{address.value};
  std::vector<ModuleAddr> places;
  if (module_of(ModuleAddr{address.value}) != ModuleId::Program) return {ModuleAddr{address.value}};
  if (address.kind == InProcess)
    for (const Truth::ProcessRow& process : run_.truth().processes)
      for (const Truth::Load& load : process.loads)
        if (load.begin <= given && given < load.end)
          places.push_back(in_module(load.module, given - load.bias));

  for (std::size_t index = 0; const Module& module : symbols.modules()) {
    const auto id = static_cast<ModuleId>(index++);
    if (address.kind == InFile) {
      places.push_back(symbols.address_of(id, Bytes{address.value}));
    } else if (address.kind == InModule && !symbols.segments_of(id).empty()) {
      const VirtAddr base = round_down(symbols.segments_of(id).front().address, kPageSize);
      places.push_back(in_module(id, base + Bytes{address.value}));
    } else if (id == ModuleId::Program || module.jit_of || is_called(module, address.module)) {
      places.push_back(in_module(id, given));
    }
  }
  const auto keep_if_any = [&](const auto& fits) {
    const auto misfit = [&](ModuleAddr place) { return !fits(symbols.modules()[raw(module_of(place))]); };
    if (!std::ranges::all_of(places, misfit)) std::erase_if(places, misfit);
  };
  keep_if_any([&](const Module& module) { return is_called(module, address.module); });
  keep_if_any([&](const Module& module) { return address.module.ends_with(module.file); });
  return places;
}

ModuleAddr AddressFinder::find(const ToolAddress& address) {
  const auto [entry, is_new] = found_.try_emplace(address, ModuleAddr{address.value});
  if (!is_new) return entry->second;
  std::vector<ModuleAddr> places = candidates_for(address);
  const auto ran =
      std::ranges::stable_partition(places, [&](ModuleAddr place) { return is_within_instruction(place); });
  if (ran.begin() != places.begin()) places.erase(ran.begin(), places.end());
  const auto named = std::ranges::find_if(places, [&](ModuleAddr place) {
    const Function* function = run_.places().function_at(place);
    return places.size() == 1 || (function ? short_name(function->symbol) == short_name(address.function)
                                           : address.function.empty());
  });
  if (!places.empty()) entry->second = named == places.end() ? places.front() : *named;
  return entry->second;
}

}  // namespace pmusim
