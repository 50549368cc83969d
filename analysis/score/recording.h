#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/run/run.h"
#include "analysis/score/address_finder.h"

namespace pmusim {

// What a run's samplers wrote, and of which program. A tool's text often leaves out its event, its periods or
// its number of samples, and this tells whether that matters.
class Recording {
 public:
  struct Tally {
    std::uint64_t samples = 0;
    std::uint64_t periods = 0;  // their sum
  };
  using Sampler = EnumArray<Event, Tally>;

  Recording() = default;  // of no run
  explicit Recording(const Run& run);

  [[nodiscard]] const std::vector<Sampler>& samplers() const { return samplers_; }
  // The event of perf.data's first samples.
  [[nodiscard]] Event first_event() const { return first_event_; }
  // The events of any file that mixes several, as in "cycles, instructions"; or else empty.
  [[nodiscard]] std::string mixed_events() const;
  // 0 if it varies, as with -F.
  [[nodiscard]] std::uint64_t period() const { return period_; }
  [[nodiscard]] std::uint64_t true_count(Event event) const {
    return run_ ? run_->record().events[event] : 0;
  }

  [[nodiscard]] bool is_code(ModuleAddr address) const;
  [[nodiscard]] bool has_run(ModuleAddr address) const { return finder_ && finder_->has_run(address); }
  [[nodiscard]] bool names_module(const std::string& file) const {
    return finder_ && finder_->names_module(file);
  }
  [[nodiscard]] bool names_jit_function(std::string_view name) const { return jit_names_.contains(name); }
  [[nodiscard]] ModuleAddr locate(const ToolAddress& address) const {
    return finder_ ? finder_->find(address) : ModuleAddr{address.value};
  }
  [[nodiscard]] const Symbols& symbols() const;
  // Every spelling of the program's functions, and its lines that ran, as FILE:LINE without the folder.
  [[nodiscard]] std::set<std::string> names() const;

 private:
  const Run* run_ = nullptr;
  std::shared_ptr<AddressFinder> finder_;
  std::set<std::string_view> jit_names_;
  std::vector<Sampler> samplers_;
  Event first_event_ = Event::CpuCycles;
  std::uint64_t period_ = 1;
};

}  // namespace pmusim
