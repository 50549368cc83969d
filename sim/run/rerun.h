#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "sim/run/input_check.h"
#include "sim/run/simulate_into.h"
#include "support/error.h"
#include "support/file.h"

namespace pmusim {

class ChangedInput : public Error {
 public:
  explicit ChangedInput(const InputChange& what_changed);

  InputChange change;
};

// A stored run, which is about to be made again.
struct Rerun {
  RunSpec spec;  // its program and its machine are settled, so their keys count no more
  Machine machine;
  Removals removals;
  bool writes_profile = true;
};

using Variation = std::function<void(Rerun&)>;

struct RerunOptions {
  std::filesystem::path directory;  // stands for the one in which the run was made
  std::vector<std::filesystem::path> concealed;
  std::function<ModuleAddr(std::span<const ModuleAddr>)> owner_of_stack;  // needed only with removals
  // Otherwise it is a trial: without the samplers and counters that disturb nothing, and over the same
  // instructions however long they take.
  bool is_exact = false;
};

// Runs a stored run again with changes, each in a process of its own. The results last as long as this
// object.
class Reruns {
 public:
  // Throws ChangedInput if the program would now meet other inputs.
  Reruns(const std::filesystem::path& folder, const RunRecord& record, const RerunOptions& options);

  // Returns a run folder for each variation. `progress` hears how many are done.
  std::vector<std::filesystem::path> perform(
      const std::vector<Variation>& variations, unsigned jobs,
      const std::function<void(std::size_t)>& progress = [](std::size_t) {});

 private:
  void simulate(const std::filesystem::path& folder, const Variation& variation) const;

  std::filesystem::path original_;
  Envelope envelope_;
  Machine machine_;
  Hosting hosting_;
  std::function<ModuleAddr(std::span<const ModuleAddr>)> owner_of_stack_;
  TemporaryFolder scratch_;
  std::size_t made_ = 0;
};

// For runs that nobody watches.
struct SilentDisplay final : RunDisplay {
  void progress(const Progress& /*progress*/) override {}
  void warn(std::string_view /*message*/) override {}
  void before_input() override {}
  void before_output(int /*descriptor*/, std::string_view /*text*/) override {}
};

// Whether two runs' programs ended alike, and wrote the same to their streams and files.
bool same_output(const std::filesystem::path& one, const std::filesystem::path& other);

}  // namespace pmusim
