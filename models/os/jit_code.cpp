#include "models/os/jit_code.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "models/memory/page_table.h"

namespace pmusim {
namespace {

std::optional<std::uint64_t> take_hexadecimal(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, 16);
  text = {end, text.end()};
  return error == std::errc() ? std::optional(value) : std::nullopt;
}

}  // namespace

// As tools/perf/Documentation/jit-interface.txt has it: a start and a size in hexadecimal, and then the name.
std::optional<JitCode::MapLine> JitCode::parse(std::string_view line) {
  const std::optional<std::uint64_t> start = take_hexadecimal(line);
  const std::optional<std::uint64_t> size = take_hexadecimal(line);
  const std::size_t first = line.find_first_not_of(" \t\r");
  if (!start || !size || *size == 0 || first == std::string_view::npos || *start >= raw(kUserSpaceEnd) ||
      *size > raw(kUserSpaceEnd) - *start)
    return std::nullopt;
  return MapLine{VirtAddr{*start},
                 {Bytes{*size}, std::string(line.substr(first, line.find_last_not_of(" \t\r") + 1 - first))}};
}

void JitCode::inherit_names(const JitCode& parent) {
  for (const Generation& generation : parent.generations_)
    for (const auto& [start, symbol] : generation.contents.symbols) name(0, {start, symbol});
}

JitCode::Stretch JitCode::stretch_at(VirtAddr address) const {
  const auto next = generation_from_.upper_bound(address);
  const auto& [begin, generation] = *std::prev(next);
  return {begin, next == generation_from_.end() ? kUserSpaceEnd : next->first, generation};
}

std::optional<ModuleId> JitCode::module_if_any(unsigned generation) const {
  return generations_[generation].module;
}

ModuleId JitCode::module_for(unsigned generation) {
  std::optional<ModuleId>& module = generations_[generation].module;
  if (!module) module = registry_.add_jit(process_);
  return *module;
}

auto JitCode::symbol_at(unsigned generation, VirtAddr address) const
    -> const std::pair<const VirtAddr, JitModule::Symbol>* {
  const auto& symbols = generations_[generation].contents.symbols;
  const auto after = symbols.upper_bound(address);
  if (after == symbols.begin()) return nullptr;
  const auto& entry = *std::prev(after);
  return address - entry.first < entry.second.size ? &entry : nullptr;
}

// Until it has a name, a routine is all that falls through or branches from where it was entered.
VirtAddr JitCode::note_decoded(const Instruction& instruction, std::span<const std::byte> encoding) {
  const VirtAddr pc = instruction.pc;
  const Stretch stretch = stretch_at(pc);
  for (VirtAddr at = pc; const std::byte byte : encoding) {
    generations_[stretch.generation]
        .contents.pages[round_down(at, kPageSize)][raw(offset_in(at, kPageSize))] = byte;
    at += 1_B;
  }

  VirtAddr routine = pc;
  if (const auto* symbol = symbol_at(stretch.generation, pc))
    routine = symbol->first;
  else if (const auto known = continuations_.find(pc); known != continuations_.end())
    routine = known->second;
  if (routines_.insert(routine).second) entered_in_[routine].push_back(stretch.generation);

  const Flow flow = instruction.flow;
  if (flow != Flow::Jump && flow != Flow::IndirectJump && flow != Flow::Return)
    continuations_.emplace(instruction.fall_through(), routine);
  if (flow == Flow::Conditional) continuations_.emplace(instruction.direct_target(), routine);
  return routine;
}

// All of the routine counts as new, though some of its bytes may be as they were.
void JitCode::note_rewritten(VirtAddr pc, VirtAddr mapping_end) {
  if (const auto* symbol = symbol_at(stretch_at(pc).generation, pc)) {
    replace(symbol->first, symbol->first + symbol->second.size);
  } else if (const auto next = routines_.upper_bound(pc); next != routines_.begin()) {
    replace(*std::prev(next), next == routines_.end() ? mapping_end : std::min(*next, mapping_end));
  }
}

unsigned JitCode::latest_generation_in(VirtAddr begin, VirtAddr end) const {
  unsigned latest = 0;
  for (Stretch stretch{.end = begin}; stretch.end < end; latest = std::max(latest, stretch.generation))
    stretch = stretch_at(stretch.end);
  return latest;
}

unsigned JitCode::replace(VirtAddr begin, VirtAddr end) {
  const unsigned generation = std::min(latest_generation_in(begin, end) + 1, kMostGenerations - 1);
  set_generation(begin, end, generation);
  routines_.erase(routines_.lower_bound(begin), routines_.lower_bound(end));
  continuations_.erase(continuations_.lower_bound(begin), continuations_.lower_bound(end));
  return generation;
}

void JitCode::set_generation(VirtAddr begin, VirtAddr end, unsigned generation) {
  if (const Stretch now = stretch_at(begin); now.generation == generation && now.end >= end) return;
  generations_.resize(std::max<std::size_t>(generations_.size(), generation + 1));
  const unsigned beyond = stretch_at(end).generation;
  generation_from_.erase(generation_from_.lower_bound(begin), generation_from_.upper_bound(end));
  if (begin == VirtAddr{} || std::prev(generation_from_.upper_bound(begin))->second != generation)
    generation_from_[begin] = generation;
  if (beyond != generation) generation_from_[end] = beyond;
  replaced_(begin, end - begin);
}

// Those since the last that has a name there, oldest first. The present one is among them even if it has not
// run.
std::vector<unsigned> JitCode::unnamed_generations_at(VirtAddr address) const {
  std::vector<unsigned> unnamed{stretch_at(address).generation};
  if (symbol_at(unnamed.front(), address)) return {};
  if (const auto entered = entered_in_.find(address); entered != entered_in_.end()) {
    for (const unsigned generation : entered->second | std::views::reverse) {
      if (symbol_at(generation, address)) break;
      if (generation != unnamed.back()) unnamed.push_back(generation);
    }
  }
  std::ranges::reverse(unnamed);
  return unnamed;
}

// How many of the lines, from each one on, cover its start.
std::vector<std::size_t> JitCode::count_versions(std::span<const MapLine> lines) {
  std::map<VirtAddr, std::size_t> covering;
  for (const MapLine& line : lines) covering[line.start] = 0;
  std::vector<std::size_t> versions(lines.size());
  for (std::size_t index = lines.size(); index-- > 0;) {
    const auto& [start, symbol] = lines[index];
    for (auto& [address, count] :
         std::ranges::subrange(covering.find(start), covering.lower_bound(start + symbol.size)))
      ++count;
    versions[index] = covering[start];
  }
  return versions;
}

// Several lines for one address, as from a buffer that was flushed late, name its last generations in turn. A
// line for code that has a name already says that it has been replaced.
void JitCode::read_map(std::string_view text) {
  unread_ += text;
  const std::size_t whole = unread_.rfind('\n') + 1;
  std::vector<MapLine> lines;
  for (const auto line : std::views::split(std::string_view(unread_).substr(0, whole), '\n'))
    if (const std::optional<MapLine> parsed = parse({line.begin(), line.end()})) lines.push_back(*parsed);
  unread_.erase(0, whole);

  const std::vector<std::size_t> versions = count_versions(lines);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const MapLine& line = lines[index];
    const std::vector<unsigned> unnamed = unnamed_generations_at(line.start);
    if (const std::size_t place = std::min(versions[index], unnamed.size()); place > 1)
      name(unnamed[unnamed.size() - place], line);
    else
      name_present(line);
  }
}

void JitCode::name_present(const MapLine& line) {
  const VirtAddr end = line.start + line.symbol.size;
  const unsigned present = stretch_at(line.start).generation;
  const auto* known = symbol_at(present, line.start);
  if (known != nullptr && known->first == line.start && known->second.name == line.symbol.name) return;
  const auto& symbols = generations_[present].contents.symbols;
  if (known == nullptr && symbols.lower_bound(line.start) == symbols.lower_bound(end) &&
      latest_generation_in(line.start, end) == present) {
    set_generation(line.start, end, present);
    name(present, line);
  } else if (known == nullptr && routines_.contains(line.start)) {
    // It has run already, and partly over older code.
    for (Stretch part{.end = line.start}; part.end < end;) {
      const VirtAddr begin = part.end;
      part = stretch_at(begin);
      name(part.generation, {begin, {std::min(part.end, end) - begin, line.symbol.name}});
    }
  } else {
    name(replace(line.start, end), line);
  }
}

// It takes the place of the names that it overlaps, and cuts short one that reaches into it.
void JitCode::name(unsigned generation, const MapLine& line) {
  auto& symbols = generations_[generation].contents.symbols;
  symbols.erase(symbols.lower_bound(line.start), symbols.lower_bound(line.start + line.symbol.size));
  if (const auto* earlier = symbol_at(generation, line.start))
    symbols[earlier->first].size = line.start - earlier->first;
  symbols[line.start] = line.symbol;
}

// Code that was patched, and got no new name, is still the function that it was.
void JitCode::pass_names_on() {
  for (const auto& [routine, generations] : entered_in_) {
    for (const unsigned generation : generations) {
      for (unsigned earlier = generation; earlier > 0 && !symbol_at(generation, routine);)
        if (const auto* symbol = symbol_at(--earlier, routine)) {
          const auto& symbols = generations_[generation].contents.symbols;
          const auto next = symbols.upper_bound(routine);
          const VirtAddr start = symbol_at(generation, symbol->first) ? routine : symbol->first;
          const VirtAddr end = symbol->first + symbol->second.size;
          name(generation,
               {start,
                {(next == symbols.end() ? end : std::min(end, next->first)) - start, symbol->second.name}});
        }
    }
  }
}

void JitCode::complete() {
  if (std::exchange(is_complete_, true)) return;
  read_map("\n");
  pass_names_on();
  for (Generation& generation : generations_) {
    if (generation.module) registry_.complete_jit(*generation.module, generation.contents);
    generation.contents = {};
  }
}

}  // namespace pmusim
