#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "models/base/random.h"
#include "support/units.h"

namespace pmusim {

// A hash table of the ids of rows that hold their own keys, so that it costs about ten bytes a row.
// `key_of(id)` gives a row's key, and a key has `hash()`.
template <class Id>
class IdTable {
 public:
  // Id::None if there is no such row.
  [[nodiscard]] Id find(const auto& key, const auto& key_of) const {
    std::size_t place = home_of(key);
    while (ids_[place] != Id::None && key_of(ids_[place]) != key) place = after(place);
    return ids_[place];
  }

  // For a key that it lacks.
  void insert(Id id, const auto& key_of) {
    if (++size_ > ids_.size() / 3 * 2)
      for (const Id old : std::exchange(ids_, std::vector(2 * ids_.size(), Id::None)))
        if (old != Id::None) put(old, key_of(old));
    put(id, key_of(id));
  }

  // Puts `id` in the place of the row that has the same key.
  void replace(Id id, const auto& key_of) {
    std::size_t place = home_of(key_of(id));
    while (key_of(ids_[place]) != key_of(id)) place = after(place);
    ids_[place] = id;
  }

 private:
  [[nodiscard]] std::size_t home_of(const auto& key) const {
    return scramble(key.hash()) & (ids_.size() - 1);
  }
  [[nodiscard]] std::size_t after(std::size_t place) const { return (place + 1) & (ids_.size() - 1); }

  void put(Id id, const auto& key) {
    std::size_t place = home_of(key);
    while (ids_[place] != Id::None) place = after(place);
    ids_[place] = id;
  }

  std::vector<Id> ids_ = std::vector(1024, Id::None);
  std::size_t size_ = 0;
};

}  // namespace pmusim
