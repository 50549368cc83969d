#include "studies/lab/effort.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <string>

#include "analysis/suspects/wait_graph.h"
#include "analysis/views/breakdown.h"
#include "analysis/views/kernels.h"
#include "workloads/elf/names.h"

namespace pmusim {

Effort::Effort(const Run& run) {
  const std::set<ModuleAddr> spinning = spinning_functions(run);
  const Breakdown breakdown(run, Grouping::Function);
  for (std::size_t index = 0; index < breakdown.size(); ++index) {
    const ReportRow row = breakdown[index];
    const auto& events = row.counts.events;
    const double running = ratio(events[Event::RefCycles], raw(run.record().envelope.conditions.frequency));
    if (row.place.address == kKernelAddress) {
      service_seconds += running;
    } else if (!spinning.contains(row.place.address)) {
      OfFunction& function = functions[short_name(row.symbol.value_or(row.name))];
      function.instructions += static_cast<double>(events[Event::Instructions]);
      function.seconds += running;
    }
  }
  for (const Truth::DeviceRow& row : run.truth().device) {
    const double busy = to_seconds(std::reduce(row.durations.begin(), row.durations.end()));
    if (row.work != Work::Kernel) service_seconds += busy;
  }
  for (const KernelReport& kernel : kernel_reports(run)) {
    functions[kernel.name].instructions +=
        static_cast<double>(kernel.counts.events[Event::GpuThreadInstructions]);
    functions[kernel.name].seconds += kernel.seconds;
  }
  for (const Truth::WaitRow& wait : run.truth().waits)
    if (wait.kind == WaitKind::Storage || wait.kind == WaitKind::Transfer)
      service_seconds += to_seconds(wait.blocked);

  seconds = service_seconds;
  for (const auto& [name, function] : functions) {
    instructions += function.instructions;
    seconds += function.seconds;
  }
}

SparedEffort::SparedEffort(const Effort& before, const Effort& after)
    : instructions(std::max(before.instructions - after.instructions, 0.0)),
      share(std::max(before.service_seconds - after.service_seconds, 0.0) / before.seconds) {
  constexpr double kVanished = 0.75;
  std::map<std::string, double> lost;
  double all_lost = 0;
  for (const auto& [name, function] : before.functions) {
    const double kept = after.functions.contains(name) ? after.functions.at(name).instructions : 0;
    if (kept < function.instructions) all_lost += lost[name] = function.instructions - kept;
  }
  for (const auto& [name, count] : lost) {
    // What one function lost and others gained was only renamed or inlined.
    const Effort::OfFunction& function = before.functions.at(name);
    const double spared = count / function.instructions * instructions / all_lost;
    share += spared * function.seconds / before.seconds;
    if (spared >= kVanished) vanished_share += function.seconds / before.seconds;
  }
}

}  // namespace pmusim
