#include "models/os/launch.h"

#include <algorithm>
#include <ranges>

namespace pmusim {

std::vector<std::string> loader_paths_in(std::span<const std::string> environment, const std::string& name) {
  std::vector<std::string> paths;
  for (const std::string& variable : environment) {
    if (!variable.starts_with(name + '=')) continue;
    std::string list = variable.substr(name.size() + 1);
    if (name == "LD_PRELOAD") std::ranges::replace(list, ' ', ':');
    for (const auto path : std::views::split(list, ':')) paths.emplace_back(path.begin(), path.end());
  }
  return paths;
}

}  // namespace pmusim
