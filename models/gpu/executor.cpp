#include "models/gpu/executor.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>

#include "models/base/bits.h"
#include "models/base/clock.h"
#include "models/gpu/compute.h"
#include "models/gpu/device_printf.h"
#include "models/gpu/exchange.h"

namespace pmusim {
namespace {

using device::Action;
using Waits = Paths::Waits;

std::uint32_t side_of(const Dim3& sides, std::uint64_t number) {
  return std::array{sides.x, sides.y, sides.z}[number];
}

KernelFault fault_in(const Warp& warp, const Paths::Path& path, const LaneFault& problem) {
  const Grid& grid = *warp.block->grid;
  KernelFault fault{
      fmt::format("block {}, thread {}: {}", text_of(warp.block->index),
                  text_of(grid.shape.block.place_of(warp.first_thread + problem.lane)), problem.reason),
      warp.instruction_at(path.at).pc,
      {},
      grid.id};
  for (const InstrId site : warp.paths.return_sites(path))
    fault.callers.push_back(warp.instruction_at(InstrId{raw(site) - 1}).pc + ptx::kStatementSize);
  return fault;
}

KernelFault fault_in(const Warp& warp, const Paths::Path& path, const std::string& reason) {
  return fault_in(warp, path, LaneFault{static_cast<unsigned>(std::countr_zero(path.lanes)), reason});
}

void call_indirectly(const device::Instruction& instruction, Warp& warp) {
  const std::map<ModuleAddr, InstrId>& entries = warp.block->grid->kernel->entries;
  for (;;) {
    const LaneMask lanes = warp.paths.current().lanes;
    const unsigned first = std::countr_zero(lanes);
    const std::uint64_t target = warp.long_word(instruction.sources.data(), first);
    const auto entry = entries.find(ModuleAddr{target});
    if (entry == entries.end())
      throw LaneFault{first, fmt::format("it calls {:#x}, which is no function of the device's", target)};
    LaneMask alike = 0;
    for (const unsigned lane : bits_in(lanes))
      alike |= warp.long_word(instruction.sources.data(), lane) == target ? 1U << lane : 0;
    warp.paths.current().at = entry->second;
    if (alike == lanes) return;
    warp.paths.split(alike, entry->second, InstrId::None);
  }
}

// For a warp none of whose paths can run: finds whether it has exited, can go on after all, or is at a
// barrier.
Executor::Afterwards when_blocked(Warp& warp) {
  if (warp.paths.live() == 0) return Executor::Afterwards::Exited;
  exchange(warp);  // the lanes that it waited for may have exited
  if (warp.paths.select()) return Executor::Afterwards::Jumped;
  for (const Paths::Path& path : warp.paths.all())
    if (path.waits == Waits::InExchange)
      throw fault_in(warp, path, "its mask names lanes that never reach this shuffle or vote");
  return Executor::Afterwards::AtBarrier;
}

}  // namespace

std::string text_of(const Dim3& place) { return fmt::format("({}, {}, {})", place.x, place.y, place.z); }

// A constant that lies outside its variable, or past the arguments, is 0.
void Executor::start(Grid& grid) const {
  using enum device::Constant::Kind;
  for (const auto& [kind, value] : grid.kernel->constants) {
    std::uint32_t word = 0;
    const auto read_word = [&](const std::byte* bytes, std::uint64_t size, std::uint64_t offset) {
      if (offset < size)
        std::memcpy(&word, bytes + offset, std::min<std::uint64_t>(size - offset, sizeof word));
    };
    switch (kind) {
      case Immediate: word = device::low_word(value); break;
      case Parameter: read_word(grid.arguments.data(), grid.arguments.size(), value); break;
      case Memory:
        if (const auto& variable = device_.near(VirtAddr{value}))
          read_word(variable->bytes.get(), raw(variable->size), value - raw(variable->start));
        break;
      case BlockSize: word = side_of(grid.shape.block, value); break;
      case GridSize: word = side_of(grid.shape.grid, value); break;
      case DynamicShared: word = static_cast<std::uint32_t>(grid.dynamic_shared()); break;
      case SmCount: word = config_.sms; break;
    }
    grid.constants.emplace_back().fill(word);
  }
}

Executor::Afterwards Executor::execute(Warp& warp, LaneMask lanes, Cycles now) {
  const Paths::Path path = warp.paths.current();
  const device::Instruction& instruction = warp.instruction_at(path.at);
  warp.paths.current().go_on();
  bool jumped = false;
  try {
    if (lanes != 0) jumped = act(instruction, warp, lanes, now);
  } catch (const LaneFault& problem) {
    throw fault_in(warp, path, problem);
  }
  if (path.lanes == warp.paths.live())
    warp.spinning.reset();
  else if (warp.spinning.must_yield_after(instruction, path.at,
                                          lanes == 0 ? 0 : footprint_.addresses[std::countr_zero(lanes)]))
    warp.paths.yield();
  if (!warp.paths.select()) return when_blocked(warp);
  return jumped || raw(warp.paths.current().at) != raw(path.at) + 1 ? Afterwards::Jumped : Afterwards::GoesOn;
}

// The path has already moved on to the next instruction. Returns whether some lanes went elsewhere.
bool Executor::act(const device::Instruction& instruction, Warp& warp, LaneMask lanes, Cycles now) {
  Paths& paths = warp.paths;
  switch (instruction.action) {
    case Action::Compute: compute(instruction, warp, lanes); return false;
    case Action::Helper:
    case Action::Fence: return false;
    case Action::ReadSpecial: read_special(instruction, warp, lanes, now); return false;
    case Action::Load:
    case Action::Store:
    case Action::Atomic: memory_.access(instruction, warp, lanes, footprint_); return false;
    case Action::Exchange:
      paths.current().wait(Waits::InExchange);
      exchange(warp);
      return false;
    case Action::Barrier: paths.current().wait(Waits::AtBarrier); return false;
    case Action::Print:
    case Action::Allocate:
    case Action::Free:
    case Action::Fail:
      for (const unsigned lane : bits_in(lanes)) serve(instruction, warp, lane);
      return false;
    case Action::Call: paths.call(std::exchange(paths.current().at, instruction.target)); return true;
    case Action::IndirectCall:
      paths.call(paths.current().at);
      call_indirectly(instruction, warp);
      return true;
    case Action::Branch:
      if (lanes == paths.current().lanes)
        paths.current().at = instruction.target;
      else
        paths.split(lanes, instruction.target, instruction.join);
      return true;
    case Action::Return:
    case Action::Exit: paths.leave(lanes, instruction.action == Action::Exit); return true;
  }
  return false;
}

void Executor::read_special(const device::Instruction& instruction, Warp& warp, LaneMask lanes,
                            Cycles now) const {
  using enum device::Special;
  const device::Special special = instruction.special;
  const auto in_each_lane = [&](auto value_for) {
    for (const unsigned lane : bits_in(lanes)) warp[instruction.results[0]][lane] = value_for(lane);
  };
  const auto in_all = [&](std::uint64_t value) { warp.write(instruction.results, lanes, value); };
  const Dim3& sides = warp.block->grid->shape.block;
  switch (special) {
    case ThreadX: in_each_lane([&](unsigned lane) { return (warp.first_thread + lane) % sides.x; }); break;
    case ThreadY:
      in_each_lane([&](unsigned lane) { return (warp.first_thread + lane) / sides.x % sides.y; });
      break;
    case ThreadZ:
      in_each_lane([&](unsigned lane) { return (warp.first_thread + lane) / (sides.x * sides.y); });
      break;
    case BlockX:
    case BlockY:
    case BlockZ: in_all(side_of(warp.block->index, raw(special) - raw(BlockX))); break;
    case Lane: in_each_lane([](unsigned lane) { return lane; }); break;
    case LanesEqual: in_each_lane([](unsigned lane) { return 1U << lane; }); break;
    case LanesBelow: in_each_lane([](unsigned lane) { return (1U << lane) - 1; }); break;
    case LanesUpTo: in_each_lane([](unsigned lane) { return (2U << lane) - 1; }); break;
    case LanesAbove: in_each_lane([](unsigned lane) { return -(2U << lane); }); break;
    case LanesFrom: in_each_lane([](unsigned lane) { return -(1U << lane); }); break;
    case device::Special::Warp: in_all(warp.slot); break;
    case device::Special::Sm: in_all(warp.sm); break;
    case ActiveMask: in_all(lanes); break;
    case device::Special::Clock: in_all(raw(now)); break;
    case Timer: in_all(scale(raw(now), 1'000'000'000, raw(config_.frequency))); break;
  }
}

void Executor::serve(const device::Instruction& instruction, Warp& warp, unsigned lane) {
  const auto argument = [&](std::size_t number) {
    return VirtAddr{warp.long_word(&instruction.sources[2 * number], lane)};
  };
  if (instruction.action == Action::Fail) {
    const std::string& message = warp.block->grid->kernel->messages[raw(instruction.target)];
    throw LaneFault{lane, instruction.sources.empty()
                              ? message
                              : message + ": " + memory_.read_string(argument(0), warp, lane)};
  }
  if (instruction.action == Action::Print)
    warp.write(instruction.results, 1U << lane,
               print_formatted(memory_, warp, lane, argument(0), argument(1), output_));
  else if (instruction.action == Action::Allocate)
    warp.write(instruction.results, 1U << lane, raw(heap_.allocate(Bytes{raw(argument(0))})));
  else if (!heap_.free(argument(0)))
    throw LaneFault{lane,
                    fmt::format("it frees {:#x}, which malloc did not give it, or which is free already",
                                raw(argument(0)))};
}

Arrivals& Executor::arrive(Warp& warp) {
  const Paths::Path& first = warp.paths.current();
  const auto operand = [&](std::size_t number) {
    return warp[warp.instruction_at(first.at).sources[number]][std::countr_zero(first.lanes)];
  };
  if (operand(0) >= Block::kBarriers)
    throw fault_in(
        warp, first,
        fmt::format("a block has {} barriers, and it names number {}", Block::kBarriers, operand(0)));
  Arrivals& arrivals = warp.block->barriers[operand(0)];
  ++arrivals.warps;
  arrivals.expected = (operand(1) + kWarpSize - 1) / kWarpSize;
  for (const Paths::Path& path : warp.paths.all()) {
    const device::Instruction& instruction = warp.instruction_at(path.at);
    if (instruction.results.empty()) continue;
    arrivals.threads += std::popcount(path.lanes);
    arrivals.votes += std::popcount(path.lanes & device::lanes_where(warp[instruction.sources[2]]));
  }
  return arrivals;
}

void Executor::pass_barrier(Warp& warp, const Arrivals& arrivals) {
  for (Paths::Path& path : warp.paths.all()) {
    const device::Instruction& instruction = warp.instruction_at(path.at);
    const bool is_true = instruction.barrier == device::BarrierKind::All ? arrivals.votes == arrivals.threads
                                                                         : arrivals.votes != 0;
    const std::uint32_t truth = is_true ? ~0U : 0;
    warp.write(instruction.results, path.lanes,
               instruction.barrier == device::BarrierKind::Count ? arrivals.votes : truth);
    path.go_on();
  }
  warp.paths.select();
}

void Executor::fail_at_barrier(Warp& warp) {
  throw fault_in(warp, warp.paths.current(),
                 "it waits at a barrier to which no more of its block's threads can come");
}

}  // namespace pmusim
