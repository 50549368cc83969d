#include "models/os/module_map.h"

#include <algorithm>

#include "models/os/elf_headers.h"
#include "models/os/layout.h"
#include "models/os/page_sources.h"

namespace pmusim {

void ModuleMap::inherit(const ModuleMap& parent) {
  loads_ = parent.loads_;
  biases_ = parent.biases_;
  program_ = parent.program_;
  jit.inherit_names(parent.jit);
}

std::optional<ModuleLoad> ModuleMap::note_code(const Mapping& mapping) {
  const MappedFile* source = file_of(mapping);
  if (!source) return std::nullopt;
  RegularFile& file = source->contents();
  const std::optional<ElfHeaders> elf = read_elf_headers(file);
  if (!elf) return std::nullopt;
  // Two segments may share a page of the file, so the code's is asked first.
  const auto holds_start = [&](const Segment& each) {
    return each.permissions.execute && mapping.offset >= round_down(each.file_offset, kPageSize) &&
           mapping.offset < each.file_offset + each.file_size;
  };
  const auto segment = std::ranges::find_if(elf->segments, holds_start);
  if (segment == elf->segments.end()) return std::nullopt;

  if (!file.module) file.module = registry_.add_file(source->path(), file.whole(), file.host_path());
  const Bytes bias = mapping.begin - (segment->address + mapping.offset - segment->file_offset);
  const ModuleLoad load{elf->begin() + bias, elf->end() + bias, *file.module, bias};
  if (load.begin >= load.end) return std::nullopt;
  if (const ModuleLoad* known = load_at(mapping.begin);
      known && known->module == load.module && known->bias == bias)
    return std::nullopt;

  if (biases_.empty()) program_ = load.module;
  for (auto other = loads_.upper_bound(load.begin); other != loads_.end() && other->second.begin < load.end;)
    other = loads_.erase(other);
  biases_[load.module] = bias;
  return loads_[load.end] = load;
}

void ModuleMap::note_unmapping(VirtAddr begin, Bytes size) {
  for (auto load = loads_.upper_bound(begin); load != loads_.end() && load->first <= begin + size;)
    load = load->second.begin >= begin ? loads_.erase(load) : std::next(load);
}

const ModuleLoad* ModuleMap::load_at(VirtAddr address) const {
  const auto load = loads_.upper_bound(address);
  return load != loads_.end() && load->second.begin <= address ? &load->second : nullptr;
}

bool ModuleMap::holds_jit(VirtAddr address) const {
  const Mapping* mapping = memory_.mappings().at(address);
  if (!mapping || !mapping->permissions.execute || mapping->begin == kSignalReturn) return false;
  const MappedFile* file = file_of(*mapping);
  return load_at(address) == nullptr || file == nullptr || !file->contents().module;
}

std::optional<ModuleLoad> ModuleMap::jit_at(VirtAddr address) const {
  const JitCode::Stretch stretch = jit.stretch_at(address);
  const std::optional<ModuleId> module = jit.module_if_any(stretch.generation);
  if (!module || !holds_jit(address)) return std::nullopt;
  const Mapping part = memory_.mappings().at(address)->clipped(stretch.begin, stretch.end);
  return ModuleLoad{part.begin, part.end, *module};
}

ModuleAddr ModuleMap::place_of(VirtAddr pc) {
  if (holds_jit(pc)) jit.module_for(jit.stretch_at(pc).generation);
  return find(pc);
}

ModuleAddr ModuleMap::find(VirtAddr address) const {
  if (const std::optional<ModuleLoad> stretch = jit_at(address)) return in_module(stretch->module, address);
  if (const ModuleLoad* load = load_at(address)) return in_module(load->module, address - load->bias);
  if (round_down(address, kPageSize) == kSignalReturn || address >= kUserSpaceEnd)
    return unrelocated(address);
  return in_module(program_, address);
}

VirtAddr ModuleMap::address_of(ModuleAddr place) const {
  if (raw(module_of(place)) >= kMostModules) return VirtAddr{raw(place)};
  const auto bias = biases_.find(module_of(place));
  const VirtAddr linked = linked_address(place);
  return bias == biases_.end() || linked + 1_B >= kSignalReturn ? linked : linked + bias->second;
}

std::optional<VirtAddr> ModuleMap::note_decoded(const Instruction& instruction,
                                                std::span<const std::byte> encoding) {
  return holds_jit(instruction.pc) ? std::optional(jit.note_decoded(instruction, encoding)) : std::nullopt;
}

void ModuleMap::note_rewritten(VirtAddr pc) {
  if (holds_jit(pc)) jit.note_rewritten(pc, memory_.mappings().at(pc)->end);
}

}  // namespace pmusim
