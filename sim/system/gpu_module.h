#pragma once

#include <string>

#include "models/gpu/driver.h"
#include "sim/system/core_array.h"

namespace pmusim {

// The SystemC shell of the GPU. It runs a short stretch ahead of the cores. That is safe, since a command
// that the host has yet to queue would take longer to arrive.
class GpuModule : public SteppedModule, DriverHost {
 public:
  GpuModule(const sc_core::sc_module_name& name, TimeKeeper& keeper, SystemContext& system,
            const Program& program, Supervisor& supervisor, CoreArray& cores);

  Driver& driver() { return driver_; }

 private:
  void step() override;
  bool check();

  AddressSpace& memory() override { return system_.processes.device_host_memory(); }
  std::string name_of(const std::string& symbol) override;
  DeviceCauses removed_for(ThreadId thread) override;
  DeviceCauses removed_at(ModuleAddr kernel) override {
    return system_.options.removals.on_device_at(kernel);
  }
  void wake() override;
  void end_wait(ThreadId thread, Time at) override;
  bool keep_going() override { return check(); }

  SystemContext& system_;
  Supervisor& supervisor_;
  CoreArray& cores_;
  Driver driver_;
};

}  // namespace pmusim
