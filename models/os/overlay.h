#pragma once

#include <filesystem>

#include "models/os/regular_file.h"

namespace pmusim {

// The host folder that takes the guest's writes. Paths given to it are the guest's, absolute and normal.
// It holds only regular files and folders, and throws Error when the host fails.
class Overlay {
 public:
  using Path = std::filesystem::path;

  explicit Overlay(const Path& root) : root_(root.empty() ? root : std::filesystem::absolute(root)) {}

  // The working directory is the root, and all else lies under @root. A name in the working directory that
  // starts with @ gains another, so no two paths meet.
  [[nodiscard]] Path place_of(const Path& guest) const;

  void adopt(RegularFile& file, const Path& guest, bool keep_contents) const;
  void link(RegularFile& file, const Path& guest) const;
  void make_directory(const Path& guest) const;
  // These do nothing for what the overlay does not hold.
  void remove(const Path& guest) const;
  void rename(const Path& from, const Path& to) const;

 private:
  Path root_;
};

}  // namespace pmusim
