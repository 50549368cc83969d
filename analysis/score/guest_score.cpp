#include "analysis/score/guest_score.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <ranges>
#include <string>
#include <tuple>
#include <vector>

#include "sim/run/run_folder.h"

namespace pmusim {
namespace {

namespace fs = std::filesystem;

// Every function that the profile counts, or that has source and was called.
std::vector<Score::Calls> calls_beside_truth(const Run& run, const Profile& profile) {
  const Places& places = run.places();
  std::map<std::string, Score::Calls> functions;
  for (const auto& [address, count] : profile.calls)
    functions[places.name_at(Level::Function, address)].counted += count;
  std::map<ModuleAddr, std::uint64_t> true_calls;
  for (const Truth::StackRow& row : run.truth().stacks) true_calls[row.function] += row.calls;
  for (const auto& [function, count] : true_calls)
    if (const std::string name = places.name_at(Level::Function, function);
        count != 0 && (functions.contains(name) || places.line_at(function)))
      functions[name].exact += count;
  std::vector<Score::Calls> calls;
  calls.reserve(functions.size());
  for (const auto& [name, each] : functions) calls.push_back({name, each.exact, each.counted});
  std::ranges::stable_sort(calls, std::greater(), &Score::Calls::exact);
  return calls;
}

// By name, since the two runs may be of different builds.
double distortion_between(const Run& calm, const Run& run, const ToolCost& cost) {
  std::map<std::string, Shares> functions;
  const ToolCost none(calm, {});
  for (const auto& [each, without, side] :
       {std::tuple(&calm, &none, &Shares::exact), std::tuple(&run, &cost, &Shares::sampled)}) {
    const double whole =
        (1 - without->share_of_cycles()) * static_cast<double>(each->truth().total.events[Event::CpuCycles]);
    std::map<ModuleAddr, std::uint64_t> cycles;
    for (std::size_t stack = 0; const Truth::StackRow& row : each->truth().stacks)
      cycles[row.function] += without->programs_count(stack++, Event::CpuCycles);
    for (const auto& [function, count] : cycles)
      functions[each->places().name_at(Level::Function, function)].*side +=
          static_cast<double>(count) / whole;
  }
  const auto shares = std::views::values(functions);
  return profile_error(std::vector(shares.begin(), shares.end()));
}

}  // namespace

fs::path locate_profile(const Run& run, const std::string& file) {
  if (file == "-") return "/dev/stdin";
  const fs::path own = run.folder() / kOverlayFolder / file;
  return !fs::exists(file) && fs::exists(own) ? own : fs::path(file);
}

Score score_guest_profile(const Run& run, const Profile& profile, Event event, Level functions,
                          const ToolCost& cost, const Run* baseline) {
  Score score = score_profile(run, profile, event, functions, nullptr, &cost);
  if (!profile.calls.empty()) score.calls = calls_beside_truth(run, profile);
  Score::Overhead& overhead = score.overhead.emplace(Score::Overhead{});
  for (const ToolCost::Part part : all_of<ToolCost::Part>())
    overhead.shares[part] = cost.share_of_cycles(part);
  overhead.time_scale = run.record().envelope.spec.time_scale;
  if (baseline) {
    overhead.slowdown =
        ratio(run.truth().total.events[Event::RefCycles], baseline->truth().total.events[Event::RefCycles]);
    overhead.distortion = distortion_between(*baseline, run, cost);
  }
  return score;
}

}  // namespace pmusim
