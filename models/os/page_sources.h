// What lies behind the guest's mappings.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "models/os/regular_file.h"

namespace pmusim {

// Anonymous memory that keeps its contents for as long as any mapping of it lasts.
class SharedMemory final : public PageSource {
 public:
  SharedMemory(Bytes size, bool huge) : size_(size), huge_(huge) {}

  std::shared_ptr<PageFrame> page(Bytes offset) override;
  [[nodiscard]] bool has_huge_pages() const override { return huge_; }
  [[nodiscard]] Bytes size() const { return size_; }
  void zero(Bytes offset, Bytes size);

 private:
  Bytes size_;
  bool huge_;
  std::map<Bytes, std::shared_ptr<PageFrame>> pages_;
};

class MappedFile final : public PageSource {
 public:
  // A program's segment ends within a page, whose rest is zeros.
  MappedFile(std::shared_ptr<OpenFile> file, bool shared, Bytes zeros_from = kNever<Bytes>)
      : file_(std::move(file)), shared_(shared), zeros_from_(zeros_from) {}

  std::shared_ptr<PageFrame> page(Bytes offset) override;
  std::shared_ptr<PageFrame> private_page(Bytes offset) override;
  [[nodiscard]] bool may_be_written() const override { return !shared_ || file_->writable(); }
  [[nodiscard]] RegularFile& contents() const { return dynamic_cast<RegularFile&>(*file_->inode); }
  [[nodiscard]] const std::string& path() const { return file_->path; }

 private:
  std::shared_ptr<OpenFile> file_;
  bool shared_;
  Bytes zeros_from_;
};

// Null if it maps no file of the guest's.
inline const MappedFile* file_of(const Mapping& mapping) {
  return dynamic_cast<MappedFile*>(mapping.source.get());
}

}  // namespace pmusim
