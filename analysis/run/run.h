#pragma once

#include <deque>
#include <filesystem>
#include <map>

#include "analysis/run/places.h"
#include "sim/run/record.h"
#include "sim/run/truth_file.h"

namespace pmusim {

struct ThreadTimes {
  Time running{};
  Time runnable{};
  Time blocked{};

  void operator+=(const Truth::ThreadRow& row) {
    running += row.running;
    runnable += row.runnable;
    blocked += row.blocked;
  }
};

// A run folder, read and checked.
class Run {
 public:
  // Throws Error, saying what is wrong, if the run is unfinished, damaged or from a newer release.
  explicit Run(std::filesystem::path folder);

  // From now on the truth is that of one phase. Throws Error if the run has no such phase.
  void keep_phase(const std::string& name);

  // Throws Error if the run has no such phase.
  [[nodiscard]] PhaseId phase_named(const std::string& name) const;
  [[nodiscard]] std::string thread_name(ThreadId thread) const;
  // Null if there was none.
  [[nodiscard]] const Truth::ProcessRow* process_of(ProcessId process) const;
  // Null if there is no such thread.
  [[nodiscard]] const Truth::ProcessRow* owner_of(ThreadId thread) const;
  [[nodiscard]] std::string phase_name(PhaseId phase) const;
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const RunRecord& record() const { return record_; }
  [[nodiscard]] const Truth& truth() const { return stored_.truth; }
  [[nodiscard]] const Places& places() const { return places_; }
  // The truth's instructions by address alone, each with the counts of all its phases.
  [[nodiscard]] const std::deque<Truth::InstructionRow>& instructions() const {
    return merged_.empty() ? truth().instructions : merged_;
  }

  // What this run counted. An earlier release counted less.
  [[nodiscard]] const std::vector<Event>& events() const { return stored_.events; }
  [[nodiscard]] const std::vector<Cause>& causes() const { return stored_.causes; }
  [[nodiscard]] bool has_lost_slots() const { return stored_.has_lost_slots; }
  // pmusim 0.1.0 folded stacks without saying which. Its runs are those that lack lost slots.
  [[nodiscard]] bool has_unmarked_folds() const { return truth().stacks_folded && !has_lost_slots(); }

 private:
  std::filesystem::path folder_;
  RunRecord record_;
  StoredTruth stored_;
  std::deque<Truth::InstructionRow> merged_;  // empty if there is one phase
  Places places_;
  mutable std::map<ThreadId, const Truth::ProcessRow*> owners_;
};

}  // namespace pmusim
