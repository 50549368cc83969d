// What build systems ask nvcc about itself. CMake takes its link command and the toolkit's place from that.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pmusim {

// How the path ends of the folder that stands for the toolkit's libraries.
inline constexpr std::string_view kToolkitLibraryFolder = "/pmusim/lib64";

// Prints what `--version` or `-v` asks for. Returns whether nothing is left to do.
bool answer_as_nvcc(const std::vector<std::string>& device_flags);

}  // namespace pmusim
