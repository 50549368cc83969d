#include "pmu/perf_data/mapped_modules.h"

#include <algorithm>

namespace pmusim {

MappedModules::MappedModules(const Symbols& symbols) : symbols_(symbols) {
  for (const Module& module : symbols.modules())
    by_file_.emplace(module.file, static_cast<ModuleId>(by_file_.size()));
}

std::optional<ModuleAddr> MappedModules::place_in(const Ranges& ranges, VirtAddr address) {
  const auto after = ranges.upper_bound(address);
  if (after == ranges.begin()) return std::nullopt;
  const auto& [begin, place] = *std::prev(after);
  return place ? std::optional(*place + (address - begin)) : std::nullopt;
}

void MappedModules::map(int process, VirtAddr begin, Bytes size, Bytes offset, const std::string& file) {
  const auto module = by_file_.find(file);
  if (module == by_file_.end() || begin + size <= begin) return;
  VirtAddr linked = VirtAddr{} + offset;
  for (const Segment& segment : symbols_.segments_of(module->second))
    if (segment.permissions.execute && round_down(segment.file_offset, kPageSize) == offset)
      linked = round_down(segment.address, kPageSize);
  Ranges& ranges = processes_[process];
  const std::optional<ModuleAddr> beyond = place_in(ranges, begin + size);
  ranges.erase(ranges.lower_bound(begin), ranges.lower_bound(begin + size));
  ranges[begin] = in_module(module->second, linked);
  ranges[begin + size] = beyond;
}

void MappedModules::fork(int child, int parent) { processes_[child] = processes_[parent]; }

ModuleAddr MappedModules::find(int process, VirtAddr address) const {
  const auto ranges = processes_.find(process);
  return (ranges == processes_.end() ? std::nullopt : place_in(ranges->second, address))
      .value_or(ModuleAddr{raw(address)});
}

}  // namespace pmusim
