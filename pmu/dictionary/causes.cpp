#include <algorithm>
#include <array>

#include "pmu/dictionary/dictionary.h"
#include "support/enum_array.h"
#include "support/units.h"

namespace pmusim {
namespace {

constexpr CauseKnob kNoKnob;
constexpr CauseKnob lower(std::string_view key) { return {key, CauseKnob::Turn::Lower}; }
constexpr CauseKnob higher(std::string_view key) { return {key, CauseKnob::Turn::Higher}; }
constexpr CauseKnob set_to(std::string_view key, std::string_view value) {
  return {key, CauseKnob::Turn::Set, value};
}

// The lines of a row are its name and kind, its rule, the advice, its signature, and its knob.
// clang-format off
constexpr std::array<CauseEntry, raw(Cause::End)> kCauses{{
    {Cause::Base, "base", CauseKind::Work,
     "1/width of a cycle for each instruction: what it costs when nothing holds it up",
     "do less work",
     {Event::Instructions, "many instructions, and few stalls"},
     kNoKnob},
    {Cause::Dependency, "dependency", CauseKind::Core,
     "An operation's own latency, or an L1 hit's, where nothing hides it",
     "break the chain of results, with several accumulators or by interleaving independent work",
     {Event::SlotsBackend,
      "back-end stalls without misses, in a loop that takes as long as its chain of latencies"},
     kNoKnob},
    {Cause::Ports, "ports", CauseKind::Core,
     "Waiting for an issue port, with operands ready",
     "use fewer operations of the kind that queues, or cheaper ones",
     {Event::SlotsBackend,
      "back-end stalls without misses, in a loop that takes a cycle for each operation of one kind"},
     kNoKnob},
    {Cause::Divider, "divider", CauseKind::Core,
     "Waiting for the divider, and a division's or square root's own latency",
     "multiply by a reciprocal, divide by a constant or a power of two, or hoist the division",
     {Event::SlotsBackend, "back-end stalls without misses, and samples just behind a division"},
     kNoKnob},
    {Cause::BranchMiss, "branch-miss", CauseKind::Core,
     "Refilling the pipeline after a misprediction",
     "sort the data, or replace the branch by arithmetic or a table",
     {Event::BranchMisses, "bad speculation, with some twenty cycles for each miss"},
     lower("core.mispredict_penalty")},
    {Cause::FetchBandwidth, "fetch-bandwidth", CauseKind::Core,
     "Fetch that is late though it hits: the width of the micro-op cache or the decoders, switches between them, taken branches and BTB misses",
     "straighten the hot path: inline small calls, unroll, and lay out likely code in a row",
     {Event::SlotsFrontend, "front-end stalls without misses, and a taken branch every few instructions"},
     higher("core.fetch_width")},
    {Cause::IcacheMiss, "icache-miss", CauseKind::Core,
     "Fetch waiting for a line, wherever it comes from",
     "shrink the hot code: unroll and inline less, or run each part on a batch of data",
     {Event::L1iMisses, "front-end stalls, with misses in the instruction cache"},
     higher("l1i.size")},
    {Cause::ItlbMiss, "itlb-miss", CauseKind::Core,
     "Fetch waiting for the second-level TLB or a page walk",
     "put the hot code on fewer pages",
     {Event::L1ItlbMisses, "front-end stalls, with misses in the instruction TLB"},
     higher("itlb.entries")},
    {Cause::L1Miss, "l1-miss", CauseKind::Memory,
     "The L2's latency over the L1's",
     "block the loop or pack the data, so that it fits the L1",
     {Event::L1dLoadMisses, "L1 misses that wait for each other, and few LLC loads"},
     higher("l1d.size")},
    {Cause::L2Miss, "l2-miss", CauseKind::Memory,
     "The L3's latency over the L2's",
     "block the loop or pack the data, so that it fits the L2",
     {Event::LlcLoads, "many LLC loads, of which few miss"},
     higher("l2.size")},
    {Cause::DramLatency, "dram-latency", CauseKind::Memory,
     "Idle DRAM's latency over the L3's",
     "make the accesses contiguous or independent of each other, or shrink the data",
     {Event::LlcLoadMisses, "LLC misses, with hundreds of cycles for each"},
     lower("dram.controller_latency")},
    {Cause::DramBandwidth, "dram-bandwidth", CauseKind::Memory,
     "Queueing in DRAM, behind other requests and refresh",
     "move fewer bytes: fuse the passes, block them, or use smaller types",
     {Event::DramReadBytes, "DRAM traffic near the channels' peak"},
     higher("dram.channels")},
    {Cause::DtlbMiss, "dtlb-miss", CauseKind::Memory,
     "A data access waiting for the second-level TLB or a page walk",
     "use 2 MiB pages, or touch fewer pages at a time",
     {Event::L1DtlbMisses, "slow loads, with misses in the data TLB"},
     higher("dtlb.entries")},
    {Cause::StoreForward, "store-forward", CauseKind::Memory,
     "A load waiting for a store that covers only part of it to be written",
     "load no more than was last stored in one piece, or keep the value in a register",
     {Event::SlotsBackend, "a slow load that hits, just after a narrower store to the same bytes"},
     lower("core.load_replay")},
    {Cause::StoreBuffer, "store-buffer", CauseKind::Memory,
     "Waiting for stores that hit to drain; a store that misses passes on its own causes",
     "store less often, and align stores so that none crosses a line",
     {Event::L1dStores, "back-end stalls in code that is mostly stores"},
     kNoKnob},
    {Cause::RemoteMemory, "remote-memory", CauseKind::Memory,
     "The link between sockets, and its queue",
     "first touch the data from the threads that use it, and pin them",
     {Event::RemoteDramReads, "misses that the other socket's memory answers"},
     lower("interconnect.socket_latency")},
    {Cause::FalseSharing, "false-sharing", CauseKind::Memory,
     "All of a miss that another core caused by using other bytes of the line",
     "give each thread's data a cache line of its own; the report by cache line names it",
     {Event::Hitm, "hitm on a line whose threads use different bytes"},
     lower("l2.snoop_latency")},
    {Cause::TrueSharing, "true-sharing", CauseKind::Memory,
     "All of a miss that another core caused by using the same bytes",
     "keep a copy for each thread and combine them at the end; the report by cache line names the data",
     {Event::Hitm, "hitm on bytes that several threads use"},
     lower("l2.snoop_latency")},
    {Cause::Atomic, "atomic", CauseKind::Core,
     "An atomic's or a fence's own cost, with its line at hand",
     "batch the atomic updates and fences, or use plain accesses where one thread owns the data",
     {Event::SlotsBackend, "back-end stalls without misses, and samples just behind an atomic or a fence"},
     lower("core.atomic.latency")},
    {Cause::Syscall, "syscall", CauseKind::Kernel,
     "The kernel's time for a system call, its copying and the switches that it asks for",
     "make fewer and larger system calls",
     {Event::CpuCycles, "samples in the kernel, under a system call"},
     lower("os.syscall_latency")},
    {Cause::PageFault, "page-fault", CauseKind::Kernel,
     "The kernel's time to give a page its frame and clear it",
     "reuse memory instead of mapping it afresh, or use 2 MiB pages",
     {Event::PageFaults, "page faults, and samples in the kernel under plain accesses"},
     lower("os.page_fault_latency")},
    {Cause::OsNoise, "os-noise", CauseKind::Kernel,
     "Kernel time that the program did not ask for: ticks, daemons and preemption",
     "keep ticks, daemons and other threads off these cores",
     {Event::CpuCycles, "samples in the kernel, under code that asks nothing of it"},
     set_to("noise.enabled", "false")},
    {Cause::Wakeup, "wakeup", CauseKind::Wait,
     "The kernel's time to start a thread that was woken. `why` also removes the wake-up from a C-state",
     "limit the C-states, or hand work over less often",
     {Event::ContextSwitches, "elapsed time that neither sleeps nor cycles account for"},
     set_to("power.max_cstate", "poll")},
    {Cause::Communication, "communication", CauseKind::Wait,
     "The cost of sending and receiving messages, and the wait for one that is on its way",
     "send fewer and larger messages, or compute while they travel",
     {Event::Messages, "many messages, and ranks that all wait about as long as each other"},
     lower("network.latency")},
    {Cause::MemoryOrder, "memory-order", CauseKind::Memory,
     "A machine clear after a load passed a store to its bytes, or a load's wait for the addresses of other stores",
     "store to other data than is loaded, compute the store's address sooner, or load before the store",
     {Event::MachineClears, "machine clears, or slow loads that hit, just after a store whose address comes late"},
     set_to("memory_order.entries", "0")},
    {Cause::LockWait, "lock-wait", CauseKind::Wait,
     "Time blocked or spinning on a lock. `why` makes the function that "
     "held it as much faster as would end the waits",
     "hold the lock for less of this function, or split the lock",
     {Event::ContextSwitches, "threads that sleep or spin while one at a time works"},
     kNoKnob},
    {Cause::Imbalance, "imbalance", CauseKind::Wait,
     "Time blocked or spinning at a barrier, join or condition, or for a late rank, or idle after an early "
     "exit. `why` makes the function that was waited for as much faster as even work would",
     "spread this function's work evenly over the threads",
     {Event::CpuCycles, "one thread that works on while the others spin or idle"},
     kNoKnob},
    {Cause::Io, "io", CauseKind::Wait,
     "Time blocked on storage",
     "sync less often, and read or write in larger pieces, or ahead of need",
     {Event::ContextSwitches, "elapsed time far above task-clock, and a switch for each wait"},
     lower("storage.latency")},
    {Cause::Throttling, "throttling", CauseKind::Wait,
     "Time lost to a clock that heat held down. `why` lifts the limit for the whole run",
     "cool the socket better, or use fewer cores or a lower frequency",
     {Event::CpuCycles, "fewer cycles in each second as the run goes on"},
     lower("thermal.resistance")},
    {Cause::GpuDivergence, "gpu-divergence", CauseKind::Device,
     "Issue slots with idle lanes. `why` packs partial warps' arithmetic and shared accesses into whole ones",
     "give the threads of a warp the same branches to take, by sorting or regrouping the work",
     {Event::GpuThreadInstructions, "far fewer than 32 lanes for each warp instruction"},
     kNoKnob},
    {Cause::GpuUncoalesced, "gpu-uncoalesced", CauseKind::Device,
     "Sectors beyond the fewest that an access's bytes need. `why` lays the bytes in a row",
     "have neighbouring threads touch neighbouring addresses, through shared memory if need be",
     {Event::GpuExcessSectors, "more than four sectors for each request"},
     kNoKnob},
    {Cause::GpuBankConflict, "gpu-bank-conflict", CauseKind::Device,
     "Passes through shared memory beyond the fewest that an access of its width needs",
     "pad the shared array's rows by one word",
     {Event::GpuBankConflicts, "extra passes for each shared request"},
     kNoKnob},
    {Cause::GpuOccupancy, "gpu-occupancy", CauseKind::Device,
     "Latency that more warps would hide. `why` lets only the warp slots limit the blocks of an SM",
     "use fewer registers or less shared memory, or larger blocks; the report by kernel names the limiter",
     {Event::GpuWarpCycles, "few resident warps, all of them stalled"},
     kNoKnob},
    {Cause::GpuBandwidth, "gpu-bandwidth", CauseKind::Device,
     "Queueing in the crossbar, the L2 and DRAM, and for pinned memory in the host's link",
     "move fewer bytes: fuse kernels, reuse data in shared memory, or use smaller types",
     {Event::GpuDramReadBytes, "DRAM traffic near the device's peak"},
     higher("gpu.dram.channels")},
    {Cause::GpuAtomic, "gpu-atomic", CauseKind::Device,
     "Atomics that take turns at one word or one slice of the L2",
     "combine the updates within a warp or a block first",
     {Event::GpuAtomicConflicts, "atomics that queue for one address"},
     kNoKnob},
    {Cause::GpuTail, "gpu-tail", CauseKind::Device,
     "SMs left idle once the last block is dealt. `why` lets the rest "
     "pass as if its work were spread over them all",
     "spread the work over more blocks, so that every SM has some until the end",
     {Event::GpuTailCycles, "SMs that idle while a few blocks finish"},
     kNoKnob},
    {Cause::GpuTransfer, "gpu-transfer", CauseKind::Device,
     "Copies between host and device; they belong to the function that asks for them",
     "keep the data on the device, pin the host's buffers, or overlap the copies with kernels on other streams",
     {Event::GpuCycles, "a host that waits in copies, and a device that seldom computes"},
     higher("gpu.host.bandwidth")},
    {Cause::GpuSync, "gpu-sync", CauseKind::Device,
     "The cost and latency of launches and of waits for the device, in the function that asks",
     "launch fewer and longer kernels, and queue them without waiting in between",
     {Event::GpuCycles, "many short kernels, with the device idle between them"},
     lower("gpu.host.launch_latency")},
    {Cause::GpuSpill, "gpu-spill", CauseKind::Device,
     "Registers spilt to local memory. `why` keeps them in registers, and leaves the occupancy as it was",
     "allow more registers, in __launch_bounds__ or -maxrregcount, or keep fewer values live at once",
     {Event::GpuSpillRequests, "loads and stores of local memory that the source does not have"},
     kNoKnob},
}};
// clang-format on
static_assert(std::ranges::is_sorted(kCauses, {}, &CauseEntry::cause));
static_assert(std::ranges::none_of(kCauses,
                                   [](const CauseEntry& row) { return row.signature.text.empty(); }));

}  // namespace

std::span<const CauseEntry> cause_entries() { return kCauses; }
const CauseEntry& entry_of(Cause cause) { return kCauses[raw(cause)]; }

std::string_view name_of(WaitKind kind) {
  constexpr EnumArray<WaitKind, std::string_view> kNames{{"futex", "sleep", "storage", "pipe", "child",
                                                          "stopped", "gpu", "late-peer", "transfer", "spin",
                                                          "spin-lock"}};
  return kNames[kind];
}

std::string_view name_of(Work work) {
  constexpr EnumArray<Work, std::string_view> kNames{
      {"kernel", "to-device", "to-host", "within-device", "fill"}};
  return kNames[work];
}

std::string_view name_of(Limiter limiter) {
  constexpr EnumArray<Limiter, std::string_view> kNames{{"warps", "blocks", "registers", "shared-memory"}};
  return kNames[limiter];
}

std::optional<Cause> find_cause(std::string_view name) {
  const auto* const found = std::ranges::find(kCauses, name, &CauseEntry::name);
  return found == kCauses.end() ? std::nullopt : std::optional(found->cause);
}

}  // namespace pmusim
