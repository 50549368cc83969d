#include "models/os/missing_libraries.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pmusim {

bool is_library_name(const std::string& name) {
  return std::string_view(name).substr(0, name.find_last_not_of(".0123456789") + 1).ends_with(".so");
}

void MissingLibraries::note_open(const std::filesystem::path& path, bool found) {
  if (!is_library_name(path.filename())) return;
  if (found) {
    folders_.erase(path.filename());
    return;
  }
  // Before each folder, glibc tries subfolders for the processor's features.
  if (std::ranges::any_of(path, [](const auto& name) { return name == "tls" || name == "glibc-hwcaps"; }))
    return;
  std::vector<std::string>& folders = folders_[path.filename()];
  const std::string folder = path.has_parent_path() ? path.parent_path() : ".";
  if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
}

std::vector<std::string> MissingLibraries::describe() const {
  std::vector<std::string> sentences;
  sentences.reserve(folders_.size());
  for (const auto& [name, folders] : folders_)
    sentences.push_back(
        fmt::format("the library {} was not found in {}; if it lies elsewhere, name its folder in the "
                    "program's LD_LIBRARY_PATH, or give the program a sysroot",
                    name, fmt::join(folders, ", ")));
  return sentences;
}

}  // namespace pmusim
