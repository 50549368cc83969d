#include "analysis/suspects/gpu_charges.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "analysis/views/kernels.h"

namespace pmusim {
namespace {

void charge_kernel(const KernelReport& kernel, Charges& charges) {
  const auto& events = kernel.counts.events;
  const auto charge = [&](Cause cause, double share) {
    charges[{cause, kernel.shape.kernel}] += kernel.seconds * std::clamp(share, 0.0, 1.0);
  };
  const double in_memory = ratio(events[Event::GpuStallLongScoreboard] + events[Event::GpuStallLgThrottle],
                                 events[Event::GpuWarpCycles]);
  const double traffic =
      std::max({kernel.dram_use, kernel.l2_use, kernel.crossbar_use, kernel.host_link_use});
  charge(Cause::GpuDivergence, 1 - kernel.lane_use);
  charge(Cause::GpuUncoalesced, ratio(events[Event::GpuExcessSectors], events[Event::GpuGlobalSectors]) *
                                    std::max(in_memory, traffic));
  charge(Cause::GpuBankConflict, kernel.shared_conflict_use);
  charge(Cause::GpuOccupancy, (1 - kernel.theoretical_occupancy) * (1 - kernel.issue_rate));
  charge(Cause::GpuBandwidth, traffic);
  charge(Cause::GpuAtomic,
         std::min(
             std::max(ratio(events[Event::GpuAtomicConflicts], events[Event::GpuCycles]), kernel.atomic_use),
             1 - kernel.issue_rate));
  charge(Cause::GpuTail, kernel.tail);
  const double spilling =
      ratio(events[Event::GpuSpillRequests], events[Event::GpuL1Cycles]) * std::max(in_memory, kernel.l1_use);
  charge(Cause::GpuSpill,
         spilling + ratio(events[Event::GpuSpillRequests], events[Event::GpuWarpInstructions]));
}

}  // namespace

void charge_kernels(const Run& run, Charges& charges) {
  const std::vector<KernelReport> kernels = kernel_reports(run);
  for (const KernelReport& kernel : kernels) charge_kernel(kernel, charges);
  if (const std::optional<PowerReport>& power = run.record().gpu_power;
      power && !kernels.empty() && power->throttled != 0_ps)
    charges[{Cause::Throttling, kernels.front().shape.kernel}] +=
        to_seconds(power->throttled) *
        (1 - ratio(raw(power->lowest_frequency), raw(power->highest_frequency)));
}

void charge_gpu_calls(const Run& run, Charges& charges) {
  for (const Truth::DeviceRow& row : run.truth().device) {
    const ModuleAddr function =
        run.places().place_of(Level::Function, user_frame(run.places(), row.stack).address).address;
    if (row.work == Work::CopyIn || row.work == Work::CopyOut)
      charges[{Cause::GpuTransfer, function}] +=
          to_seconds(std::reduce(row.durations.begin(), row.durations.end(), row.idle_before));
    else
      charges[{Cause::GpuSync, function}] += to_seconds(row.idle_before);
  }
}

}  // namespace pmusim
