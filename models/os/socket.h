#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "models/os/inode.h"

namespace pmusim {

// One end of a pair of Unix sockets, or one that is connected to nothing.
class Socket final : public Inode {
 public:
  enum class Type : std::uint8_t { Stream = 1, Datagram = 2, Packets = 5 };
  using Files = std::vector<std::shared_ptr<OpenFile>>;

  static constexpr Bytes kCapacity{212'992};  // net.core.wmem_default

  struct Received {
    std::size_t count = 0;
    std::size_t message_size = 0;  // more than the count if the message was cut short
    Files files;
  };

  explicit Socket(Type its_type) : Inode(FileType::Socket, 0777), kind(its_type) {}
  static void connect(const std::shared_ptr<Socket>& one, const std::shared_ptr<Socket>& other);

  // It must not block. It returns how many of the bytes there was room for.
  std::size_t send(std::span<const std::byte> bytes, Files files);
  Received receive(std::span<std::byte> bytes, bool peeks);
  void shut_down(bool reading, bool writing);
  [[nodiscard]] bool is_connected() const { return is_connected_; }

  void closed(bool reads, bool writes) override;
  std::size_t read(Bytes /*offset*/, std::span<std::byte> bytes) override {
    return receive(bytes, false).count;
  }
  std::size_t write(Bytes /*offset*/, std::span<const std::byte> bytes) override { return send(bytes, {}); }
  [[nodiscard]] bool keeps_boundaries() const override { return kind != Type::Stream; }
  [[nodiscard]] bool blocks_read() const override { return is_connected_ && inbox_.empty() && receives_; }
  [[nodiscard]] bool blocks_write(std::span<const std::byte> bytes) const override;
  [[nodiscard]] std::uint16_t events() const override;
  std::uint64_t control(Call& call, std::uint32_t request, std::uint64_t argument) override;

  Type kind;
  int creator = 0;  // the process, for SO_PEERCRED

 private:
  struct Message {
    std::vector<std::byte> bytes;
    Files files;
    std::size_t taken = 0;
  };

  std::weak_ptr<Socket> peer_;
  std::deque<Message> inbox_;
  Bytes queued_{};
  bool is_connected_ = false;
  bool receives_ = true;
  bool sends_ = true;
};

}  // namespace pmusim
