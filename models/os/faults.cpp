#include "models/os/faults.h"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "models/isa/riscv/extensions.h"
#include "support/quantity.h"

namespace pmusim {
namespace {

// `code` is si_code: of a segmentation fault, 1 for no mapping and 2 for no permission.
SignalInfo fault_at(Signal signal, VirtAddr address, int code = 1) {
  return {.signal = signal, .code = code, .origin = raw(address)};
}

void access_fault(Kernel& kernel, Thread& thread, Access access, VirtAddr address) {
  constexpr std::array kActions{"load from", "store to", "jump to"};
  constexpr std::array kRefusals{"unreadable", "read-only", "non-executable"};
  // An access that straddles two pages may have failed in the second.
  if (kernel.memory.locate(address, access).host != nullptr) address = round_up(address + 1_B, kPageSize);
  const Mapping* mapping = kernel.memory.mappings().at(address);
  const auto report = [&](Signal signal, std::string_view kind, std::string_view remark = "") {
    force_signal(kernel, thread, fault_at(signal, address, mapping ? 2 : 1),
                 fmt::format("{} {}address {:#x}{}", kActions[raw(access)], kind, raw(address), remark));
  };
  if (!mapping && access != Access::Execute && address >= kMappingsTop && address < kernel.stack_bottom) {
    force_signal(kernel, thread, fault_at(Signal::Segmentation, address),
                 fmt::format("stack overflow: {} address {:#x}, beyond the {} stack", kActions[raw(access)],
                             raw(address), format_size(kStackTop - kernel.stack_bottom)));
  } else if (!mapping && kernel.device && kernel.device->owns(address)) {
    report(Signal::Segmentation, "", ", in the GPU's memory, which the host reaches only by CUDA's calls");
  } else if (!mapping) {
    report(Signal::Segmentation, "unmapped ");
  } else if (mapping->permissions == Permissions{}) {
    report(Signal::Segmentation, "inaccessible ");
  } else if (!mapping->permissions.allow(access)) {
    report(Signal::Segmentation, fmt::format("{} ", kRefusals[raw(access)]));
  } else {
    report(Signal::Bus, "", ", past the end of the mapped file");
  }
}

}  // namespace

void kill_if_out_of_memory(Kernel& kernel, Thread& thread) {
  if (!kernel.memory.ran_out_of_memory()) return;
  force_signal(
      kernel, thread, {Signal::Kill},
      "out of memory: the program has touched all of the machine's " + format_size(kernel.platform.memory));
}

void signal_fault(Kernel& kernel, Thread& thread, Outcome outcome, VirtAddr address) {
  kill_if_out_of_memory(kernel, thread);
  switch (outcome) {
    case Outcome::LoadFault: access_fault(kernel, thread, Access::Read, address); break;
    case Outcome::StoreFault: access_fault(kernel, thread, Access::Write, address); break;
    case Outcome::FetchFault: access_fault(kernel, thread, Access::Execute, thread.hart.pc); break;
    case Outcome::MisalignedAtomic:
      force_signal(kernel, thread, fault_at(Signal::Bus, address),
                   fmt::format("atomic access to misaligned address {:#x}", raw(address)));
      break;
    case Outcome::Breakpoint:
      force_signal(kernel, thread, fault_at(Signal::Trap, thread.hart.pc), "ebreak, as from __builtin_trap");
      break;
    case Outcome::IllegalInstruction:
      force_signal(kernel, thread, fault_at(Signal::IllegalInstruction, thread.hart.pc),
                   riscv::why_illegal(kernel.code.at(thread.hart.pc), thread.hart));
      break;
    default: throw std::logic_error("an outcome that is no fault was reported as one");
  }
}

}  // namespace pmusim
