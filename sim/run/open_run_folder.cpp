#include "sim/run/open_run_folder.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <system_error>

#include "sim/run/run_folder.h"
#include "support/file.h"
#include "support/stop_request.h"

namespace pmusim {
namespace {

namespace fs = std::filesystem;

// A replacement is made in the first. It gets the second name once the old results are gone.
constexpr std::string_view kReplacementFolder = ".replacement";
constexpr std::string_view kArrivingFolder = ".arriving";

bool lies_in(const fs::path& path, const fs::path& folder) {
  std::error_code unresolved;  // such as an argument that is no path at all
  const fs::path inner = fs::canonical(path, unresolved);
  return !unresolved && path_within(inner, fs::canonical(folder));
}

fs::path make_folder(const Destination& destination, const std::string& name) {
  if (!destination.folder) return new_numbered_folder(kRunsFolder, name);
  fs::create_directories(*destination.folder);
  return *destination.folder;
}

void remove_results(const fs::path& folder) {
  for (const std::string& name : results_in(folder)) fs::remove_all(folder / name);
}

bool holds_finished_run(const fs::path& folder) {
  return is_run_record(folder / kRunFile) && !is_unfinished_record(folder / kRunFile);
}

}  // namespace

void check_destination(const Destination& destination) {
  if (!destination.folder) return;
  const fs::path& folder = *destination.folder;
  const std::string name = folder;
  if (name.empty()) throw Error("the run folder's name is empty");
  if (!fs::exists(folder)) return;
  if (!fs::is_directory(folder)) throw Error("{} is a file, and a run needs a folder", name);
  // A run that was killed as it began has left only its first draft.
  const auto is_draft = [&](const fs::path& entry) { return entry == draft_of(folder / kRunFile); };
  if (std::ranges::all_of(fs::directory_iterator(folder), is_draft)) return;
  if (!is_run_record(folder / kRunFile))
    throw Error("{} is not empty and is not a run folder, so it is never replaced", name);
  if (!destination.replace) throw FolderHoldsRun("{} already holds a run", name);
  if (lies_in(".", folder)) throw Error("cannot replace {}: it holds the working directory", name);
  for (const fs::path& input : destination.inputs)
    if (lies_in(input, folder))
      throw Error("cannot replace {}: this run reads {} from it", name, input.string());
}

// Each step can be taken twice, and run.json moves last.
bool finish_replacing(const fs::path& folder) {
  const fs::path arriving = folder / kArrivingFolder;
  if (!is_unfinished_record(folder / kRunFile)) return false;
  if (holds_finished_run(folder / kReplacementFolder)) {
    remove_results(folder);
    fs::rename(folder / kReplacementFolder, arriving);
  }
  if (!holds_finished_run(arriving)) return false;
  for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(arriving), {}))
    if (entry.filename() != kRunFile) fs::rename(entry, folder / entry.filename());
  Descriptor(folder).sync();
  fs::rename(arriving / kRunFile, folder / kRunFile);
  fs::remove(arriving);
  return true;
}

OpenRunFolder::OpenRunFolder(const Destination& destination, const Envelope& envelope)
    : destination_(make_folder(destination, envelope.workload)), path_(destination_), lock_(destination_) {
  if (!lock_.try_lock()) throw Error("another pmusim is writing to {}", destination_.string());
  check_destination(destination);  // it may have been filled while the program compiled
  finish_replacing(destination_);
  for (const std::string_view left_over : {kReplacementFolder, kArrivingFolder})
    fs::remove_all(destination_ / left_over);
  if (holds_finished_run(destination_))
    fs::create_directory(path_ /= kReplacementFolder);
  else
    remove_results(path_);
  write_atomically(path_ / kRunFile, to_json_text(RunRecord{.envelope = envelope}));
}

OpenRunFolder::~OpenRunFolder() {
  std::error_code unwritable;
  if (path_ != destination_ && !has_given_up_old_run_) fs::remove_all(path_, unwritable);
}

void OpenRunFolder::finish(const RunRecord& record) const {
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_))
    if (const fs::file_status status = entry.symlink_status();
        fs::is_regular_file(status) || fs::is_directory(status))
      Descriptor(entries.emplace_back(entry.path())).begin_sync();
  for (const fs::path& entry : entries) Descriptor(entry).sync();
  Descriptor(path_).sync();
  write_atomically(path_ / kRunFile, to_json_text(record));
}

void OpenRunFolder::publish() {
  if (path_ == destination_) return;
  RunRecord record = read_run_record(path_ / kRunFile);
  if (record.ending == RunEnding::Interrupted || stop_requested())
    throw Error("interrupted; {} keeps its earlier run", destination_.string());
  // The mark names the old run's samplers, so that their files are still known as results.
  record.envelope.spec.samplers.clear();
  for (const std::string& name : samplers_named_in(destination_ / kRunFile)) {
    SamplerConfig& sampler = record.envelope.spec.samplers.emplace_back(load_sampler("interrupt"));
    sampler.name = name;
  }
  has_given_up_old_run_ = true;
  write_atomically(destination_ / kRunFile, to_json_text(RunRecord{.envelope = record.envelope}));
  finish_replacing(destination_);
}

// A folder with the user's own files stays a run folder, which a later run may replace.
void OpenRunFolder::discard() const {
  remove_results(path_);
  if (std::distance(fs::directory_iterator(path_), {}) > 1) return;
  fs::remove(path_ / kRunFile);
  std::error_code in_use;
  fs::remove(path_, in_use);
}

}  // namespace pmusim
