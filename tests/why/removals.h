// The oracle for `why` and top-down: a run again, without some causes anywhere in the program.
#pragma once

#include <vector>

#include "sim/run/run_folder.h"
#include "studies/why/trials.h"

namespace pmusim::test {

struct RerunResult {
  double speedup = 1;
  Counts total;
};

inline std::vector<RerunResult> rerun_without(const std::filesystem::path& folder,
                                              const std::vector<Removal>& removals) {
  const RunRecord record = read_finished_run(folder);
  Reruns reruns(folder, record,
                {.directory = folder.parent_path(),
                 .owner_of_stack = [](std::span<const ModuleAddr> stack) { return stack.front(); }});
  std::vector<Variation> variations;
  variations.reserve(removals.size());
  for (const Removal& removal : removals)
    variations.emplace_back([removal](Rerun& rerun) { rerun.removals = Removals({removal}); });
  std::vector<RerunResult> results;
  for (const std::filesystem::path& rerun : reruns.perform(variations, 1))
    results.push_back(
        {record.seconds / read_finished_run(rerun).seconds, read_truth(rerun / kTruthFile).truth.total});
  return results;
}

inline Removal anywhere(const std::vector<Cause>& causes) {
  Removal removal = without_anywhere(causes.front()).removal;
  for (const Cause cause : causes) removal.causes |= {cause};
  return removal;
}

}  // namespace pmusim::test
