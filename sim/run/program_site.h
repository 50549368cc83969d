#pragma once

#include <filesystem>

#include "sim/spec/run_spec.h"
#include "workloads/elf/program.h"

namespace pmusim {

// For the run's program, of which `built` is the copy.
ProgramSite site_of(const RunSpec& spec, const Program& program, const std::filesystem::path& built);

}  // namespace pmusim
