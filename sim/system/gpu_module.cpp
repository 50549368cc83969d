#include "sim/system/gpu_module.h"

#include <algorithm>
#include <optional>
#include <string>

#include "workloads/elf/names.h"

namespace pmusim {
namespace {

constexpr Time kStretch = 250_ns;

}  // namespace

GpuModule::GpuModule(const sc_core::sc_module_name& name, TimeKeeper& keeper, SystemContext& system,
                     const Program& program, Supervisor& supervisor, CoreArray& cores)
    : SteppedModule(name, keeper),
      system_(system),
      supervisor_(supervisor),
      cores_(cores),
      driver_(system.machine.gpu, program.device_code, system.pmu.gpu_probe(), *this,
              system.options.spec.seed) {
  system.processes.attach(driver_);
}

void GpuModule::step() {
  if (!driver_.gpu()) return;
  driver_.run_until(local_time() + kStretch);
  if (driver_.is_idle()) system_.processes.device_went_idle();
  wake();
}

// Returns whether the run goes on. If not, it wakes the cores, whose supervisor then ends it.
bool GpuModule::check() {
  constexpr int kSegmentationFault = 11;
  if (const std::optional<KernelFault>& fault = driver_.fault())
    system_.processes.terminate({128 + kSegmentationFault, kSegmentationFault, fault->reason, fault->pc});
  if (const Gpu* gpu = driver_.gpu())
    system_.roi.check_device(system_.pmu.warp_instructions(), gpu->array().cycles());
  if (!system_.has_ended() && supervisor_.poll()) return true;
  cores_.wake();
  return false;
}

void GpuModule::wake() {
  if (Gpu* gpu = driver_.gpu(); gpu && check()) wake_at(std::max(gpu->next_event(), local_time()));
}

void GpuModule::end_wait(ThreadId thread, Time at) {
  system_.processes.end_device_wait(thread, at);
  cores_.wake();
}

DeviceCauses GpuModule::removed_for(ThreadId thread) {
  const SimulationOptions& options = system_.options;
  return options.owner_of_stack
             ? options.removals.on_device_at(options.owner_of_stack(system_.pmu.stack_of(thread)))
             : DeviceCauses();
}

std::string GpuModule::name_of(const std::string& symbol) { return short_name(symbol); }

}  // namespace pmusim
