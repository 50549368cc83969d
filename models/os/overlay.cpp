#include "models/os/overlay.h"

#include "models/os/sandbox.h"
#include "support/error.h"
#include "support/file.h"

namespace pmusim {

namespace fs = std::filesystem;

namespace {

template <class Action>
void change_host(const fs::path& place, Action action) {
  try {
    action();
  } catch (const fs::filesystem_error& error) {
    throw Error("cannot write {}: {}", place.string(), error.code().message());
  }
}

}  // namespace

fs::path Overlay::place_of(const Path& guest) const {
  require(!root_.empty(), EROFS);
  const auto inner = path_within(guest, kWorkingDirectory);
  if (!inner) return root_ / "@root" / guest.relative_path();
  if (!inner->native().starts_with('@')) return root_ / *inner;
  require(inner->begin()->native().size() < linux_abi::kLongestName, ENAMETOOLONG);
  return root_ / ('@' + inner->native());
}

void Overlay::adopt(RegularFile& file, const Path& guest, bool keep_contents) const {
  const Path place = place_of(guest);
  change_host(place, [&] {
    fs::create_directories(place.parent_path());
    file.copy_to_overlay(place, keep_contents);
  });
}

void Overlay::link(RegularFile& file, const Path& guest) const {
  const Path place = place_of(guest);
  change_host(place, [&] {
    fs::create_directories(place.parent_path());
    fs::create_hard_link(file.host_path(), place);
  });
  file.add_place(place);
}

void Overlay::make_directory(const Path& guest) const {
  const Path place = place_of(guest);
  change_host(place, [&] { fs::create_directories(place); });
}

void Overlay::remove(const Path& guest) const {
  const Path place = place_of(guest);
  change_host(place, [&] { fs::remove(place); });
}

void Overlay::rename(const Path& from, const Path& to) const {
  const Path place = place_of(to);
  change_host(place, [&] {
    if (!fs::exists(place_of(from))) return;
    fs::create_directories(place.parent_path());
    fs::rename(place_of(from), place);
  });
}

}  // namespace pmusim
