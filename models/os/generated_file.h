#pragma once

#include <functional>
#include <string>

#include "models/os/inode.h"

namespace pmusim {

// Text that is made afresh whenever it is read from its start. It can be written if there is a way to take
// that.
class GeneratedFile final : public Inode {
 public:
  explicit GeneratedFile(std::function<std::string()> generate,
                         std::function<void(std::string_view)> take = {})
      : Inode(FileType::Regular, take ? 0644 : 0444),
        generate_(std::move(generate)),
        take_(std::move(take)) {}

  std::size_t read(Bytes offset, std::span<std::byte> bytes) override {
    if (offset == 0_B || text_.empty()) text_ = generate_();
    return text_.copy(reinterpret_cast<char*>(bytes.data()), bytes.size(),
                      std::min(raw(offset), text_.size()));
  }

  std::size_t write(Bytes /*offset*/, std::span<const std::byte> bytes) override {
    require(take_ != nullptr, EINVAL);
    take_({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    return bytes.size();
  }

 private:
  std::function<std::string()> generate_;
  std::function<void(std::string_view)> take_;
  std::string text_;
};

}  // namespace pmusim
