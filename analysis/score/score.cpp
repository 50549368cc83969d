#include "analysis/score/score.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "sim/run/pmu_files.h"
#include "sim/run/run_folder.h"
#include "support/error.h"

namespace pmusim {
namespace {

constexpr std::size_t kHotSpots = 5;

// The two sides' shares of each bin in which either has any weight.
std::vector<std::pair<Bin, Shares>> shares_of(const Histogram& exact, const Histogram& sampled) {
  const auto share = [](double weight, double total) { return weight == 0 ? 0 : weight / total; };
  const Shares totals{exact.total(), sampled.total()};
  std::vector<std::pair<Bin, Shares>> shares;
  for (std::size_t index = 0; index < std::max(exact.size(), sampled.size()); ++index)
    if (const auto bin = static_cast<Bin>(index); exact[bin] != 0 || sampled[bin] != 0)
      shares.emplace_back(bin, Shares{share(exact[bin], totals.exact), share(sampled[bin], totals.sampled)});
  return shares;
}

std::vector<Shares> without_bins(const std::vector<std::pair<Bin, Shares>>& shares) {
  const auto values = std::views::values(shares);
  return {values.begin(), values.end()};
}

double error_between(const Histogram& exact, const Histogram& sampled) {
  return profile_error(without_bins(shares_of(exact, sampled)));
}

// `unknown` gets the names that the program lacks.
Score::AtGrain compare(const Bins& bins, Grain grain, const Histogram& exact, const Histogram& sampled,
                       std::vector<NamedShares>& unknown) {
  constexpr std::size_t kNamedStacks = 100;
  std::vector<std::pair<Bin, Shares>> sorted = shares_of(exact, sampled);
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) {
    return std::pair(entry.second.exact, entry.second.sampled);
  });
  Score::AtGrain result{.shares = without_bins(sorted)};
  result.error = profile_error(result.shares);
  for (const auto& [bin, both] : sorted) {
    const bool is_named = !needs_stacks(grain) || result.places.size() < kNamedStacks;
    if (is_named || both.sampled != 0)
      result.places.push_back({both, is_named ? bins.name_of(grain, bin) : ""});
    if (bins.is_unknown(grain, bin) && both.exact == 0) unknown.push_back(result.places.back());
  }
  return result;
}

// One of pmusim's own samplers.
struct Witness {
  const SamplerConfig& sampler;
  const SamplerLog& log;
};

// The log holds the profiles of two more samplers with the same overflows: an ideal one, and one that lands
// where this one does but unwinds exactly.
Score::Parts parts_of(Bins& bins, Grain grain, const Histogram& exact, const Score::AtGrain& whole,
                      const Witness& witness) {
  const auto& [sampler, log] = witness;
  const double noise = whole.noise.value_or(0);
  const double landed =
      needs_stacks(grain) ? error_between(exact, bins.of(grain, log.landed_stacks)) : whole.error;
  double ideal = whole.error;
  if (!sampler.counts(log.event))
    ideal = noise;  // no ideal sampler of this event has its overflows
  else if (grain != Grain::Phase)
    ideal = error_between(
        exact, needs_stacks(grain) ? bins.of(grain, log.owner_stacks) : bins.of(grain, log.owners));
  Score::Parts parts{.aliasing = ideal - noise, .unwinding = whole.error - landed};
  (sampler.capture == Capture::Dispatch ? parts.selection : parts.skid) = landed - ideal;
  return parts;
}

Score score_of(const Run& run, const Profile& profile, Event event, Level functions, const Profile* reference,
               const Witness* witness, const ToolCost* left_out = nullptr) {
  Score score{profile.name, event, profile.samples};
  Bins bins(run, functions, profile);
  std::uint64_t samples = profile.samples.value_or(0);
  if (left_out) {
    bins.leave_out(*left_out, event);
    samples = static_cast<std::uint64_t>(std::round(static_cast<double>(samples) * bins.share_kept(profile)));
  }
  for (const Grain grain : all_of<Grain>()) {
    std::optional<Histogram> sampled = bins.of(grain, profile);
    if (grain == Grain::Phase && witness && run.truth().phases.size() > 1)
      sampled = bins.of(witness->log.phases);
    if (!sampled || sampled->total() == 0) continue;
    const Histogram exact =
        reference ? bins.of(grain, *reference).value_or(Histogram()) : bins.of_truth(grain, event);
    if (exact.total() == 0) continue;
    std::vector<NamedShares> unknown;
    Score::AtGrain& result = score.grains[grain].emplace(compare(bins, grain, exact, *sampled, unknown));
    if (grain == Grain::Line || grain == Grain::Function) score.unknown = unknown;
    if (samples != 0) {
      result.noise = sampling_noise(result.shares, samples);
      result.judgement = judge(result.shares, samples, profile.doubt);
    }
    if (witness) result.parts = parts_of(bins, grain, exact, result, *witness);
  }
  if (witness) {
    score.log = witness->log;
    score.tags = witness->sampler.capture == Capture::Dispatch;
  }
  return score;
}

}  // namespace

std::uint64_t Score::AtGrain::samples_for(double precision) const {
  // No share's mean error exceeds its standard deviation, which spares the search its larger counts.
  double spread = 0;
  for (const Shares& place : shares) spread += std::sqrt(place.exact) / 2;
  const double surely_enough = std::pow(spread / precision, 2);
  const auto counts = std::views::iota(std::uint64_t{kFewestToGrade}, std::uint64_t{1} << 40);
  return *std::ranges::partition_point(counts, [&](std::uint64_t count) {
    return static_cast<double>(count) < surely_enough && sampling_noise(shares, count) > precision;
  });
}

std::optional<std::pair<NamedShares, NamedShares>> Score::AtGrain::first_inversion() const {
  constexpr double kClearly = 0.01;
  for (const NamedShares& hot : std::span(places).first(std::min(kHotSpots, places.size()))) {
    const NamedShares* rival = &hot;
    for (const NamedShares& other : places)
      if (other.exact < hot.exact - kClearly && other.sampled > rival->sampled) rival = &other;
    if (rival != &hot) return std::pair(hot, *rival);
  }
  return std::nullopt;
}

std::vector<NamedShares> Score::AtGrain::most_wronged(std::size_t most) const {
  std::vector<NamedShares> worst = places;
  std::ranges::stable_sort(worst, std::greater(),
                           [](const Shares& place) { return std::abs(place.sampled - place.exact); });
  worst.resize(std::min(most, worst.size()));
  return worst;
}

std::optional<double> Score::share_of(Grain grain, const std::string& name) const {
  const std::optional<AtGrain>& at = grains[grain];
  if (!at) return std::nullopt;
  const auto place = std::ranges::find(at->places, name, &NamedShares::name);
  return place == at->places.end() ? 0 : place->sampled;
}

std::vector<Score> score_samplers(const Run& run, Level functions) {
  const std::vector<SamplerConfig>& samplers = run.record().envelope.spec.samplers;
  if (samplers.empty()) return {};
  std::vector<Score> scores;
  for (const SamplerLog& log : read_sampler_logs(run.folder() / kSamplerLogsFile)) {
    const auto sampler = std::ranges::find(samplers, log.sampler, &SamplerConfig::name);
    const auto is_phase = [&](PhaseId phase) { return raw(phase) < run.truth().phases.size(); };
    if (sampler == samplers.end() || !std::ranges::all_of(std::views::keys(log.phases), is_phase))
      throw Error("{} is damaged: it belongs to another run", (run.folder() / kSamplerLogsFile).string());
    if (!sampler->can_sample(log.event)) continue;
    Profile profile = read_samples(run, run.folder() / samples_file(samplers, *sampler), log.event);
    profile.name = sampler->name;
    const Witness witness{*sampler, log};
    scores.push_back(score_of(run, profile, log.event, functions, nullptr, &witness));
  }
  return scores;
}

Score score_profile(const Run& run, const Profile& profile, Event event, Level functions,
                    const Profile* reference, const ToolCost* left_out) {
  return score_of(run, profile, event, functions, reference, nullptr, left_out);
}

std::optional<Disturbance> disturbance_of(const Run& run) {
  const std::filesystem::path file = run.folder() / kUndisturbedFile;
  if (!std::filesystem::exists(file)) return std::nullopt;
  const Truth calm = read_truth(file).truth;
  Time elapsed{};
  for (const Truth::Phase& phase : calm.phases) elapsed += phase.elapsed;
  const Counts& total = run.truth().total;
  Disturbance result{
      .slowdown = run.record().seconds / to_seconds(elapsed),
      .handler_share = ratio(total.events[Event::InterruptCycles], total.events[Event::CpuCycles]),
      .undisturbed = calm.total};
  for (const Level level : {Level::Instruction, Level::Line, Level::Function}) {
    std::map<Place, Bin> bins;
    const auto histogram_of = [&](const Truth& truth) {
      Histogram histogram;
      for (const auto& [address, counts, phase] : truth.instructions)
        if (address != kKernelAddress)
          histogram.add(bins.try_emplace(run.places().place_of(level, address), static_cast<Bin>(bins.size()))
                            .first->second,
                        static_cast<double>(counts[Event::CpuCycles]));
      return histogram;
    };
    result.distortion[level] = error_between(histogram_of(calm), histogram_of(run.truth()));
  }
  return result;
}

}  // namespace pmusim
