#include "models/memory/page_frame.h"

#include <utility>

namespace pmusim {

PageFrame::~PageFrame() {
  if (!is_placed()) return;
  if (bytes_) allocator_->held_on_host -= kPageSize;
  if (!is_part_of_huge)
    allocator_->release(address_);
  else if (offset_in(address_, kHugePageSize) == 0_B)
    allocator_->release_huge(address_);
}

PageBytes& PageFrame::bytes() {
  if (bytes_) return *bytes_;
  bytes_ = std::make_shared<PageBytes>();
  if (is_placed()) allocator_->held_on_host += kPageSize;
  return *bytes_;
}

std::shared_ptr<PageFrame> PageFrame::copy() const {
  auto twin = std::make_shared<PageFrame>();
  if (bytes_) twin->bytes_ = std::make_shared<PageBytes>(*bytes_);
  return twin;
}

void PageFrame::place(std::shared_ptr<FrameAllocator> allocator, PhysAddr address) {
  allocator_ = std::move(allocator);
  address_ = address;
  if (bytes_) allocator_->held_on_host += kPageSize;
}

}  // namespace pmusim
