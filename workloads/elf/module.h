#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/base/ids.h"
#include "models/os/missing_libraries.h"

namespace pmusim {

// A program, a shared library or a generation of JIT code that a run used.
struct Module {
  std::string path;                 // as the guest knew it; empty for JIT code
  std::optional<ProcessId> jit_of;  // the process that made it
  // These are from the run folder on. The second is empty unless there is a separate debug file.
  std::string file;
  std::string debug_file;
  std::string sha256;  // of `file`

  // The same for all the generations of one process's JIT code.
  [[nodiscard]] std::string name() const {
    return jit_of ? "jit-" + std::to_string(number_of(*jit_of))
                  : std::filesystem::path(path).filename().string();
  }

  [[nodiscard]] bool is_system_library() const {
    return (path.starts_with("/lib") || path.starts_with("/usr/")) && is_library_name(path);
  }
};

inline std::vector<std::string> files_of(const std::vector<Module>& modules) {
  std::vector<std::string> files;
  for (const Module& module : modules) {
    files.push_back(module.file);
    if (!module.debug_file.empty()) files.push_back(module.debug_file);
  }
  return files;
}

}  // namespace pmusim
