// How and where a run is made. None of this changes its results.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "workloads/build/compile.h"

namespace pmusim {

// A program that has been compiled already, with its sources.
struct Prebuilt {
  std::filesystem::path folder;
  BuildRecord record;
  std::string sha256;
};

struct Hosting {
  std::optional<std::filesystem::path> folder;  // a new runs/NAME-N if there is none
  bool replace = false;
  std::vector<std::filesystem::path> concealed;  // pmusim's own folders, which the guest must not see
  std::shared_ptr<const Prebuilt> prebuilt;
  // Where the runs that share pmusim's standard input keep what any of them has read.
  std::optional<std::filesystem::path> input_spool;
  // Where the runs of a sweep keep one copy of each library, to which they link.
  std::optional<std::filesystem::path> shared_modules;
  bool pass_output_through = false;
  bool skip_idle_cycles = true;
  bool writes_profile = true;  // truth.json and timeline.json, which can be large
  unsigned jobs = 1;           // how many runs share the host's memory
};

}  // namespace pmusim
