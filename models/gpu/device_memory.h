#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "models/memory/address_space.h"

namespace pmusim {

struct Extent {
  VirtAddr start{};
  Bytes size{};

  [[nodiscard]] bool holds(VirtAddr address) const { return address - start < size; }
};

// All the memory that a kernel can reach by a global address. Allocations lie far apart in the address space,
// so that a stray access meets none.
class DeviceMemory {
 public:
  enum class Use : std::uint8_t { Device, Managed, Variable };

  // The host reaches a managed allocation by page faults.
  struct Allocation : PageSource, Extent {
    std::shared_ptr<std::byte> bytes;
    PhysAddr physical{};
    Use use{};
    Bytes taken_by_host{};
    bool is_retired = false;

    // Gives it new bytes, all zero. False if the simulator has no memory for them.
    bool clear();
    std::shared_ptr<PageFrame> page(Bytes offset) override;
    [[nodiscard]] std::byte* at(VirtAddr address) const { return bytes.get() + raw(address - start); }
  };

  // A part of the host's memory that the device can reach.
  struct PinnedRange : Extent {
    enum class Origin : std::uint8_t { Registered, Allocated, ManagedVariable };

    Origin origin{};
  };

  DeviceMemory(AddressSpace& host, Bytes size, std::uint64_t seed) : host_(host), free_(size), seed_(seed) {}

  // Nothing if there is no room.
  std::optional<VirtAddr> allocate(Bytes size, Use use);
  // Gives an allocation's room back, but leaves it in reach until it is freed. False if none starts there.
  bool retire(VirtAddr start);
  // Of one that is retired.
  void free(VirtAddr start);
  // Leaves only the program's variables.
  void reset();
  [[nodiscard]] Bytes room() const { return free_; }
  // The allocation whose part of the address space holds this, or null.
  [[nodiscard]] const std::shared_ptr<Allocation>& near(VirtAddr address) const;
  [[nodiscard]] static bool is_device_address(VirtAddr address);
  // Takes the managed pages back from the host, and returns their size.
  Bytes reclaim_managed();

  // False if it overlaps another.
  bool pin(const PinnedRange& range);
  void unpin(VirtAddr start) { pinned_.erase(start); }
  [[nodiscard]] const PinnedRange* pinned_at(VirtAddr address) const;

  AddressSpace& host() { return host_; }

 private:
  AddressSpace& host_;
  Bytes free_;
  std::uint64_t seed_;
  std::map<VirtAddr, std::shared_ptr<Allocation>> allocations_;
  std::map<VirtAddr, PinnedRange> pinned_;
  VirtAddr next_{};
  PhysAddr next_physical_{};
};

}  // namespace pmusim
