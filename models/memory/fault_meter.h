#pragma once

#include <cstdint>
#include <utility>

#include "models/memory/address_space.h"

namespace pmusim {

struct PageFaults {
  std::uint64_t count = 0;
  Bytes size{};
  VirtAddr address{};  // of the last fault

  PageFaults operator-(const PageFaults& other) const {
    return {count - other.count, size - other.size, address};
  }
};

// The page faults that one core has taken and not yet paid for. Cores take turns with the address space, and
// the meter runs between `resume` and `pause`.
class FaultMeter {
 public:
  FaultMeter() : space_(&empty_space()) {}
  explicit FaultMeter(const AddressSpace& space) : space_(&space) {}

  // Goes on with another address space, and still owes what it did. Valid only between `resume` and `pause`.
  void move_to(const AddressSpace& space) {
    pause();
    space_ = &space;
    resume();
  }

  void resume() {
    resumed_at_ = space_->page_faults();
    settled_ = total() - owed_;
  }
  void pause() { owed_ = total() - settled_; }

  // `owes` and `take` are valid only between `resume` and `pause`.
  [[nodiscard]] bool owes() const { return space_->page_faults() != settled_.count; }
  PageFaults take() { return total() - std::exchange(settled_, total()); }

 private:
  static const AddressSpace& empty_space() {
    static const AddressSpace space(kHugePageSize, 1, {}, 0);
    return space;
  }

  [[nodiscard]] PageFaults total() const {
    const std::uint64_t count = space_->page_faults();
    return {count, space_->faulted_bytes(), count == resumed_at_ ? owed_.address : space_->fault_address()};
  }

  const AddressSpace* space_;
  PageFaults settled_;
  PageFaults owed_;
  // Faults at `resume`; until it rises, the latest fault may be another core's.
  std::uint64_t resumed_at_ = 0;
};

}  // namespace pmusim
