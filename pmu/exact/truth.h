#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/base/addresses.h"
#include "models/probe/gpu_probe.h"
#include "models/probe/thread_observer.h"
#include "pmu/exact/counts.h"

namespace pmusim {

// An index into Truth::stacks.
enum class StackId : std::uint32_t { None = 0xffff'ffff };

// An index into Truth::phases.
enum class PhaseId : std::uint16_t {};

// Stands for the kernel, as an instruction and as a function. In a stack, its caller is the code that entered
// it.
inline constexpr ModuleAddr kKernelAddress{0xffff'ffff'8000'0000};
inline constexpr std::string_view kKernelName = "[kernel]";

// Stands for the frames that a stack beyond the call tree's limits has lost.
inline constexpr ModuleAddr kFoldedAddress{0xffff'ffff'7fff'f000};
inline constexpr std::string_view kFoldedName = "[folded]";

// The exact profile of a run. `instructions`, `stacks` and `threads` each sum to `total`.
struct Truth {
  struct InstructionRow {
    ModuleAddr address{};
    PackedCounts counts;
    PhaseId phase{};
  };

  // A function, reached through one chain of calls. Its counts exclude its callees'.
  struct StackRow {
    StackId caller = StackId::None;  // always an earlier row
    PhaseId phase{};                 // the same as its caller's
    ModuleAddr return_address{};     // into the caller
    ModuleAddr function{};           // an address in it: its start, if it has a symbol
    std::uint64_t calls = 0;
    PackedCounts counts;
  };

  // The cycles that other functions spent in folded stacks while they were truly under this one.
  struct FoldedRow {
    PhaseId phase{};
    ModuleAddr function{};
    std::uint64_t cycles = 0;
  };

  // One event's count at one instruction under one stack.
  struct Cell {
    Event event{};
    StackId stack = StackId::None;  // None once there are too many cells
    ModuleAddr address{};
    std::uint64_t count = 0;
  };

  struct Phase {
    std::string name;  // empty for the time before the first
    Time elapsed{};
  };

  // Where a process had a module.
  struct Load {
    ModuleId module{};
    VirtAddr begin{};
    VirtAddr end{};
    Bytes bias{};  // what the module's addresses had gained
  };

  struct ProcessRow {
    ProcessId process{};
    ProcessId parent = ProcessId::None;
    std::string name;           // of its last program
    std::optional<int> status;  // if it ended
    std::vector<ThreadId> threads;
    std::vector<Load> loads;  // without those that it had from its parent
  };

  struct ThreadRow {
    ThreadId thread{};
    PhaseId phase{};
    Counts counts;
    Time running{};
    Time runnable{};
    Time blocked{};
  };

  // The waits that are alike in all but their length. Without the spins, they sum to each thread's blocked
  // time.
  struct WaitRow {
    ThreadId thread{};
    PhaseId phase{};
    WaitKind kind{};
    StackId stack = StackId::None;  // at the system call
    ModuleAddr address{};           // of the system call
    ThreadId waker = ThreadId::None;
    StackId waker_stack = StackId::None;  // as it ended the wait
    StackId waited_for = StackId::None;   // where the waker spent most of the wait
    std::uint64_t count = 0;
    Time blocked{};
  };

  // The accesses of one kind that waited for a line to come from, or be taken from, other cores.
  struct SharingRow {
    ModuleAddr data{};
    std::uint8_t size = 0;
    bool writes = false;
    ThreadId thread{};
    PhaseId phase{};
    ModuleAddr address{};  // of the instruction
    StackId stack = StackId::None;
    std::uint64_t true_transfers = 0;
    std::uint64_t false_transfers = 0;
    std::uint64_t hitm = 0;
    Cycles true_wait{};  // these overlap with other work, so they are not cycles charged
    Cycles false_wait{};
    PhysAddr physical{};  // of the line, or 0 if that is not known
  };

  // The GPU's commands that are alike, and were queued from one place.
  struct DeviceRow {
    Work work{};
    LaunchShape shape;  // of a kernel
    ThreadId thread{};
    PhaseId phase{};
    std::vector<ModuleAddr> stack;  // innermost first
    std::vector<Time> durations;
    Bytes size{};
    Time idle_before{};  // in which one was queued and the device did nothing
    Counts counts;
  };

  struct DeviceSpan {
    Work work{};
    ModuleAddr kernel{};
    StreamId stream{};
    Time start{};
    Time end{};
  };

  struct Requests {
    std::uint64_t count = 0;
    Time mean{};
    Time p50{};
    Time p99{};
    Time longest{};
  };

  Counts total;
  std::vector<Phase> phases;
  std::vector<ProcessRow> processes;
  std::vector<ThreadRow> threads;
  std::map<ThreadId, std::string> thread_names;  // that the program gave
  std::vector<WaitRow> waits;
  std::vector<SharingRow> sharing;
  bool sharing_trimmed = false;  // the table reached its limit, and lost its coldest lines
  Requests requests;
  std::vector<DeviceRow> device;
  std::vector<DeviceSpan> device_spans;     // the first few thousand
  std::deque<InstructionRow> instructions;  // by phase, then address
  std::deque<StackRow> stacks;
  bool stacks_folded = false;  // the call tree reached a limit, so some stacks have lost frames
  std::vector<FoldedRow> folded;
  std::vector<Cell> cells;  // only with -g, for the sampled events; they sum to each instruction's count

  // Whether frames are missing between the row and its caller's caller.
  [[nodiscard]] bool is_folded(const StackRow& row) const {
    return row.caller != StackId::None && stacks[raw(row.caller)].function == kFoldedAddress;
  }
};

}  // namespace pmusim
