#include "models/os/signal_frame.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

namespace pmusim {
namespace {

// Linux's rt_sigframe for riscv64: a siginfo_t and a ucontext_t.
struct SignalFrame {
  SignalInfo info;
  std::uint64_t flags = 0;
  VirtAddr link{};
  Thread::AlternateStack stack;
  SignalSet mask = 0;
  std::array<std::uint64_t, 16> reserved{};
  std::array<std::uint64_t, kNoRegister> registers{};  // with the program counter in place of x0
  std::uint64_t fcsr = 0;
  std::array<std::uint64_t, 30> room_for_quads{};
  riscv::VectorControl vectors;
  std::uint64_t has_vector_registers = 0;  // which follow
};
static_assert(sizeof(SignalFrame) == 1088);

// On Linux this is in the vDSO. Unwinders know a signal frame by these two instructions.
void map_return_code(Process& process) {
  constexpr std::array<std::uint32_t, 2> kCode{0x08b0'0893, 0x0000'0073};  // li a7, 139; ecall
  if (process.memory().mappings().at(kSignalReturn)) return;
  process.memory().map(kSignalReturn, kPageSize, {.read = true, .write = true});
  std::ignore = process.memory().write(kSignalReturn, std::as_bytes(std::span(kCode)));
  std::ignore = process.memory().protect(kSignalReturn, kPageSize, {.read = true, .execute = true});
}

}  // namespace

Thread::AlternateStack alternate_stack_of(const Thread& thread) {
  Thread::AlternateStack stack = thread.alternate_stack;
  const VirtAddr pointer{thread.hart.registers[riscv::kStackPointer]};
  if (stack.flags == 0 && pointer > stack.base && pointer - stack.base <= stack.size)
    stack.flags = Thread::AlternateStack::kInUse;
  return stack;
}

int set_alternate_stack(Thread& thread, const Thread::AlternateStack& stack) {
  using Stack = Thread::AlternateStack;
  constexpr Bytes kSmallest = 2_KiB;
  const std::uint64_t disarms = stack.flags & Stack::kDisarmsItself;
  const std::uint64_t mode = stack.flags & (Stack::kDisarmsItself - 1);  // above it lies padding
  if (alternate_stack_of(thread).flags == Stack::kInUse) return EPERM;
  if (mode > Stack::kDisabled) return EINVAL;
  if (mode != Stack::kDisabled && stack.size < kSmallest) return ENOMEM;
  thread.alternate_stack =
      mode == Stack::kDisabled ? Stack{.flags = mode | disarms} : Stack{stack.base, disarms, stack.size};
  return 0;
}

bool enter_handler(Thread& thread, const SignalInfo& info) {
  Process& process = *thread.process;
  riscv::Hart& hart = thread.hart;
  Disposition& disposition = process.disposition(info.signal);
  SignalFrame frame{.info = info,
                    .stack = thread.alternate_stack,
                    .mask = thread.saved_mask.value_or(thread.blocked_signals),
                    .fcsr = hart.fcsr};
  std::copy_n(hart.registers.begin(), frame.registers.size(), frame.registers.begin());
  frame.vectors = hart.vectors.control;
  frame.has_vector_registers = hart.vectors.registers.empty() ? 0 : 1;
  frame.registers[kZero] = raw(hart.pc);

  const VirtAddr interrupted_stack{hart.registers[riscv::kStackPointer]};
  const bool is_on_it = alternate_stack_of(thread).flags == Thread::AlternateStack::kInUse;
  const bool switches =
      has(disposition.flags, Disposition::kOnAlternateStack) && !is_on_it && frame.stack.size != 0_B;
  const VirtAddr at = round_down((switches ? frame.stack.base + frame.stack.size : interrupted_stack) -
                                     Bytes{sizeof frame + hart.vectors.registers.size()},
                                 16_B);
  if (is_on_it && at < frame.stack.base) return false;
  if (!process.memory().write(at, std::as_bytes(std::span(&frame, 1))) ||
      !process.memory().write(at + Bytes{sizeof frame}, hart.vectors.registers))
    return false;
  map_return_code(process);
  if (has(frame.stack.flags, Thread::AlternateStack::kDisarmsItself)) thread.alternate_stack = {};

  process.container.audience.observer.entered_handler(thread.id, interrupted_stack, at);
  process.kernel.threads.charge(thread, process.kernel.config.signal_latency, Cause::Syscall, Event::Signals);
  hart.pc = VirtAddr{disposition.handler};
  hart.registers[riscv::kReturnAddress] = raw(kSignalReturn);
  hart.registers[riscv::kStackPointer] = raw(at);
  hart.registers[linux_abi::kFirstArgument] = raw(info.signal);
  hart.registers[linux_abi::kFirstArgument + 1] = raw(at);
  hart.registers[linux_abi::kFirstArgument + 2] = raw(at) + sizeof info;
  hart.reservation.reset();
  thread.saved_mask.reset();
  const SignalSet itself = has(disposition.flags, Disposition::kNoDefer) ? 0 : set_of(info.signal);
  thread.blocked_signals |= (disposition.mask | itself) & ~kUncatchable;
  if (has(disposition.flags, Disposition::kOnce)) disposition.handler = Disposition::kDefault;
  return true;
}

void leave_handler(Call& call) {
  riscv::Hart& hart = call.thread.hart;
  const auto frame = call.load<SignalFrame>(VirtAddr{hart.registers[riscv::kStackPointer]});
  if (frame.has_vector_registers != 0)
    call.copy_in(VirtAddr{hart.registers[riscv::kStackPointer]} + Bytes{sizeof frame},
                 hart.vectors.registers);
  hart.vectors.set_control(frame.vectors);
  std::ranges::copy(frame.registers, hart.registers.begin());
  hart.pc = VirtAddr{std::exchange(hart.registers[kZero], 0) & ~std::uint64_t{1}};
  hart.fcsr = static_cast<std::uint8_t>(frame.fcsr);
  set_alternate_stack(call.thread, frame.stack);  // Linux ignores its errors too
  call.thread.left_handler = true;
  set_signal_mask(call.thread, frame.mask, call.now);
}

}  // namespace pmusim
