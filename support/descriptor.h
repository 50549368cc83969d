#pragma once

#include <filesystem>
#include <string_view>

namespace pmusim {

// A file or folder, held open to be flushed or locked. Every failure throws Error, with the path.
class Descriptor {
 public:
  explicit Descriptor(std::filesystem::path path);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  // Returns once the contents are on the disk.
  void sync() const;
  // Many files are synced far sooner if all have been begun.
  void begin_sync() const;
  // Takes a lock, which forked children share: it lasts until this object and all of them have gone. False
  // if another process has it.
  [[nodiscard]] bool try_lock() const;
  // Waits for it.
  void lock() const;

 private:
  std::filesystem::path path_;
  int number_;
};

// Whether a lock such as Descriptor's is held on it. False if there is no such file or folder.
bool is_locked(const std::filesystem::path& path);

// A lock on a file that is made for the purpose, and goes with this object. It is this process's alone, so it
// ends when the process does, whatever its children are doing. Other hosts that share the file see it too.
class ProcessLock {
 public:
  explicit ProcessLock(std::filesystem::path file);
  ~ProcessLock();
  ProcessLock(const ProcessLock&) = delete;
  ProcessLock& operator=(const ProcessLock&) = delete;

  // False if another process has it.
  [[nodiscard]] bool is_held() const { return number_ >= 0; }

 private:
  std::filesystem::path file_;
  int number_ = -1;
};

// Whatever happens, `path` holds either its old contents or the new ones.
void write_atomically(const std::filesystem::path& path, std::string_view contents);
// Where that writes first.
std::filesystem::path draft_of(const std::filesystem::path& path);

}  // namespace pmusim
