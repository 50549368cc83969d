#include "models/gpu/device_memory.h"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <utility>

#include "models/base/random.h"

namespace pmusim {
namespace {

constexpr VirtAddr kFirst{std::uint64_t{1} << 44};
constexpr VirtAddr kEnd{std::uint64_t{1} << 46};
constexpr Bytes kGuard = 256_MiB;

}  // namespace

// calloc, since its untouched pages cost the host nothing.
bool DeviceMemory::Allocation::clear() {
  bytes.reset(static_cast<std::byte*>(
                  std::calloc(raw(use == Use::Managed ? round_up(size, kPageSize) : size + 1_B), 1)),
              std::free);
  return bytes != nullptr;
}

std::shared_ptr<PageFrame> DeviceMemory::Allocation::page(Bytes offset) {
  taken_by_host += kPageSize;
  return std::make_shared<PageFrame>(
      std::shared_ptr<PageBytes>(bytes, reinterpret_cast<PageBytes*>(at(start + offset))));
}

bool DeviceMemory::is_device_address(VirtAddr address) { return address >= kFirst && address < kEnd; }

std::optional<VirtAddr> DeviceMemory::allocate(Bytes size, Use use) {
  if (size > free_) return std::nullopt;
  const Bytes pages = round_up(size, kPageSize);
  const Bytes span = round_up(size, kGuard) + kGuard * 2;
  if (next_ < kFirst || kEnd - next_ < span) next_ = kFirst;
  for (auto other = allocations_.lower_bound(next_);
       other != allocations_.end() && other->first - next_ < span; ++other)
    next_ = other->first + round_up(other->second->size, kGuard) + kGuard;
  if (kEnd - next_ < span) return std::nullopt;

  const auto allocation = std::make_shared<Allocation>();
  allocation->start = next_ + kGuard;
  allocation->size = size;
  allocation->physical = next_physical_ + kPageSize * (scramble(seed_ + raw(next_physical_)) % 256);
  allocation->use = use;
  if (!allocation->clear()) return std::nullopt;
  if (use == Use::Managed)
    host_.map({.begin = allocation->start,
               .end = allocation->start + pages,
               .permissions = {.read = true, .write = true},
               .source = allocation,
               .shared = true});
  next_ += span;
  next_physical_ = allocation->physical + pages;
  free_ -= size;
  return allocations_.emplace(allocation->start, allocation).first->first;
}

bool DeviceMemory::retire(VirtAddr start) {
  const auto entry = allocations_.find(start);
  if (entry == allocations_.end() || entry->second->use == Use::Variable ||
      std::exchange(entry->second->is_retired, true))
    return false;
  free_ += entry->second->size;
  return true;
}

void DeviceMemory::free(VirtAddr start) {
  const auto entry = allocations_.find(start);
  if (entry->second->use == Use::Managed) host_.unmap(start, round_up(entry->second->size, kPageSize));
  allocations_.erase(entry);
}

void DeviceMemory::reset() {
  for (auto entry = allocations_.begin(); entry != allocations_.end();)
    if (const VirtAddr start = entry++->first; retire(start)) free(start);
  std::erase_if(
      pinned_, [](const auto& entry) { return entry.second.origin != PinnedRange::Origin::ManagedVariable; });
}

const std::shared_ptr<DeviceMemory::Allocation>& DeviceMemory::near(VirtAddr address) const {
  static const std::shared_ptr<Allocation> none;
  const auto after = allocations_.upper_bound(address + kGuard);
  if (after == allocations_.begin()) return none;
  const std::shared_ptr<Allocation>& allocation = std::prev(after)->second;
  return address < allocation->start + allocation->size + kGuard ? allocation : none;
}

bool DeviceMemory::pin(const PinnedRange& range) {
  const auto after = pinned_.lower_bound(range.start + range.size);
  if (after != pinned_.begin() && std::prev(after)->first + std::prev(after)->second.size > range.start)
    return false;
  pinned_[range.start] = range;
  return true;
}

const DeviceMemory::PinnedRange* DeviceMemory::pinned_at(VirtAddr address) const {
  const auto after = pinned_.upper_bound(address);
  return after != pinned_.begin() && std::prev(after)->second.holds(address) ? &std::prev(after)->second
                                                                             : nullptr;
}

Bytes DeviceMemory::reclaim_managed() {
  Bytes sum{};
  for (const auto& [start, allocation] : allocations_) {
    if (allocation->taken_by_host != 0_B) host_.discard(start, round_up(allocation->size, kPageSize));
    sum += std::exchange(allocation->taken_by_host, 0_B);
  }
  return sum;
}

}  // namespace pmusim
