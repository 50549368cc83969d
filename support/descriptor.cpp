#include "support/descriptor.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "support/error.h"
#include "support/file.h"

namespace pmusim {

namespace fs = std::filesystem;

namespace {

bool is_open_as(const fs::path& file, int number) {
  struct stat named{};
  struct stat opened{};
  return stat(file.c_str(), &named) == 0 && fstat(number, &opened) == 0 && named.st_ino == opened.st_ino;
}

}  // namespace

Descriptor::Descriptor(fs::path path)
    : path_(std::move(path)), number_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (number_ < 0) throw Error("cannot open {}: {}", path_.string(), std::strerror(errno));
}

Descriptor::~Descriptor() { close(number_); }

void Descriptor::begin_sync() const { ::sync_file_range(number_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void Descriptor::sync() const {
  if (fsync(number_) != 0) throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
}

bool Descriptor::try_lock() const { return flock(number_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

void Descriptor::lock() const { flock(number_, LOCK_EX); }

bool is_locked(const fs::path& path) {
  const int number = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (number < 0) return false;
  const bool is_refused = flock(number, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(number);
  return is_refused;
}

ProcessLock::ProcessLock(fs::path file) : file_(std::move(file)) {
  // Its last holder may remove the file just after we open it, and then there is a new one to lock.
  while (!is_held()) {
    const int number = open(file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (number < 0) throw Error("cannot write {}: {}", file_.string(), std::strerror(errno));
    // Other errors come from file systems that have no locks.
    const bool is_taken = lockf(number, F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN);
    if (!is_taken && is_open_as(file_, number))
      number_ = number;
    else
      close(number);
    if (is_taken) return;
  }
}

ProcessLock::~ProcessLock() {
  if (!is_held()) return;
  unlink(file_.c_str());
  close(number_);
}

fs::path draft_of(const fs::path& path) { return path.string() + ".new"; }

void write_atomically(const fs::path& path, std::string_view contents) {
  const fs::path draft = draft_of(path);
  try {
    write_file(draft, contents);
    Descriptor(draft).sync();
  } catch (const Error&) {
    fs::remove(draft);
    throw;
  }
  fs::rename(draft, path);
  Descriptor(path.parent_path()).sync();
}

}  // namespace pmusim
