#include "sim/run/sample_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>

#include "sim/run/run_folder.h"
#include "sim/spec/run_keys.h"
#include "support/ratio.h"

namespace pmusim {
namespace {

constexpr Bytes kAllowance = 1024_MiB;
constexpr std::uint64_t kMostSkipped = 500'000'000;

std::string size_text(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.1f} MB", bytes / 1e6) : fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace

SampleFiles::SampleFiles(const std::filesystem::path& folder, const RunSpec& spec,
                         const PerfDataSubject& subject, SimulationOptions& options)
    : spec_(spec), room_(Bytes{std::filesystem::space(folder).available / 2}) {
  for (SamplerConfig sampler : spec.samplers) {
    recorders_.emplace_back(folder / samples_file(spec.samplers, sampler), subject,
                            plan_for(sampler, spec.scaled_sampling()), sampler.memory);
    sampler.max_rate = spec.scaled_rate(sampler.max_rate);
    options.samplers.push_back({sampler, &recorders_.back()});
    options.watchers.push_back(&recorders_.back());
  }
  options.gives_up = [this] { return outgrown_at_.has_value(); };
  options.keep_going = [this, others = options.keep_going](const Progress& progress) {
    return others(progress) && watch(progress);
  };
}

Bytes SampleFiles::size() const {
  Bytes sum{};
  for (const PerfRecorder& recorder : recorders_) sum += recorder.writer.size();
  return sum;
}

// The default limit grows with the run, so that it catches a tiny period and spares a long program.
bool SampleFiles::watch(const Progress& progress) {
  if (!outgrown_at_) {
    outgrown_size_ = size();
    if (outgrown_size_ >
        std::min(room_, spec_.max_samples_size.value_or(kAllowance + Bytes{raw(progress.cycles)})))
      outgrown_at_ = progress;
    return true;
  }
  rest_ = progress.skipped - outgrown_at_->skipped;
  return rest_ < kMostSkipped &&
         progress.instructions + rest_ < spec_.limits.instructions.value_or(~std::uint64_t{0});
}

void SampleFiles::finish(const SimulationResult& result) {
  if (outgrown_at_) {
    const double growth =
        ratio(result.truth.total.events[Event::Instructions] + result.skipped - outgrown_at_->skipped,
              outgrown_at_->instructions);
    throw TooManySamples(
        "the samples would take {} {}. Choose a longer period with {}, or a part of the program with {}; {}",
        rest_ < kMostSkipped ? "about" : "more than",
        size_text(static_cast<double>(raw(outgrown_size_)) * growth), spell(spec_, "period"),
        spell(spec_, "max_instructions"),
        outgrown_size_ > room_
            ? fmt::format("the disk has {} free", size_text(2.0 * static_cast<double>(raw(room_))))
            : spell(spec_, "max_size") + " allows more");
  }
  for (PerfRecorder& recorder : recorders_) recorder.writer.finish();
}

}  // namespace pmusim
