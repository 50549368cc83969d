#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "models/cache/set_associative.h"
#include "models/isa/instruction.h"

namespace pmusim {

// A set-associative table of the front end, whose keys are the virtual addresses of instructions and whose
// least recently used entry makes way. Fetch asks every few instructions, so the host seldom searches a set:
// it remembers where it put each instruction, and looks whether that is still there.
template <class Value = NoValue>
class InstructionTable {
 public:
  InstructionTable(std::size_t entries, unsigned ways)
      : entries_(entries), sets_(entries / ways), ways_(ways) {
    for (std::size_t place = 0; place < entries; ++place) entries_[place].last_use = place;
  }

  // Finds the entry and makes it the most recent.
  [[gnu::always_inline]] Value* use(const Instruction& instruction) {
    Entry* entry = entry_of(instruction);
    if (!entry) return nullptr;
    entry->last_use = stamp(places_[raw(instruction.id)]);
    return &entry->value;
  }

  // Finds it and leaves the order alone.
  const Value* find(const Instruction& instruction) {
    const Entry* entry = entry_of(instruction);
    return entry ? &entry->value : nullptr;
  }

  // For an instruction that `use` has missed; `index` picks its set.
  void insert(const Instruction& instruction, std::uint64_t index, Value value = {}) {
    Stamp oldest = ~Stamp{0};
#pragma GCC unroll 4
    for (const Entry& entry : set_at(index)) oldest = std::min(oldest, entry.last_use);
    put(instruction, static_cast<Place>(oldest), value);
  }

  // For a table that outlasts a switch of processes. An entry that another has left at this address is found
  // only by a search.
  bool adopt(const Instruction& instruction, std::uint64_t index, Value value) {
    const std::span<const Entry> set = set_at(index);
    const auto found = std::ranges::find(set, instruction.pc, &Entry::pc);
    if (found != set.end()) put(instruction, static_cast<Place>(found->last_use), value);
    return found != set.end();
  }

  void clear() {
    for (Entry& entry : entries_) entry.pc = kNowhere;
  }

 private:
  using Place = std::uint16_t;
  // A count of uses, above the entry's place. The least of a set's stamps then names its victim.
  using Stamp = std::uint64_t;

  static constexpr VirtAddr kNowhere{~std::uint64_t{0}};
  Stamp stamp(Place place) { return (uses_ += Stamp{1} << 16) + place; }

  struct Entry {
    VirtAddr pc = kNowhere;
    Stamp last_use = 0;
    [[no_unique_address]] Value value{};
  };

  [[gnu::always_inline]] Entry* entry_of(const Instruction& instruction) {
    if (raw(instruction.id) >= known_) [[unlikely]]
      return nullptr;
    Entry& entry = entries_[places_[raw(instruction.id)]];
    return entry.pc == instruction.pc ? &entry : nullptr;
  }

  [[nodiscard]] std::span<const Entry> set_at(std::uint64_t index) const {
    return {&entries_[(std::has_single_bit(sets_) ? index & (sets_ - 1) : index % sets_) * ways_], ways_};
  }

  void put(const Instruction& instruction, Place place, Value value) {
    entries_[place] = {instruction.pc, stamp(place), value};
    if (raw(instruction.id) >= known_) places_.resize(known_ = 2 * raw(instruction.id) + 1);
    places_[raw(instruction.id)] = place;
  }

  std::vector<Entry> entries_;  // set by set
  std::vector<Place> places_;   // by InstrId
  std::uint32_t known_ = 0;     // the size of that
  Stamp uses_ = 0;
  std::size_t sets_;
  std::size_t ways_;
};

}  // namespace pmusim
