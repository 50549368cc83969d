#include "models/os/special_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "models/os/call.h"

namespace pmusim {
namespace {

// A device or a standard stream. It lacks a function for a direction in which it does not work.
class Stream final : public Inode {
 public:
  using Source = std::function<std::size_t(std::span<std::byte>)>;
  using Sink = std::function<void(std::span<const std::byte>)>;

  Stream(FileType file_type, Source source, Sink sink)
      : Inode(file_type, (source ? 0444 : 0) | (sink ? 0222 : 0)),
        source_(std::move(source)),
        sink_(std::move(sink)) {}

  std::size_t read(Bytes /*offset*/, std::span<std::byte> bytes) override {
    require(source_ != nullptr, EBADF);
    const auto early = static_cast<std::ptrdiff_t>(std::min(bytes.size(), looked_at_.size()));
    std::copy_n(looked_at_.begin(), early, bytes.begin());
    looked_at_.erase(looked_at_.begin(), looked_at_.begin() + early);
    bytes = bytes.subspan(early);
    return early + (bytes.empty() ? 0 : source_(bytes));
  }

  std::size_t write(Bytes /*offset*/, std::span<const std::byte> bytes) override {
    require(sink_ != nullptr, EBADF);
    sink_(bytes);
    return bytes.size();
  }

  // The host's timing must not show, so the standard input always holds a page, or all that is left.
  std::uint64_t control(Call& call, std::uint32_t request, std::uint64_t argument) override {
    if (request != linux_abi::kBytesToRead || type != FileType::Pipe)
      return Inode::control(call, request, argument);
    if (source_ && looked_at_.empty()) {
      looked_at_.resize(raw(kPageSize));
      looked_at_.resize(source_(looked_at_));
    }
    call.store(VirtAddr{argument}, static_cast<int>(looked_at_.size()));
    return 0;
  }

 private:
  Source source_;
  Sink sink_;
  std::vector<std::byte> looked_at_;
};

}  // namespace

void open_standard_streams(Process& process) {
  Console& console = process.container.audience.console;
  const auto open = [&](Stream::Source source, Stream::Sink sink) {
    const std::uint32_t flags = source ? linux_abi::kReadOnly : linux_abi::kWriteOnly;
    const auto stream = std::make_shared<Stream>(FileType::Pipe, std::move(source), std::move(sink));
    process.files.assign_number(*stream);
    process.descriptors.add(std::make_shared<OpenFile>(stream, flags), false);
    if (flags == linux_abi::kWriteOnly) process.container.outputs.push_back(stream);
  };
  open([&console, has_input = process.rank == 0](auto bytes) { return has_input ? console.read(bytes) : 0; },
       nullptr);
  open(nullptr, [&console](auto bytes) { console.write_output(bytes); });
  open(nullptr, [&console](auto bytes) { console.write_error(bytes); });
}

void install_devices(Container& container) {
  FileSystem& files = container.files;
  const auto install = [&](
                           const char* path, Stream::Source source, Stream::Sink sink = [](auto) {}) {
    files.install(path, std::make_shared<Stream>(FileType::Device, std::move(source), std::move(sink)));
  };
  const auto zero = std::make_shared<ZeroDevice>();
  install("/dev/null", [](auto) { return 0; });
  files.install("/dev/zero", zero);
  install(
      "/dev/full", [zero](auto bytes) { return zero->read(0_B, bytes); }, [](auto) { throw Errno{ENOSPC}; });
  for (const char* path : {"/dev/random", "/dev/urandom"}) {
    install(path, [&container](auto bytes) {
      container.fill_with_entropy(bytes);
      return bytes.size();
    });
  }
  files.install_directory("/dev/shm");
  files.install("/dev/fd", std::make_shared<SymbolicLink>("/proc/self/fd"));
  for (int descriptor = 0; const char* path : {"/dev/stdin", "/dev/stdout", "/dev/stderr"})
    files.install(path, std::make_shared<SymbolicLink>(fmt::format("/proc/self/fd/{}", descriptor++)));
}

std::size_t ZeroDevice::read(Bytes /*offset*/, std::span<std::byte> bytes) {
  std::ranges::fill(bytes, std::byte{});
  return bytes.size();
}

void Pipe::opened(bool reads, bool writes) {
  if (reads) ++readers_;
  if (writes) ++writers_;
  if (has_reader() && has_writer()) ++times_connected;
  waiters.notify_all();
}

void Pipe::closed(bool reads, bool writes) {
  if (reads && --readers_ == 0) note_drained();
  if (writes && --writers_ == 0) note_filled();
  if (!has_reader() && !has_writer()) contents_.clear();
}

bool Pipe::blocks_write(std::span<const std::byte> bytes) const {
  const Bytes size{bytes.size()};
  return readers_ > 0 && room() < (size <= kAtomicWrite ? size : 1_B);
}

std::uint16_t Pipe::events() const {
  return (contents_.empty() ? 0 : linux_abi::kReadable) | (room() < kAtomicWrite ? 0 : linux_abi::kWritable) |
         (writers_ == 0 && times_connected != 0 ? linux_abi::kHungUp : 0) |
         (readers_ == 0 ? linux_abi::kFailed : 0);
}

std::uint64_t Pipe::control(Call& call, std::uint32_t request, std::uint64_t argument) {
  require(request == linux_abi::kBytesToRead, ENOTTY);
  call.store(VirtAddr{argument}, static_cast<int>(contents_.size()));
  return 0;
}

void Pipe::set_capacity(Bytes least) {
  require(least <= 2_GiB, EINVAL);
  require(least <= kLargest, EPERM);
  const Bytes capacity{std::bit_ceil(raw(std::max(least, kPageSize)))};
  require(raw(capacity) >= contents_.size(), EBUSY);
  capacity_ = capacity;
  note_drained();
}

std::size_t Pipe::read(Bytes /*offset*/, std::span<std::byte> bytes) {
  const auto count = static_cast<std::ptrdiff_t>(std::min(bytes.size(), contents_.size()));
  std::copy_n(contents_.begin(), count, bytes.begin());
  if (room() < kAtomicWrite) note_drained();  // only then can a writer have been waiting
  contents_.erase(contents_.begin(), contents_.begin() + count);
  return count;
}

std::size_t Pipe::write(Bytes /*offset*/, std::span<const std::byte> bytes) {
  require(readers_ > 0, EPIPE);
  bytes = bytes.first(std::min(bytes.size(), raw(room())));
  contents_.insert(contents_.end(), bytes.begin(), bytes.end());
  note_filled();
  return bytes.size();
}

}  // namespace pmusim
