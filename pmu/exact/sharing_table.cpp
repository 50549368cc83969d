#include "pmu/exact/sharing_table.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace pmusim {

void SharingTable::observe(const Batch& batch, const Trail& trail) {
  for (const EventRecord& record : batch.events) {
    const auto& [address, wait, size, writes] = record.transfer;
    if (size == 0) continue;
    const ModuleAddr data = profile_.code_map().find(address);
    if (rows_.size() == kMostRows) trim();
    const Site site = trail[record.owner];
    const auto [entry, is_new] = rows_.try_emplace({data, size, writes, batch.thread, site.row, site.stack});
    Truth::SharingRow& row = entry->second;
    if (is_new) {
      row = {data,      size, writes, batch.thread, profile_[site.row].phase, profile_[site.row].address,
             site.stack};
      row.physical = round_down(profile_.memory().peek(address, Access::Read).physical, kLineSize);
    }
    if (record.event == Event::Hitm) {
      ++row.hitm;
    } else if (record.event == Event::TrueSharingTransfers) {
      ++row.true_transfers;
      row.true_wait += Cycles{wait};
    } else {
      ++row.false_transfers;
      row.false_wait += Cycles{wait};
    }
  }
}

// Drops the colder half.
void SharingTable::trim() {
  const auto heat = [](const auto& entry) {
    return entry.second.true_transfers + entry.second.false_transfers;
  };
  std::vector<std::uint64_t> heats;
  heats.reserve(rows_.size());
  for (const auto& entry : rows_) heats.push_back(heat(entry));
  const auto median = heats.begin() + kMostRows / 2;
  std::ranges::nth_element(heats, median);
  std::erase_if(rows_, [&](const auto& entry) { return heat(entry) <= *median; });
  trimmed_ = true;
}

void SharingTable::add_to(Truth& truth) const {
  for (const auto& [key, row] : rows_) truth.sharing.push_back(row);
  truth.sharing_trimmed = trimmed_;
}

}  // namespace pmusim
