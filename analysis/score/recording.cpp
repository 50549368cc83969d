#include "analysis/score/recording.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <string_view>

#include "pmu/dictionary/dictionary.h"
#include "sim/run/pmu_files.h"
#include "sim/run/run_folder.h"
#include "workloads/elf/names.h"

namespace pmusim {

Recording::Recording(const Run& run) : run_(&run), finder_(std::make_shared<AddressFinder>(run)) {
  const SamplingPlan& plan = run.record().envelope.spec.sampling;
  first_event_ = plan.events.front();
  for (const Truth::StackRow& row : run.truth().stacks)
    if (const Function* function = run.places().function_at(row.function);
        function && run.places().is_jit(row.function))
      jit_names_.insert(function->symbol);
  if (run.record().envelope.spec.samplers.empty()) return;

  period_ = plan.frequency == 0 ? plan.period : 0;
  const std::vector<SamplerLog> logs = read_sampler_logs(run.folder() / kSamplerLogsFile);
  if (!logs.empty()) first_event_ = logs.front().event;
  std::map<std::string, Sampler> samplers;
  for (const SamplerLog& log : logs) {
    Tally& tally = samplers[log.sampler][log.event];
    tally.samples = log.samples;
    for (const auto& [phase, periods] : log.phases) tally.periods += periods;
  }
  for (const auto& [name, sampler] : samplers) samplers_.push_back(sampler);
}

std::string Recording::mixed_events() const {
  for (const Sampler& sampler : samplers_) {
    std::vector<std::string_view> events;
    for (const Event event : all_of<Event>())
      if (sampler[event].samples != 0) events.push_back(name_of(event));
    if (events.size() > 1) return fmt::to_string(fmt::join(events, ", "));
  }
  return "";
}

bool Recording::is_code(ModuleAddr address) const {
  return run_ == nullptr || address == kKernelAddress || run_->places().function_at(address) != nullptr;
}

const Symbols& Recording::symbols() const {
  static const Symbols none(std::vector<Function>{});
  return run_ ? run_->places().symbols() : none;
}

std::set<std::string> Recording::names() const {
  std::set<std::string> names{std::string(kKernelName)};
  if (!run_) return names;
  for (const Function& function : symbols().functions())
    names.insert({function.symbol, demangle(function.symbol), perf_name(function.symbol),
                  short_name(function.symbol)});
  for (const Truth::InstructionRow& row : run_->instructions())
    if (const std::optional<SourceLine> line = run_->places().line_at(row.address))
      names.insert(fmt::format("{}:{}", line->file.substr(line->file.rfind('/') + 1), line->line));
  return names;
}

}  // namespace pmusim
