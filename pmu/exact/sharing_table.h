#pragma once

#include <cstdint>
#include <map>
#include <tuple>

#include "pmu/exact/observer.h"

namespace pmusim {

// Gathers the accesses that waited for a line to come from other cores.
class SharingTable : public Observer {
 public:
  explicit SharingTable(const ExactProfile& profile) : profile_(profile) {}

  void observe(const Batch& batch, const Trail& trail) override;
  void add_to(Truth& truth) const;

 private:
  static constexpr std::size_t kMostRows = 1 << 16;
  using Key = std::tuple<ModuleAddr, std::uint8_t, bool, ThreadId, RowId, StackId>;

  void trim();

  const ExactProfile& profile_;
  std::map<Key, Truth::SharingRow> rows_;
  bool trimmed_ = false;
};

}  // namespace pmusim
