#include "models/os/regular_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "support/error.h"

namespace pmusim {
namespace {

[[noreturn]] void host_failure(std::string_view action, const std::filesystem::path& path) {
  throw Error("cannot {} {}: {}", action, path.string(), std::strerror(errno));
}

void write_fully(int descriptor, Bytes offset, std::span<const std::byte> bytes,
                 const std::filesystem::path& path) {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0) host_failure("write", path);
    bytes = bytes.subspan(count);
    offset += Bytes(count);
  }
}

}  // namespace

RegularFile::RegularFile(std::filesystem::path host)
    : Inode(FileType::Regular, 0644), host_(std::move(host)) {
  std::error_code absent;
  const std::uintmax_t size = std::filesystem::file_size(host_, absent);
  if (absent) return;
  size_ = Bytes{size};
  if (has(raw(std::filesystem::status(host_, absent).permissions()), 0111)) mode = 0755;
}

void RegularFile::open_host() {
  // The last two flags keep out a link or a FIFO that has taken the file's place since it was looked up.
  const int flags = (in_overlay_ ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  const int descriptor = ::open(host_.c_str(), flags);
  if (descriptor < 0) {
    require(errno != EMFILE && (in_overlay_ || errno != EACCES), errno);
    host_failure("open", host_);
  }
  if (descriptor_ >= 0) ::close(descriptor_);
  descriptor_ = descriptor;
}

void RegularFile::opened(bool /*reads*/, bool /*writes*/) {
  if (users_ == 0) open_host();
  ++users_;
}

void RegularFile::closed(bool /*reads*/, bool /*writes*/) {
  if (--users_ == 0) ::close(std::exchange(descriptor_, -1));
}

void RegularFile::copy_to_overlay(const std::filesystem::path& place, bool keep_contents) {
  namespace fs = std::filesystem;
  if (keep_contents) {
    require(::access(host_.c_str(), R_OK) == 0, EACCES);
    fs::copy_file(host_, place);
    fs::permissions(place, fs::perms::owner_read | fs::perms::owner_write, fs::perm_options::add);
  } else {
    const int created = ::open(place.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    require(created >= 0 || errno != EMFILE, EMFILE);
    if (created < 0) host_failure("create", place);
    ::close(created);
    size_ = 0_B;
  }
  host_ = place;
  in_overlay_ = true;
  if (users_ > 0) open_host();
}

void RegularFile::remove_place(const std::filesystem::path& place) {
  if (place == host_ && !other_places_.empty()) std::swap(host_, other_places_.back());
  std::erase(other_places_, place);
}

// Calls `visitor` with each part of a shared page that lies in the range, and its place in the range.
template <class Visitor>
void RegularFile::for_shared_parts(Bytes offset, std::size_t count, Visitor visitor) {
  const Bytes end = offset + Bytes{count};
  for (auto it = shared_pages_.lower_bound(round_down(offset, kPageSize));
       it != shared_pages_.end() && it->first < end; ++it) {
    const Bytes low = std::max(offset, it->first);
    const Bytes high = std::min(end, it->first + kPageSize);
    visitor(std::span(it->second->bytes()).subspan(raw(low - it->first), raw(high - low)), raw(low - offset));
  }
}

std::size_t RegularFile::read(Bytes offset, std::span<std::byte> bytes) {
  if (offset >= size_) return 0;
  const std::size_t wanted = std::min(bytes.size(), raw(size_ - offset));
  const ssize_t count = ::pread(descriptor_, bytes.data(), wanted, static_cast<off_t>(offset));
  if (count < 0) host_failure("read", host_);
  for_shared_parts(offset, count,
                   [&](std::span<std::byte> part, std::size_t at) { std::ranges::copy(part, &bytes[at]); });
  return count;
}

std::size_t RegularFile::write(Bytes offset, std::span<const std::byte> bytes) {
  require(offset + Bytes{bytes.size()} <= kLargest, EFBIG);
  module.reset();
  write_fully(descriptor_, offset, bytes, host_);
  size_ = std::max(size_, offset + Bytes{bytes.size()});
  for_shared_parts(offset, bytes.size(), [&](std::span<std::byte> part, std::size_t at) {
    std::copy_n(&bytes[at], part.size(), part.data());
  });
  return bytes.size();
}

void RegularFile::resize(Bytes size) {
  require(size <= kLargest, EFBIG);
  module.reset();
  if (::ftruncate(descriptor_, static_cast<off_t>(size)) != 0) host_failure("resize", host_);
  for_shared_parts(std::min(size, size_), raw(kLargest),
                   [](std::span<std::byte> part, std::size_t) { std::ranges::fill(part, std::byte{}); });
  if (size < size_) {
    cache.take_dirty(size);
    ++truncations;
  }
  size_ = size;
}

void RegularFile::zero(Bytes offset, Bytes size) {
  if (offset >= size_) return;
  size = std::min(size, size_ - offset);
  if (::fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                  static_cast<off_t>(size)) != 0)
    host_failure("make a hole in", host_);
  for_shared_parts(offset, raw(size),
                   [](std::span<std::byte> part, std::size_t) { std::ranges::fill(part, std::byte{}); });
}

std::string RegularFile::whole() {
  std::string contents(raw(size_), '\0');
  contents.resize(read(0_B, std::as_writable_bytes(std::span(contents))));
  return contents;
}

std::shared_ptr<PageFrame> RegularFile::shared_page(Bytes offset) {
  if (offset >= size_) return nullptr;
  if (const auto found = shared_pages_.find(offset); found != shared_pages_.end()) return found->second;
  auto page = std::make_shared<PageFrame>();
  read(offset, page->bytes());
  return shared_pages_[offset] = page;
}

void RegularFile::write_back(Bytes offset, Bytes size) {
  if (in_overlay_ && users_ > 0 && offset < size_) {
    for_shared_parts(offset, raw(std::min(size, size_ - offset)),
                     [&](std::span<std::byte> part, std::size_t at) {
                       const Bytes place = offset + Bytes{at};
                       PageBytes saved{};
                       if (::pread(descriptor_, saved.data(), part.size(), static_cast<off_t>(place)) < 0)
                         host_failure("read", host_);
                       if (std::memcmp(saved.data(), part.data(), part.size()) == 0) return;
                       write_fully(descriptor_, place, part, host_);
                       cache.write(place, Bytes{part.size()});
                     });
  }
  for (auto page = shared_pages_.lower_bound(offset);
       page != shared_pages_.end() && page->first - offset < size;)
    page = page->second.use_count() == 1 ? shared_pages_.erase(page) : std::next(page);
}

}  // namespace pmusim
