#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "models/os/process.h"
#include "pmu/perf_data/writer.h"

namespace pmusim {

// What `perf record` is to a real machine: it writes a sampler's samples to a file, with the side band.
class PerfRecorder final : public SampleSink, public TaskWatcher {
 public:
  PerfRecorder(const std::filesystem::path& file, const PerfDataSubject& subject, const SamplingPlan& plan,
               bool memory)
      : writer(file, subject, plan, memory), symbols_(subject.symbols) {}

  void record(const Sample& sample) override;
  void lost(const Sample& where, std::uint64_t count) override;
  void throttled(const Sample& where, bool begins) override;

  void created(const Thread& child, const Thread* parent, Time now) override;
  void renamed(const Thread& thread, Time now) override;
  void executed(const Thread& thread, Time now) override;
  void mapped(const Thread& thread, const Mapping& mapping, Time now) override;
  void loaded(const Thread& thread, const ModuleLoad& load, Time now) override;
  void switched(const ContextSwitch& change) override;
  void exited(const Thread& thread, Time now) override;

  PerfDataWriter writer;

 private:
  // A kernel's samples may come after the thread that launched it has exited.
  struct Task {
    int process = kFirstTaskNumber;
    int number = kFirstTaskNumber;
    const UserSpace* space = nullptr;  // null once it has exited
  };

  void follow(const Thread& thread);
  RecordPlace place_of(const Sample& sample);
  void map_jit_code(const UserSpace& space, VirtAddr address, const RecordPlace& where);

  const Symbols& symbols_;
  std::unordered_map<ThreadId, Task> tasks_;
  // The JIT code that the file has mapped, by process and then by its end.
  std::map<int, std::map<VirtAddr, ModuleLoad>> jit_mapped_;
};

}  // namespace pmusim
