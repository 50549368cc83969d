#include "sim/run/run_folder.h"

#include <algorithm>
#include <charconv>
#include <tuple>

#include "sim/run/open_run_folder.h"
#include "support/error.h"

namespace pmusim {
namespace {

namespace fs = std::filesystem;

std::uint64_t last_number(const fs::path& parent, const std::string& prefix) {
  std::uint64_t last = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    std::uint32_t number = 0;
    const char* end = name.data() + name.size();
    if (std::from_chars(name.data() + prefix.size(), end, number).ptr == end)
      last = std::max<std::uint64_t>(last, number);
  }
  return last;
}

}  // namespace

std::vector<std::string> results_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const std::string_view name :
       {kHostFile,        kMachineFile,     kProgramFile,  kSourceFolder,  kNeighboursFolder,
        kStdinFile,       kStdoutFile,      kStderrFile,   kOverlayFolder, kTruthFile,
        kUndisturbedFile, kSamplerLogsFile, kReadingsFile, kTimelineFile,  kRankingFile,
        kCpuCeilingsFile, kGpuCeilingsFile, kPageFile,     kSamplesFile,   kTruthSamplesFile,
        kModulesFolder})
    names.emplace_back(name);
  for (const std::string& sampler : samplers_named_in(folder / kRunFile))
    names.push_back(fmt::format("{}.{}", fs::path(sampler).filename().string(), kSamplesFile));
  return names;
}

std::string samples_file(const std::vector<SamplerConfig>& samplers, const SamplerConfig& sampler) {
  return sampler.name == samplers.front().name ? std::string(kSamplesFile)
                                               : fmt::format("{}.{}", sampler.name, kSamplesFile);
}

fs::path neighbour_file(const fs::path& folder, std::size_t index) {
  return folder / kNeighboursFolder / std::to_string(index);
}

std::set<fs::path> written_files(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code no_files;  // an archive may have dropped the empty folder
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder / kOverlayFolder, no_files))
    if (entry.is_regular_file()) files.insert(entry.path().lexically_relative(folder));
  return files;
}

fs::path new_numbered_folder(const fs::path& parent, const std::string& name) {
  fs::create_directories(parent);
  // Of two processes that try the same number, only one makes the folder.
  for (std::uint64_t number = last_number(parent, name + '-') + 1;; ++number) {
    fs::path folder = parent / fmt::format("{}-{}", name, number);
    if (fs::create_directory(folder)) return folder;
  }
}

fs::path newest_run() {
  // Where times are equal, as in a copy, the length puts NAME-10 after NAME-9.
  std::vector<std::tuple<fs::file_time_type, std::size_t, fs::path>> runs;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(kRunsFolder, missing)) {
    const fs::path& folder = entry.path();
    const fs::file_time_type written = fs::last_write_time(folder / kRunFile, missing);
    if (!missing) runs.emplace_back(written, folder.native().size(), folder);
  }
  if (runs.empty())
    throw Error("there is no run under {}/; name a run folder, or make one with `pmusim run`", kRunsFolder);
  return std::get<fs::path>(std::ranges::max(runs));
}

RunRecord read_finished_run(const fs::path& folder) {
  const std::string name = folder;
  if (!fs::exists(folder)) throw Error("there is no run folder {}", name);
  if (!fs::exists(folder / kRunFile)) throw Error("{} is not a run folder: it has no {}", name, kRunFile);
  RunRecord record = read_run_record(folder / kRunFile);
  if (record.ending != RunEnding::Unfinished) return record;
  const Descriptor lock(folder);
  if (!lock.try_lock()) throw Error("{} is incomplete: it is still running", name);
  if (finish_replacing(folder)) return read_run_record(folder / kRunFile);
  throw Error("{} is incomplete: pmusim was killed or failed before it wrote the results; run it again",
              name);
}

}  // namespace pmusim
