#include "pmu/perf_data/recorder.h"

#include <fmt/format.h>

#include "models/os/mapped_memory.h"

namespace pmusim {
namespace {

RecordPlace place_of_thread(const Thread& thread, Time now) {
  return {thread.process->number(), thread.number(), thread.core, now};
}

}  // namespace

void PerfRecorder::follow(const Thread& thread) {
  tasks_[thread.id] = {thread.process->number(), thread.number(), thread.space.get()};
}

RecordPlace PerfRecorder::place_of(const Sample& sample) {
  const Task& task = tasks_[sample.thread];
  return {task.process, task.number, sample.core, sample.time};
}

// Nothing tells the kernel that JIT code has been replaced, so each stretch is mapped as a sample first meets
// it. That is the record which `perf inject --jit` would add.
void PerfRecorder::map_jit_code(const UserSpace& space, VirtAddr address, const RecordPlace& where) {
  const std::optional<ModuleLoad> stretch = space.modules.jit_at(address);
  if (!stretch) return;
  std::map<VirtAddr, ModuleLoad>& mapped = jit_mapped_[where.process];
  if (const auto known = mapped.upper_bound(address);
      known != mapped.end() && known->second.begin <= address && known->second.module == stretch->module)
    return;
  for (auto old = mapped.upper_bound(stretch->begin);
       old != mapped.end() && old->second.begin < stretch->end;)
    old = mapped.erase(old);
  mapped[stretch->end] = *stretch;
  writer.write_mapping(where,
                       {.address = stretch->begin,
                        .size = stretch->end - stretch->begin,
                        .file_offset = stretch->begin - VirtAddr{},
                        .permissions = {.read = true, .execute = true}},
                       symbols_.modules()[raw(stretch->module)].file);
}

void PerfRecorder::record(const Sample& sample) {
  const RecordPlace where = place_of(sample);
  if (const UserSpace* space = tasks_[sample.thread].space; space && space->modules.jit.has_run()) {
    map_jit_code(*space, sample.ip, where);
    for (const VirtAddr caller : sample.callers) map_jit_code(*space, caller, where);
    for (const TakenBranch& branch : sample.branches)
      for (const VirtAddr end : {branch.from, branch.to}) map_jit_code(*space, end, where);
  }
  writer.write_sample(sample, where);
}

void PerfRecorder::lost(const Sample& where, std::uint64_t count) {
  writer.write_loss(place_of(where), where.event, count);
}

void PerfRecorder::throttled(const Sample& where, bool begins) {
  writer.write_throttle(place_of(where), where.event, begins);
}

// Threads get names of their own, so that perf's reports tell them apart by default.
void PerfRecorder::created(const Thread& child, const Thread* parent, Time now) {
  follow(child);
  const RecordPlace where = place_of_thread(child, now);
  if (!parent) {
    writer.write_name(where, child.name.data(), true);
    return;
  }
  writer.write_task(PERF_RECORD_FORK, where, place_of_thread(*parent, now));
  if (child.process == parent->process) writer.write_name(where, fmt::format("thread-{}", raw(child.id)));
}

void PerfRecorder::renamed(const Thread& thread, Time now) {
  writer.write_name(place_of_thread(thread, now), thread.name.data());
}

void PerfRecorder::executed(const Thread& thread, Time now) {
  follow(thread);
  jit_mapped_.erase(thread.process->number());
  writer.write_name(place_of_thread(thread, now), thread.name.data(), true);
}

// As with `perf record -d`, other mappings than those of modules are written only beside data addresses.
void PerfRecorder::mapped(const Thread& thread, const Mapping& mapping, Time now) {
  if (!writer.records_data() || mapping.permissions.execute || thread.space->modules.load_at(mapping.begin))
    return;
  const MappingOrigin origin = origin_of(*thread.space, mapping);
  writer.write_mapping(place_of_thread(thread, now),
                       {mapping.begin, mapping.end - mapping.begin, origin.offset, 0_B, mapping.permissions},
                       origin.name.empty() ? "//anon" : origin.name, mapping.shared);
}

void PerfRecorder::loaded(const Thread& thread, const ModuleLoad& load, Time now) {
  jit_mapped_.erase(thread.process->number());
  writer.write_module(place_of_thread(thread, now), load.module, load.bias);
}

void PerfRecorder::switched(const ContextSwitch& change) {
  if ((change.from ? change.from : change.to)->process->kernel.threads.fast_forwarding()) return;
  const auto place = [&](const Thread& thread) {
    return RecordPlace{thread.process->number(), thread.number(), change.core, change.time};
  };
  if (change.from && !change.from->exiting)
    writer.write_switch(place(*change.from), PERF_RECORD_MISC_SWITCH_OUT |
                                                 (change.preempts ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0));
  if (change.to) writer.write_switch(place(*change.to), 0);
}

void PerfRecorder::exited(const Thread& thread, Time now) {
  const Process& process = *thread.process;
  const int parent = process.parent ? process.parent->number() : 1;
  writer.write_task(PERF_RECORD_EXIT, place_of_thread(thread, now), {parent, parent});
  tasks_[thread.id].space = nullptr;
  if (process.threads.empty()) jit_mapped_.erase(process.number());
}

}  // namespace pmusim
