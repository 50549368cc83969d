#include "workloads/elf/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>
#include <vector>

#include "support/error.h"
#include "support/file.h"

namespace pmusim {
namespace {

namespace fs = std::filesystem;

bool is_debug_file_of(const ElfFile& elf, GElf_Word checksum, const std::string& contents) {
  try {
    const ElfFile debug(contents, "");
    if (!debug.build_id().empty()) return std::ranges::equal(debug.build_id(), elf.build_id());
    return crc32_z(0, reinterpret_cast<const Bytef*>(contents.data()), contents.size()) == checksum;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::optional<DebugFile> find_debug_file(const ElfFile& elf, const fs::path& host,
                                         std::span<const fs::path> roots) {
  if (elf.section_named(".debug_info")) return std::nullopt;
  GElf_Word checksum = 0;
  const char* link = dwelf_elf_gnu_debuglink(elf.handle(), &checksum);
  const std::string id = fmt::format("{:02x}", fmt::join(elf.build_id(), ""));
  const std::string name = link ? fs::path(link).filename().string() : "";

  std::vector<fs::path> places;
  std::error_code absent;
  const fs::path folder = fs::canonical(host, absent).parent_path();
  if (!name.empty()) places = {folder / name, folder / ".debug" / name};
  for (const fs::path& root : roots) {
    if (id.size() > 2) places.push_back(root / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug"));
    if (!name.empty()) places.push_back(root / folder.relative_path() / name);
  }
  for (const fs::path& place : places) {
    if (!fs::is_regular_file(place, absent) || fs::equivalent(place, host, absent)) continue;
    if (std::string contents = read_file(place); is_debug_file_of(elf, checksum, contents))
      return DebugFile{name.empty() ? place.filename().string() : name, std::move(contents)};
  }
  return std::nullopt;
}

}  // namespace pmusim
