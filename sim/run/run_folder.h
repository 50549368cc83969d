// Where runs lie, and what their files are called.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sim/run/record.h"
#include "support/descriptor.h"

namespace pmusim {

inline constexpr std::string_view kRunFile = "run.json";
inline constexpr std::string_view kHostFile = "host.json";
inline constexpr std::string_view kMachineFile = "machine.toml";
inline constexpr std::string_view kProgramFile = "program";
inline constexpr std::string_view kModulesFolder = "modules";
inline constexpr std::string_view kNeighboursFolder = "neighbours";
inline constexpr std::string_view kSourceFolder = "src";
inline constexpr std::string_view kStdinFile = "stdin";
inline constexpr std::string_view kStdoutFile = "stdout";
inline constexpr std::string_view kStderrFile = "stderr";
inline constexpr std::string_view kOverlayFolder = "files";
inline constexpr std::string_view kTruthFile = "truth.json";
inline constexpr std::string_view kUndisturbedFile = "undisturbed.json";
inline constexpr std::string_view kSamplerLogsFile = "samples.json";
inline constexpr std::string_view kReadingsFile = "counters.json";
inline constexpr std::string_view kTimelineFile = "timeline.json";
inline constexpr std::string_view kRankingFile = "why.json";
inline constexpr std::string_view kCpuCeilingsFile = "cpu-ceilings.json";
inline constexpr std::string_view kGpuCeilingsFile = "gpu-ceilings.json";
inline constexpr std::string_view kPageFile = "report.html";
inline constexpr std::string_view kSamplesFile = "perf.data";
inline constexpr std::string_view kTruthSamplesFile = "truth.perf.data";

std::filesystem::path neighbour_file(const std::filesystem::path& folder, std::size_t index);

// The file of one of the run's samplers.
std::string samples_file(const std::vector<SamplerConfig>& samplers, const SamplerConfig& sampler);

// The names of all that pmusim may have written there, but for run.json.
std::vector<std::string> results_in(const std::filesystem::path& folder);

// Those that the guest wrote, from the run folder on, in order.
std::set<std::filesystem::path> written_files(const std::filesystem::path& folder);

// Makes PARENT/NAME-N, with the next number.
std::filesystem::path new_numbered_folder(const std::filesystem::path& parent, const std::string& name);

// The run under runs/ that was written last. Throws Error if there is none.
std::filesystem::path newest_run();

// Throws Error, saying what is wrong, unless `folder` holds a run whose results were written.
RunRecord read_finished_run(const std::filesystem::path& folder);

}  // namespace pmusim
