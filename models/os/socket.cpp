#include "models/os/socket.h"

#include <algorithm>

#include "models/os/call.h"

namespace pmusim {
namespace {

// Linux charges a socket for each message's bookkeeping too, so that some 280 small ones fill it.
constexpr Bytes kMessageOverhead = 768_B;

}  // namespace

void Socket::connect(const std::shared_ptr<Socket>& one, const std::shared_ptr<Socket>& other) {
  one->peer_ = other;
  other->peer_ = one;
  one->is_connected_ = other->is_connected_ = true;
}

bool Socket::blocks_write(std::span<const std::byte> /*bytes*/) const {
  const std::shared_ptr<Socket> peer = peer_.lock();
  return sends_ && peer && peer->receives_ && peer->queued_ >= kCapacity;
}

std::size_t Socket::send(std::span<const std::byte> bytes, Files files) {
  require(is_connected_, ENOTCONN);
  const std::shared_ptr<Socket> peer = peer_.lock();
  require(peer != nullptr || kind != Type::Datagram, ECONNREFUSED);
  require(sends_ && peer && peer->receives_, EPIPE);
  if (keeps_boundaries())
    require(Bytes{bytes.size()} <= kCapacity, EMSGSIZE);
  else
    bytes = bytes.first(std::min(bytes.size(), raw(kCapacity - peer->queued_)));
  if (bytes.empty() && !keeps_boundaries()) return 0;
  peer->inbox_.push_back({{bytes.begin(), bytes.end()}, std::move(files)});
  peer->queued_ += Bytes{bytes.size()} + kMessageOverhead;
  peer->note_filled();
  return bytes.size();
}

// A stream's read runs on through the messages, as far as one that has brought descriptors.
Socket::Received Socket::receive(std::span<std::byte> bytes, bool peeks) {
  require(is_connected_, kind == Type::Stream ? EINVAL : ENOTCONN);
  Received received;
  for (auto message = inbox_.begin(); message != inbox_.end();) {
    const std::span left = std::span(message->bytes).subspan(message->taken);
    const std::size_t count = std::min(left.size(), bytes.size() - received.count);
    std::ranges::copy(left.first(count), bytes.subspan(received.count).begin());
    received.count += count;
    received.message_size = keeps_boundaries() ? left.size() : received.count;
    received.files = peeks ? message->files : std::exchange(message->files, {});
    if (peeks) {
      ++message;
    } else if (count == left.size() || keeps_boundaries()) {
      queued_ -= Bytes{message->bytes.size()} + kMessageOverhead;
      message = inbox_.erase(message);
    } else {
      message->taken += count;
    }
    if (keeps_boundaries() || !received.files.empty() || received.count == bytes.size()) break;
  }
  if (const std::shared_ptr<Socket> peer = peer_.lock(); peer && !peeks) peer->note_drained();
  return received;
}

void Socket::shut_down(bool reading, bool writing) {
  receives_ &= !reading;
  sends_ &= !writing;
  waiters.notify_all();
  const std::shared_ptr<Socket> peer = peer_.lock();
  if (!peer) return;
  peer->waiters.notify_all();  // its sends may now fail
  if (kind == Type::Datagram) return;
  peer->receives_ &= !writing;
  peer->sends_ &= !reading;
  peer->note_filled();
  peer->note_drained();
}

void Socket::closed(bool /*reads*/, bool /*writes*/) {
  shut_down(true, true);
  if (const std::shared_ptr<Socket> peer = peer_.lock()) peer->peer_.reset();
  inbox_.clear();
}

std::uint16_t Socket::events() const {
  constexpr std::uint16_t kPeerStoppedWriting = 0x2000;  // POLLRDHUP
  const std::shared_ptr<Socket> peer = peer_.lock();
  return (inbox_.empty() && receives_ ? 0 : linux_abi::kReadable) | (receives_ ? 0 : kPeerStoppedWriting) |
         (peer && peer->queued_ > kCapacity / 4 ? 0 : linux_abi::kWritable) |
         (is_connected_ && (receives_ || sends_) ? 0 : linux_abi::kHungUp);
}

std::uint64_t Socket::control(Call& call, std::uint32_t request, std::uint64_t argument) {
  require(request == linux_abi::kBytesToRead, ENOTTY);
  std::size_t count = 0;
  for (const Message& message : inbox_) {
    count += message.bytes.size() - message.taken;
    if (kind == Type::Datagram) break;
  }
  call.store(VirtAddr{argument}, static_cast<int>(count));
  return 0;
}

}  // namespace pmusim
