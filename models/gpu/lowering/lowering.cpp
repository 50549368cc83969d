#include "models/gpu/lowering/lowering.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>
#include <vector>

#include "models/base/bits.h"
#include "models/gpu/lowering/flow.h"
#include "models/gpu/lowering/layout.h"
#include "models/gpu/lowering/liveness.h"
#include "models/gpu/lowering/passes.h"
#include "models/gpu/lowering/translator.h"

namespace pmusim::device {
namespace {

// Of sm_70, for which the code is compiled, whatever machine runs it.
constexpr unsigned kRegistersOfAScheduler = 16384;
constexpr unsigned kSchedulers = 4;
constexpr unsigned kRegisterUnit = 8;
constexpr unsigned kFewestRegisters = 16;
// In ptxas's count but not the program's to use: the stack pointer, and the last two.
constexpr unsigned kReservedRegisters = 3;
constexpr Bytes kWidestAccess = 16_B;

unsigned registers_for_warps(unsigned warps_of_a_scheduler) {
  return kRegistersOfAScheduler / kWarpSize / warps_of_a_scheduler / kRegisterUnit * kRegisterUnit;
}

// __launch_bounds__ overrides -maxrregcount.
unsigned register_limit(const LinkedFunction& kernel, const LoweringOptions& options) {
  const ptx::Function& source = *kernel.source;
  unsigned limit = source.most_registers != 0 ? source.most_registers : kernel.module->source.most_registers;
  if (source.most_threads != 0 && source.most_registers == 0) {
    const unsigned warps = (source.most_threads + kWarpSize - 1) / kWarpSize;
    const unsigned blocks = std::clamp(source.least_blocks, 1U, std::max(kMostWarps / warps, 1U));
    limit = registers_for_warps((warps * blocks + kSchedulers - 1) / kSchedulers);
  }
  if (options.registers != 0) limit = options.registers;
  return limit == 0 ? kMostRegisters : std::clamp(limit, kFewestRegisters, kMostRegisters);
}

// The most that would let as many warps fit as `needed` does. Those between are free for the scheduler to
// use.
unsigned same_occupancy_as(unsigned needed) {
  unsigned warps = kMostWarps / kSchedulers;
  while (warps > 1 && registers_for_warps(warps) < needed) --warps;
  return registers_for_warps(warps);
}

std::vector<Span> lay_out_parameters(const ptx::Function& kernel) {
  std::vector<Span> spans;
  for (Bytes end{}; const ptx::Variable& parameter : kernel.parameters)
    end = spans.emplace_back(round_up(end, parameter.alignment), parameter.size).offset + parameter.size;
  return spans;
}

// The best aligned come first, so that wide accesses suit them and none needs padding.
void lay_out_shared(KernelScope& scope) {
  const auto alignment_of = [](const ptx::Variable* variable) {
    return std::max(variable->alignment, std::min(Bytes{lowest_bit(raw(variable->size))}, kWidestAccess));
  };
  std::vector<const ptx::Variable*> variables = scope.reach.shared;
  std::ranges::stable_sort(variables, std::greater(), alignment_of);
  std::vector<Span>& spans = scope.kernel.shared;
  Bytes end{};
  std::vector<const ptx::Variable*> dynamic;
  for (const ptx::Variable* variable : variables) {
    if (variable->linkage == ptx::Linkage::External) {
      dynamic.push_back(variable);
      continue;
    }
    end = round_up(end, variable->alignment);
    scope.shared_addresses[variable] = shared_address(spans.size(), end);
    end += spans.emplace_back(end, variable->size).size;
  }
  if (!dynamic.empty()) end = round_up(end, std::max(dynamic.front()->alignment, kWidestAccess));
  for (const ptx::Variable* variable : dynamic)
    scope.shared_addresses[variable] = shared_address(spans.size(), end);
  spans.push_back({end});
}

void finish_optimising(Routine& routine, const Constants& constants) {
  fuse(routine, constants);
  prune(routine);
  coalesce_copies(routine);
  predicate_branches(routine);
  balance_pipelines(routine, constants);
}

// `registers` are those that the program may use.
void optimise(Routine& routine, Constants& constants, unsigned registers) {
  simplify(routine, constants);
  prune(routine);
  simplify(routine, constants);
  separate_offsets(routine, constants);
  simplify(routine, constants);
  prune(routine);
  aggregate_atomics(routine);

  // A wide load brings in values before they are wanted, which is not worth a spill.
  Routine widened = routine;
  widen_shared_accesses(widened, constants);
  finish_optimising(widened, constants);
  if (Liveness(widened).peak_pressure() <= registers)
    routine = std::move(widened);
  else
    finish_optimising(routine, constants);
}

void add_stack_frame(Routine& routine, Constants& constants) {
  const auto size = static_cast<std::uint32_t>(round_up(routine.frame.size, kWidestAccess));
  const auto moved_by = [&](std::uint32_t bytes, ModuleAddr pc) {
    return computation(operation_named("add.b32"), {kStackPointer},
                       {kStackPointer, constants.immediate(bytes)}, pc);
  };
  for (BasicBlock& block : routine.blocks)
    if (!block.code.empty() && block.code.back().action == Action::Return)
      block.code.insert(block.code.end() - 1, moved_by(-size, block.code.back().pc));
  BasicBlock& entry = routine.blocks.front();
  entry.code.insert(entry.code.begin(),
                    moved_by(size, entry.code.empty() ? entry.end : entry.code.front().pc));
}

class KernelLowering {
 public:
  KernelLowering(const Linker& linker, const LinkedFunction& entry, const LoweringOptions& options)
      : options_(options),
        limit_(register_limit(entry, options)),
        reach_(linker, entry),
        kernel_{.symbol = entry.source->name,
                .address = entry.address(),
                .parameters = lay_out_parameters(*entry.source),
                .most_threads = entry.source->most_threads},
        scope_{linker, reach_, kernel_, constants_} {}

  Kernel lower() {
    lay_out_shared(scope_);
    for (std::size_t number = 0; number < reach_.functions.size(); ++number)
      routines_.push_back(lower_function(number));
    std::vector<unsigned> needs(routines_.size());
    kernel_.registers =
        std::min(std::max(registers_of(0, needs) + kReservedRegisters, kRegisterUnit), limit_);
    kernel_.has_stack =
        std::ranges::any_of(routines_, [](const Routine& each) { return each.frame.is_on_stack; });
    if (kernel_.has_stack) {
      std::vector<Instruction>& first = routines_.front().blocks.front().code;
      first.insert(
          first.begin(),
          copy_of(kStackPointer,
                  constants_.immediate(static_cast<std::uint32_t>(round_up(kernel_.local, kWidestAccess))),
                  kernel_.address));
    }
    link();
    kernel_.constants = constants_.all();
    return std::move(kernel_);
  }

 private:
  Routine lower_function(std::size_t number) {
    const LinkedFunction& function = reach_.functions[number];
    const unsigned usable = limit_ - kReservedRegisters;
    Routine routine = Translator(scope_, function, {reach_.can_recurse(number), kernel_.local}).translate();
    tidy_blocks(routine);
    if (function.module->source.is_verbatim) {
      simplify(routine, constants_, false);
      coalesce_copies(routine);
    } else {
      optimise(routine, constants_, usable);
    }
    if (routine.frame.is_on_stack) save_around_calls(routine, constants_);
    if (options_.spills) kernel_.spilled += spill(routine, constants_, usable);
    if (!function.module->source.is_verbatim)
      schedule(routine,
               std::min(same_occupancy_as(Liveness(routine).peak_pressure() + kReservedRegisters), limit_) -
                   kReservedRegisters);
    if (routine.frame.is_on_stack)
      add_stack_frame(routine, constants_);
    else
      kernel_.local += routine.frame.size;
    return routine;
  }

  // The peak of live registers, in the function or in those that it calls. A recursive call adds none.
  unsigned registers_of(std::size_t number, std::vector<unsigned>& needs) const {
    if (needs[number] != 0) return needs[number];
    const Liveness liveness(routines_[number]);
    unsigned peak = needs[number] = std::max(liveness.peak_pressure(), 1U);
    liveness.walk_all([&](const Instruction& instruction, const LiveRegisters& live) {
      for (const std::size_t callee : reach_.callees[number])
        if (instruction.action == Action::IndirectCall ||
            (instruction.action == Action::Call && raw(instruction.target) == callee))
          peak = std::max(peak, live.pressure() + registers_of(callee, needs));
    });
    return needs[number] = peak;
  }

  // The fixed registers take the first rows, and then each function has its own.
  void link() {
    for (const Routine& routine : routines_)
      for_each_instruction(routine, [&](const Instruction& instruction) {
        for_each_operand(instruction, [&](Operand operand) {
          if (operand.bank() == Operand::Bank::Fixed)
            kernel_.rows = std::max(kernel_.rows, operand.index() + 1U);
        });
      });
    for (std::size_t number = 0, statements = 0; Routine& routine : routines_) {
      const LinkedFunction& function = reach_.functions[number++];
      const std::size_t first = kernel_.code.size();
      kernel_.rows += assign_rows(routine, kernel_.rows);
      kernel_.entries[function.address()] = static_cast<InstrId>(first);
      lay_out(routine, kernel_.code);
      for (Instruction& instruction : std::span(kernel_.code).subspan(first))
        instruction.statement =
            static_cast<InstrId>(statements + (instruction.pc - function.address()) / ptx::kStatementSize);
      statements += function.source->body.size();
    }
    for (Instruction& instruction : kernel_.code) {
      if (instruction.action == Action::Call)
        instruction.target = kernel_.entries.at(reach_.functions[raw(instruction.target)].address());
      for_each_operand(instruction, [](Operand& operand) {
        if (operand.bank() == Operand::Bank::Fixed) operand = {Operand::Bank::Register, operand.index()};
      });
    }
    kernel_.entries.erase(kernel_.address);
  }

  LoweringOptions options_;
  unsigned limit_;
  Reach reach_;
  Kernel kernel_;
  Constants constants_;
  KernelScope scope_;
  std::vector<Routine> routines_;
};

}  // namespace

Kernel lower(const Linker& linker, const LinkedFunction& kernel, const LoweringOptions& options) {
  return KernelLowering(linker, kernel, options).lower();
}

}  // namespace pmusim::device
