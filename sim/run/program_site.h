#pragma once

#include <filesystem>

#include "sim/spec/run_spec.h"

namespace pmusim {

// For the run's program, of which `built` is the copy.
ProgramSite site_of(const RunSpec& spec, const std::filesystem::path& built);

}  // namespace pmusim
