#pragma once

#include <cstdint>
#include <filesystem>
#include <list>
#include <optional>

#include "pmu/perf_data/recorder.h"
#include "sim/spec/run_spec.h"
#include "sim/system/simulation.h"
#include "support/error.h"

namespace pmusim {

class TooManySamples : public Error {
 public:
  using Error::Error;
};

// The perf.data files of a run, which must not fill the disk. Once they outgrow their limit, the rest of the
// program is skipped, to learn what size they would have reached.
class SampleFiles {
 public:
  // Attaches the run's samplers to `options`.
  SampleFiles(const std::filesystem::path& folder, const RunSpec& spec, const PerfDataSubject& subject,
              SimulationOptions& options);

  // Throws TooManySamples if they outgrew the limit.
  void finish(const SimulationResult& result);

 private:
  [[nodiscard]] Bytes size() const;
  bool watch(const Progress& progress);

  const RunSpec& spec_;
  std::list<PerfRecorder> recorders_;
  Bytes room_;
  std::optional<Progress> outgrown_at_;
  Bytes outgrown_size_{};
  std::uint64_t rest_ = 0;  // instructions skipped since
};

}  // namespace pmusim
