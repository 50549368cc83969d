#include "analysis/run/run.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/run/lost_slot_estimate.h"
#include "sim/run/run_folder.h"
#include "sim/run/upgrade.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/suggest.h"

namespace pmusim {
namespace {

namespace fs = std::filesystem;

Counts sum_of(const auto& rows) {
  Counts sum;
  for (const auto& row : rows) sum += row.counts;
  return sum;
}

StoredTruth checked_truth(const fs::path& file, const RunRecord& record) {
  StoredTruth stored = read_truth(file);
  const Truth& truth = stored.truth;
  const auto& causes = truth.total.causes.values;
  if (truth.total.events != record.events || sum_of(truth.instructions) != truth.total ||
      sum_of(truth.stacks) != truth.total || sum_of(truth.threads) != truth.total ||
      std::reduce(causes.begin(), causes.end()) != record.events[Event::CpuCycles])
    throw Error("{} is damaged: its counts do not add up to those in {}", file.string(), kRunFile);
  if (!stored.has_lost_slots) estimate_lost_slots(stored.truth);
  upgrade_truth(stored.truth, record.envelope.spec.rank_count());
  return stored;
}

std::deque<Truth::InstructionRow> merge_phases(const Truth& truth) {
  if (truth.phases.size() == 1) return {};
  std::map<ModuleAddr, PackedCounts> counts;
  for (const Truth::InstructionRow& row : truth.instructions) counts[row.address] += row.counts;
  std::deque<Truth::InstructionRow> rows;
  for (auto& [address, sum] : counts) rows.push_back({address, std::move(sum)});
  return rows;
}

Symbols checked_symbols(const fs::path& folder, const std::vector<Module>& modules) {
  for (const Module& module : modules)
    if (const fs::path file = folder / module.file; sha256_of(file) != module.sha256)
      throw Error("{} is damaged: it is not the {} that ran", file.string(),
                  &module == modules.data() ? "program" : "code");
  return {folder, modules};
}

}  // namespace

Run::Run(fs::path folder)
    : folder_(std::move(folder)),
      record_(read_finished_run(folder_)),
      stored_(checked_truth(folder_ / kTruthFile, record_)),
      merged_(merge_phases(stored_.truth)),
      places_(checked_symbols(folder_, record_.envelope.modules), instructions()) {
  for (Truth::StackRow& row : stored_.truth.stacks) row.function = places_.function_of_routine(row.function);
}

PhaseId Run::phase_named(const std::string& name) const {
  std::vector<std::string> names;
  while (names.size() < truth().phases.size())
    names.push_back(phase_name(static_cast<PhaseId>(names.size())));
  const auto found = std::ranges::find(names, name);
  if (names.size() == 1 && found == names.end())
    throw Error("{} has no phases; a program marks them with pmusim_phase()", folder_.string());
  if (found == names.end())
    throw Error("{} has no phase '{}'; did you mean '{}'?", folder_.string(), name, nearest(name, names));

  return static_cast<PhaseId>(found - names.begin());
}

void Run::keep_phase(const std::string& name) {
  Truth& truth = stored_.truth;
  const auto is_other = [kept = phase_named(name)](const auto& row) { return row.phase != kept; };
  std::erase_if(truth.instructions, is_other);
  merged_.clear();
  std::erase_if(truth.folded, is_other);
  truth.stacks_folded = has_unmarked_folds() || !truth.folded.empty();
  std::erase_if(truth.threads, is_other);
  std::erase_if(truth.waits, is_other);
  std::erase_if(truth.device, is_other);
  std::erase_if(truth.sharing, is_other);
  for (Truth::StackRow& row : truth.stacks) {
    if (!is_other(row)) continue;
    row.counts = {};
    row.calls = 0;
  }
  truth.total = sum_of(truth.instructions);
}

std::string Run::thread_name(ThreadId thread) const {
  const auto given = truth().thread_names.find(thread);
  if (given != truth().thread_names.end()) return fmt::format("thread {} ({})", raw(thread), given->second);
  if (thread == ThreadId::Main) return "thread 0 (main)";
  return fmt::format("thread {}{}", raw(thread), process_of(ProcessId{raw(thread)}) ? " (forked)" : "");
}

const Truth::ProcessRow* Run::process_of(ProcessId process) const {
  const auto row = std::ranges::lower_bound(truth().processes, process, {}, &Truth::ProcessRow::process);
  return row != truth().processes.end() && row->process == process ? &*row : nullptr;
}

const Truth::ProcessRow* Run::owner_of(ThreadId thread) const {
  if (owners_.empty())
    for (const Truth::ProcessRow& process : truth().processes)
      for (const ThreadId member : process.threads) owners_[member] = &process;
  const auto owner = owners_.find(thread);
  return owner == owners_.end() ? nullptr : owner->second;
}

std::string Run::phase_name(PhaseId phase) const {
  const std::string& name = truth().phases[raw(phase)].name;
  return name.empty() ? "(no phase)" : name;
}

}  // namespace pmusim
