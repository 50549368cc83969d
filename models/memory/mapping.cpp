#include "models/memory/mapping.h"

#include <algorithm>
#include <utility>

namespace pmusim {
namespace {

bool continues(const Mapping& low, const Mapping& high) {
  return low.end == high.begin && low.permissions == high.permissions && low.source == high.source &&
         low.advice == high.advice && low.shared == high.shared &&
         (!low.source || low.offset + (low.end - low.begin) == high.offset);
}

}  // namespace

Mapping Mapping::clipped(VirtAddr low, VirtAddr high) const {
  low = std::max(low, begin);
  return {low, std::min(high, end), permissions, source, offset + (low - begin), advice, shared};
}

std::shared_ptr<PageFrame> PageSource::private_page(Bytes offset) {
  const std::shared_ptr<PageFrame> shared = page(offset);
  return shared ? shared->copy() : nullptr;
}

// A private page that cannot be written is the source's own, until that changes.
std::shared_ptr<PageFrame> Mapping::contents_of(PageNumber page) const {
  if (!source) return std::make_shared<PageFrame>();
  const Bytes at = offset + (start_of(page) - begin);
  return shared || !permissions.write ? source->page(at) : source->private_page(at);
}

const Mapping* Mappings::at(VirtAddr address) const {
  const auto found = by_end_.upper_bound(address);
  return found != by_end_.end() && found->second.begin <= address ? &found->second : nullptr;
}

std::vector<Mapping> Mappings::within(VirtAddr begin, Bytes size) const {
  std::vector<Mapping> parts;
  if (size == 0_B) return parts;
  const VirtAddr end = begin + size;
  for (auto it = by_end_.upper_bound(begin); it != by_end_.end() && it->second.begin < end; ++it)
    parts.push_back(it->second.clipped(begin, end));
  return parts;
}

Bytes Mappings::reach(VirtAddr begin, Bytes size, std::optional<Access> access) const {
  Bytes reached{};
  while (reached < size) {
    const Mapping* mapping = at(begin + reached);
    if (!mapping || (access && !mapping->permissions.allow(*access))) return reached;
    reached = mapping->end - begin;
  }
  return size;
}

std::optional<VirtAddr> Mappings::highest_gap(Bytes size, VirtAddr low, VirtAddr high) const {
  const auto [floor, ceiling] = gap_before(by_end_.upper_bound(high));
  VirtAddr end = std::min(ceiling, high);
  if (end - floor < size) {
    end = VirtAddr{};
    for (auto wide = gaps_.lower_bound(size); wide != gaps_.end(); ++wide)
      if (const auto above = wide->second.upper_bound(high); above != wide->second.begin())
        end = std::max(end, *std::prev(above));
  }
  return end >= low && end - low >= size ? std::optional(end - size) : std::nullopt;
}

void Mappings::insert(Mapping mapping) {
  erase(mapping.begin, mapping.end);
  if (const auto below = by_end_.find(mapping.begin);
      below != by_end_.end() && continues(below->second, mapping)) {
    const Mapping joined = remove(below);
    mapping.begin = joined.begin;
    mapping.offset = joined.offset;
  }
  if (const auto above = by_end_.upper_bound(mapping.end);
      above != by_end_.end() && continues(mapping, above->second))
    mapping.end = remove(above).end;
  add(std::move(mapping));
}

void Mappings::erase(VirtAddr begin, VirtAddr end) {
  for (auto next = by_end_.upper_bound(begin); next != by_end_.end() && next->second.begin < end;) {
    const Mapping old = remove(next++);
    if (old.begin < begin) add(old.clipped(old.begin, begin));
    if (old.end > end) add(old.clipped(end, old.end));
  }
}

void Mappings::add(Mapping mapping) {
  const auto above = by_end_.upper_bound(mapping.begin);
  const auto [floor, ceiling] = gap_before(above);
  remove_gap(floor, ceiling);
  add_gap(floor, mapping.begin);
  add_gap(mapping.end, ceiling);
  peak_size_ = std::max(peak_size_, size_ += mapping.end - mapping.begin);
  const VirtAddr end = mapping.end;
  by_end_.emplace_hint(above, end, std::move(mapping));
}

Mapping Mappings::remove(ByEnd::const_iterator mapping) {
  const auto [floor, begin] = gap_before(mapping);
  const auto [end, ceiling] = gap_before(std::next(mapping));
  remove_gap(floor, begin);
  remove_gap(end, ceiling);
  add_gap(floor, ceiling);
  size_ -= end - begin;
  return std::move(by_end_.extract(mapping).mapped());
}

std::pair<VirtAddr, VirtAddr> Mappings::gap_before(ByEnd::const_iterator mapping) const {
  return {mapping == by_end_.begin() ? VirtAddr{} : std::prev(mapping)->first,
          mapping == by_end_.end() ? kEnd : mapping->second.begin};
}

void Mappings::add_gap(VirtAddr begin, VirtAddr end) {
  if (begin != end) gaps_[end - begin].insert(end);
}

void Mappings::remove_gap(VirtAddr begin, VirtAddr end) {
  if (begin == end) return;
  const auto alike = gaps_.find(end - begin);
  alike->second.erase(end);
  if (alike->second.empty()) gaps_.erase(alike);
}

}  // namespace pmusim
