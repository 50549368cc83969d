#include "models/os/page_sources.h"

#include <algorithm>

namespace pmusim {

std::shared_ptr<PageFrame> SharedMemory::page(Bytes offset) {
  if (offset >= size_) return nullptr;
  std::shared_ptr<PageFrame>& page = pages_[offset];
  if (!page) page = std::make_shared<PageFrame>();
  return page;
}

void SharedMemory::zero(Bytes offset, Bytes size) {
  for (auto page = pages_.lower_bound(offset); page != pages_.end() && page->first < offset + size;) {
    if (page->second.use_count() == 1 && !huge_) {
      page = pages_.erase(page);
    } else if (PageBytes* bytes = (page++)->second->bytes_if_any()) {
      bytes->fill(std::byte{});
    }
  }
}

std::shared_ptr<PageFrame> MappedFile::page(Bytes offset) {
  return offset + kPageSize > zeros_from_ ? private_page(offset) : contents().shared_page(offset);
}

std::shared_ptr<PageFrame> MappedFile::private_page(Bytes offset) {
  auto page = std::make_shared<PageFrame>();
  const std::span bytes = std::span(page->bytes()).first(raw(std::min(kPageSize, zeros_from_ - offset)));
  return contents().read(offset, bytes) > 0 ? page : nullptr;
}

}  // namespace pmusim
