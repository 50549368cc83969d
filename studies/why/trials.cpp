#include "studies/why/trials.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "analysis/run/user_frames.h"
#include "sim/run/run_folder.h"

namespace pmusim {
namespace {

// A program enters the kernel from few places, and to read debug information is slow.
auto remembering_owners(const Places& places) {
  return [&places, known = std::map<std::vector<ModuleAddr>, ModuleAddr>()](
             std::span<const ModuleAddr> stack) mutable {
    const auto [entry, is_new] = known.try_emplace({stack.begin(), stack.end()});
    if (is_new) entry->second = user_frame(places, stack).address;
    return entry->second;
  };
}

}  // namespace

Trials::Trials(const Run& run, const std::filesystem::path& directory, unsigned jobs,
               std::function<void(std::size_t, std::size_t)> progress, Metric metric)
    : run_(run),
      reruns_(run.folder(), run.record(),
              {.directory = directory, .owner_of_stack = remembering_owners(run.places())}),
      jobs_(jobs),
      metric_(metric),
      progress_(std::move(progress)) {}

Variation Trials::variation_without(const Suspect& suspect, bool writes_profile) const {
  std::vector<Removal> removals;
  removals.reserve(removed_.size() + 1);
  for (const Suspect& removed : removed_) removals.push_back(removed.removal);
  removals.push_back(suspect.removal);
  return [removals, writes_profile](Rerun& rerun) {
    rerun.removals = Removals(removals);
    rerun.writes_profile = writes_profile;
    if (rerun.removals.mention(Cause::Throttling))
      rerun.machine.power.thermal.limit = rerun.machine.gpu.power.thermal.limit = 200_celsius;
  };
}

std::vector<Verdict> Trials::test(const std::vector<Suspect>& suspects) {
  std::vector<Variation> variations;
  variations.reserve(suspects.size());
  for (const Suspect& suspect : suspects) variations.push_back(variation_without(suspect, false));
  const auto folders =
      reruns_.perform(variations, jobs_, [&](std::size_t done) { progress_(done, suspects.size()); });

  const RunRecord& before = baseline().record();
  std::vector<Verdict> verdicts;
  for (std::size_t index = 0; index < suspects.size(); ++index) {
    const RunRecord after = read_finished_run(folders[index]);
    verdicts.push_back(
        {suspects[index], seconds_of(before, metric_) / seconds_of(after, metric_), after,
         !same_output(baseline().folder(), folders[index]),
         static_cast<std::int64_t>(after.events[Event::Instructions] - before.events[Event::Instructions])});
  }
  std::ranges::stable_sort(verdicts, std::greater(), &Verdict::speedup);
  return verdicts;
}

void Trials::keep(const Suspect& suspect) {
  kept_.emplace(reruns_.perform({variation_without(suspect, true)}, 1).front());
  removed_.push_back(suspect);
}

bool Trials::has_removed(const Suspect& suspect) const {
  return std::ranges::any_of(removed_, [&](const Suspect& removed) {
    return removed.cause == suspect.cause &&
           (removed.scope == Scope::Program || removed.function == suspect.function);
  });
}

std::vector<Verdict> rank_causes(const Run& run, const std::filesystem::path& directory, std::size_t count,
                                 unsigned jobs) {
  std::vector<Suspect> suspects = find_suspects(run);
  suspects.resize(std::min(suspects.size(), count));
  return Trials(run, directory, jobs, [](std::size_t, std::size_t) {}).test(suspects);
}

}  // namespace pmusim
