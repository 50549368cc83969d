#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "models/os/call.h"

namespace pmusim {

inline constexpr Bytes kLargestTransfer{0x7fff'f000};  // as on Linux

struct Buffer {
  VirtAddr address{};
  Bytes size{};
};

enum class Direction : bool { FromFile, ToFile };

// The guest's buffers, as one run of bytes.
class Buffers {
 public:
  Buffers(Call& call, std::span<const Buffer> parts) : call_(call), parts_(parts) {}

  [[nodiscard]] Bytes size() const {
    Bytes sum{};
    for (const Buffer& part : parts_) sum += std::min(part.size, kLargestTransfer);
    return std::min(sum, kLargestTransfer);
  }

  // How much lies before the first byte that is out of reach.
  [[nodiscard]] Bytes reach(Bytes from, Bytes size, Access access) const {
    Bytes reached{};
    for (const Buffer& part : slice(from, size)) {
      const Bytes more = call_.memory().mappings().reach(part.address, part.size, access);
      reached += more;
      if (more < part.size) break;
    }
    return reached;
  }

  void copy(Bytes from, std::span<std::byte> bytes, Direction direction) const {
    for (const Buffer& part : slice(from, Bytes{bytes.size()})) {
      if (direction == Direction::ToFile)
        call_.copy_in(part.address, bytes.first(raw(part.size)));
      else
        call_.copy_out(part.address, bytes.first(raw(part.size)));
      bytes = bytes.subspan(raw(part.size));
    }
  }

 private:
  [[nodiscard]] std::vector<Buffer> slice(Bytes from, Bytes size) const {
    std::vector<Buffer> found;
    for (const Buffer& part : parts_) {
      const Bytes passed = std::min(from, part.size);
      const Bytes taken = std::min(size, part.size - passed);
      if (taken != 0_B) found.push_back({part.address + passed, taken});
      from -= passed;
      size -= taken;
    }
    return found;
  }

  Call& call_;
  std::span<const Buffer> parts_;
};

inline std::vector<Buffer> load_buffers(Call& call, VirtAddr address, std::uint64_t count) {
  require(count <= 1024, EINVAL);
  std::vector<Buffer> buffers(count);
  call.copy_in(address, std::as_writable_bytes(std::span(buffers)));
  for (const Buffer& buffer : buffers) require(buffer.size <= kNever<Bytes>, EINVAL);
  return buffers;
}

inline std::vector<Buffer> one_buffer(VirtAddr address, Bytes size) {
  require(size <= kUserSpaceEnd - kNull, EFAULT);
  return {{address, size}};
}

}  // namespace pmusim
