#pragma once

#include <map>
#include <vector>

#include "models/os/process.h"
#include "pmu/exact/truth.h"

namespace pmusim {

// Notes which threads and modules each process had.
class ProcessLog : public TaskWatcher {
 public:
  void created(const Thread& child, const Thread* parent, Time /*now*/) override {
    const ProcessId id = child.process->id;
    const auto [entry, is_new] = rows_.try_emplace(id, id, parent ? parent->process->id : ProcessId::None);
    if (is_new) entry->second.name = parent ? row_of(*parent).name : child.name.data();
    entry->second.threads.push_back(child.id);
  }

  void executed(const Thread& thread, Time /*now*/) override { row_of(thread).name = thread.name.data(); }

  void loaded(const Thread& thread, const ModuleLoad& load, Time /*now*/) override {
    row_of(thread).loads.push_back({load.module, load.begin, load.end, load.bias});
  }

  void ended(const Process& process) override {
    if (process.termination) rows_.at(process.id).status = process.termination->status;
  }

  void add_to(Truth& truth) const {
    for (const auto& [id, row] : rows_) truth.processes.push_back(row);
  }

 private:
  Truth::ProcessRow& row_of(const Thread& thread) { return rows_.at(thread.process->id); }

  std::map<ProcessId, Truth::ProcessRow> rows_;
};

}  // namespace pmusim
