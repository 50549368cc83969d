// Links statically, or dynamically where the flags or the code need that.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "workloads/build/toolchain.h"

namespace pmusim {

struct LinkResult {
  int status = 0;
  std::string diagnostics;
  std::string printed;      // on standard output, such as a map
  bool is_refused = false;  // by pmusim, perhaps after the linker has written its output
};

// `arguments` may name sources too. Leaves the toolchain with the flags that it linked with in the end.
LinkResult link_as_needed(Toolchain& toolchain, const std::vector<std::string>& arguments,
                          const std::filesystem::path& directory);

}  // namespace pmusim
