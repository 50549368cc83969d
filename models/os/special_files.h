// Files whose bytes are on no disk.
#pragma once

#include <deque>

#include "models/os/inode.h"

namespace pmusim {

struct Container;
struct Process;

class Pipe final : public Inode {
 public:
  static constexpr Bytes kLargest = 1_MiB;

  Pipe() : Inode(FileType::Pipe, 0600) {}

  void opened(bool reads, bool writes) override;
  void closed(bool reads, bool writes) override;
  std::size_t read(Bytes offset, std::span<std::byte> bytes) override;
  std::size_t write(Bytes offset, std::span<const std::byte> bytes) override;
  [[nodiscard]] bool blocks_read() const override { return contents_.empty() && writers_ > 0; }
  [[nodiscard]] bool blocks_write(std::span<const std::byte> bytes) const override;
  [[nodiscard]] std::uint16_t events() const override;
  std::uint64_t control(Call& call, std::uint32_t request, std::uint64_t argument) override;

  [[nodiscard]] bool has_reader() const { return readers_ > 0; }
  [[nodiscard]] bool has_writer() const { return writers_ > 0; }
  [[nodiscard]] Bytes capacity() const { return capacity_; }
  void set_capacity(Bytes least);

  bool is_named = false;
  std::uint64_t times_connected = 0;  // with both ends open

 private:
  static constexpr Bytes kAtomicWrite = 4_KiB;  // PIPE_BUF

  [[nodiscard]] Bytes room() const { return capacity_ - Bytes{contents_.size()}; }

  Bytes capacity_ = 64_KiB;
  std::deque<std::byte> contents_;
  unsigned readers_ = 0;
  unsigned writers_ = 0;
};

// To map it is to map anonymous memory.
struct ZeroDevice final : Inode {
  ZeroDevice() : Inode(FileType::Device, 0666) {}
  std::size_t read(Bytes offset, std::span<std::byte> bytes) override;
  std::size_t write(Bytes /*offset*/, std::span<const std::byte> bytes) override { return bytes.size(); }
};

void install_devices(Container& container);
// For a process that the run begins with. Only the first has any input.
void open_standard_streams(Process& process);

}  // namespace pmusim
