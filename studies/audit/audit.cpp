#include "studies/audit/audit.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "analysis/views/counts.h"
#include "pmu/dictionary/dictionary.h"
#include "sim/run/run_folder.h"
#include "studies/batch/batch.h"
#include "studies/why/trials.h"
#include "support/error.h"
#include "support/quantity.h"
#include "support/stop_request.h"

namespace pmusim {
namespace {

namespace fs = std::filesystem;

// A line of folded stacks may begin with a cause's name too, but it ends in a number.
std::optional<Claim> verdict_in(const fs::path& output) {
  std::ifstream stream(output);
  Claim claim;
  std::getline(stream >> claim.cause >> std::ws, claim.function);
  claim.function.erase(claim.function.find_last_not_of(" \t\r") + 1);
  const bool is_count = claim.function.find_first_not_of("0123456789") == std::string::npos;
  if (is_count || !find_cause(claim.cause)) return std::nullopt;
  return claim;
}

// A workload's own claims, or else what `why` finds.
std::vector<Claim> right_verdicts(const RunSpec& spec, const Run& run, unsigned jobs) {
  constexpr std::size_t kSuspects = 3;
  constexpr double kClearGain = 1.1;  // a tool cannot be expected to find less
  if (const fs::path& file = spec.workload.files.front();
      names_synthetic_workload(file) && spec.parameters.empty() && !spec.machine && spec.settings.empty())
    if (std::vector<Claim> claims = claims_of(open_workload(file)); !claims.empty()) return claims;
  const std::vector<Verdict> verdicts = rank_causes(run, spec.directory, kSuspects, jobs);
  if (verdicts.empty() || verdicts.front().speedup < kClearGain) return {};
  return {{std::string(name_of(verdicts.front().suspect.cause.value_or(Cause::Base))),
           verdicts.front().suspect.function}};
}

AuditCase::Diagnosis grade_verdict(const Run& run, const Claim& given, std::vector<Claim> right) {
  const Frame frame{.function = given.function};
  FunctionNames names(run, Level::Function, {.weights = {{{frame}, 1}}});
  const FunctionNames::Match* match = names.find(frame);
  AuditCase::Diagnosis diagnosis{given, std::move(right)};
  for (const Claim& claim : diagnosis.right) {
    diagnosis.has_cause |= claim.cause == given.cause;
    diagnosis.has_both |=
        claim.cause == given.cause && claim.function == (match ? match->name : given.function);
  }
  return diagnosis;
}

// Throws Error if the tool's profile lacks stacks or samples that it was given. Both can vanish and leave the
// shares as they were. Counts that may be of another unit are held to be samples only under a limit.
void check_nothing_dropped(const Profile& profile, const Profile& given, const AuditCase& result,
                           const Run& run, std::optional<double> limit) {
  const auto hidden = profile.weights.find({{.function = std::string(kNotShown)}});
  const double shown = hidden == profile.weights.end() ? 1 : 1 - hidden->second / profile.total();
  const std::uint64_t all = given.samples.value_or(0);
  const double kept = std::round(shown * static_cast<double>(profile.samples.value_or(all)));
  if ((limit || !profile.may_be_scaled) && kept < static_cast<double>(all) * (1 - limit.value_or(0)))
    throw Error("the tool dropped samples: its profile has {:.0f} of the {} that it was given", kept, all);
  if (result.grain() != Grain::Stack && Bins(run, Level::Function, given).of(Grain::Stack, given))
    throw Error(
        "the tool dropped the call stacks that it was given; to audit a flat profiler, record no stacks");
}

void grade(const AuditPlan& plan, const RunSpec& spec, const Run& run, AuditCase& result) {
  const TemporaryFolder scratch;
  const fs::path output = scratch.path() / "output";
  plan.tool.apply(run.folder(), separated_text(count_tables(run.folder(), run.record(), false), ",", false),
                  output);
  if (const std::optional<Claim> verdict = verdict_in(output)) {
    result.diagnosis = grade_verdict(run, *verdict, right_verdicts(spec, run, plan.jobs));
    result.passed = true;
    return;
  }
  const Recording recording(run);
  const Event event = recording.first_event();
  const Profile samples = read_samples(run, run.folder() / kSamplesFile, event);
  const Profile profile = read_profile(output, {"the tool's output", event, recording});
  result.against_samples = score_profile(run, profile, event, Level::Function, &samples);
  result.against_truth = score_profile(run, profile, event, Level::Function);
  const std::optional<Grain> grain = result.grain();
  if (!grain && !samples.weights.empty()) throw Error("the tool printed neither a profile nor a verdict");
  result.is_over_limit =
      grain && plan.max_error &&
      result.against_samples->grains[*grain].value_or(Score::AtGrain{}).error > *plan.max_error;
  check_nothing_dropped(profile, samples, result, run, plan.max_error);
  result.passed = !result.is_over_limit;
}

}  // namespace

std::optional<Grain> AuditCase::grain() const {
  for (const Grain grain : {Grain::Stack, Grain::Function, Grain::Line})
    if (against_samples && against_samples->grains[grain]) return grain;
  return std::nullopt;
}

CountingPlan audit_counters() {
  return {
      parse_event_list({"task-clock,context-switches,page-faults,cycles,instructions,ref-cycles,{topdown-"
                        "retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound},"
                        "branches,branch-misses,L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-"
                        "misses,L1-icache-load-misses,dTLB-load-misses,"
                        "iTLB-load-misses,hitm"})};
}

std::vector<AuditCase> audit(const AuditPlan& plan, const std::function<void(std::size_t)>& progress) {
  const TemporaryFolder scratch;
  const std::vector<fs::path> folders =
      run_all(plan.runs, scratch.path(), plan.jobs, [&](std::size_t done, std::size_t) { progress(done); });

  std::vector<AuditCase> cases;
  for (const RunSpec& spec : plan.runs) {
    if (stop_requested()) throw Error("interrupted");
    const Run run(folders[cases.size()]);
    AuditCase& result = cases.emplace_back(run.record().envelope.workload);
    try {
      grade(plan, spec, run, result);
    } catch (const Error& error) {
      result.failure = error.what();
    }
  }
  return cases;
}

}  // namespace pmusim
