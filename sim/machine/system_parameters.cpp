// Declares the parameters of what lies around the cores: the interconnect, the operating system and power.
#include <fmt/format.h>

#include <array>
#include <string_view>
#include <utility>

#include "sim/machine/parameter_rows.h"

namespace pmusim {
namespace {

constexpr std::array<std::string_view, 2> kFabricNames{"mesh", "ring"};
constexpr std::array<std::string_view, 2> kPlacementNames{"first-touch", "interleave"};
constexpr Range kKernelCycles{1, 100'000'000};
constexpr Range kBandwidth{1'000'000, 10'000'000'000'000};

// clang-format off
void add_interconnect(ParameterTable& table, InterconnectConfig& config) {
  add(table, "interconnect.", {
    {"fabric", choice(config.fabric, kFabricNames), "", {}, "How a socket's cores and L3 slices are joined"},
    {"hop_latency", &config.hop_latency, "cycles", {0, 100},
     "From one stop to the next; the mean way there and back is part of l3.latency"},
    {"link_width", &config.link_width, "bytes", between(1_B, kLineSize), "Moved by a link in a cycle, each way"},
    {"socket_latency", &config.socket_latency, "time", between(1_ns, 10_us), "From one socket to another"},
    {"socket_bandwidth", &config.socket_bandwidth, "bytes a second", kBandwidth,
     "Of the lines between two sockets, each way"},
  });
}

void add_network(ParameterTable& table, NetworkConfig& config) {
  add(table, "network.", {
    {"nodes", &config.nodes, "nodes", {0, kMostCores}, "Copies of the machine that ranks run on; 0 for as few as will do"},
    {"latency", &config.latency, "time", between(1_ns, 1_s), "Of a message from one node to another"},
    {"bandwidth", &config.bandwidth, "bytes a second", kBandwidth, "Of a node's port, each way"},
    {"local_latency", &config.local_latency, "time", between(1_ns, 1_s), "Of a message within a node"},
    {"local_bandwidth", &config.local_bandwidth, "bytes a second", kBandwidth, "Of one rank's messages within a node, each way"},
    {"eager_limit", &config.eager_limit, "bytes", between(0_B, 64_MiB), "A larger message leaves only once its receive is posted"},
    {"overhead", &config.overhead, "cycles", kKernelCycles, "To send a message, and again to receive it"},
  });
}

void add_kernel(ParameterTable& table, OsConfig& os) {
  add(table, "os.", {
    {"syscall_latency", &os.syscall_latency, "cycles", kKernelCycles, "Fixed cost of a system call"},
    {"copy_per_cycle", &os.copy_per_cycle, "bytes", between(1_B, 4_KiB),
     "What a system call copies to or from the program in a cycle"},
    {"signal_latency", &os.signal_latency, "cycles", kKernelCycles, "To interrupt a thread and enter its signal handler"},
    {"page_fault_latency", &os.page_fault_latency, "cycles", {0, kKernelCycles.most},
     "Cost of a page fault, without clearing the page"},
    {"clear_per_cycle", &os.clear_per_cycle, "bytes", between(1_B, 1_GiB),
     "What a page fault clears in a cycle"},
    {"fork_latency", &os.fork_latency, "cycles", kKernelCycles, "To make a process"},
    {"fork_page_latency", &os.fork_page_latency, "cycles", {0, 100'000}, "Added to a fork for each page that the parent has touched"},
    {"exec_latency", &os.exec_latency, "cycles", kKernelCycles, "To put another program in a process, without its page faults"},
    {"max_threads", &os.most_threads, "threads", {1, 16384},
     "Threads alive at once in all processes, with children not yet waited for; one more gets EAGAIN"},
    {"switch_latency", &os.scheduler.switch_latency, "cycles", kKernelCycles, "To put a thread on a core"},
    {"wakeup_latency", &os.scheduler.wakeup_latency, "cycles", kKernelCycles,
     "That a thread spends on each thread that it wakes or creates"},
    {"migration_latency", &os.scheduler.migration_latency, "cycles", kKernelCycles,
     "Added when a thread runs on another core than before"},
    {"time_slice", &os.scheduler.time_slice, "time", between(1_us, 10_s),
     "That a thread runs while another waits for its core"},
  });
  add(table, "memory.", {
    {"placement", choice(os.memory.placement, kPlacementNames), "", {}, "Which socket a new page comes from"},
    {"huge_pages", &os.memory.huge_pages, "", {},
     "Use 2 MiB pages wherever they fit, and not only after madvise"},
    {"host_limit", &os.memory.host_limit, "bytes", between(1_MiB, 1024_GiB),
     "The most of this computer's memory that the program's pages may take"},
  });
  add(table, "noise.", {
    {"enabled", &os.noise.enabled, "", {}, "Let timer ticks and daemons interrupt busy cores"},
    {"tick_period", &os.noise.tick_period, "time", between(1_us, 10_s), "Between ticks, at which timers on CPU time are checked, with or without noise"},
    {"tick_latency", &os.noise.tick_latency, "cycles", kKernelCycles, "Length of a tick"},
    {"daemon_period", &os.noise.daemon_period, "time", between(1_us, 100_s),
     "Mean time between a daemon's bursts on one core"},
    {"daemon_burst", &os.noise.daemon_burst, "cycles", kKernelCycles, "Mean length of a burst"},
  });
  add(table, "storage.", {
    {"latency", &os.storage.latency, "time", between(0_ns, 10_s), "From a request to its first byte"},
    {"bandwidth", &os.storage.bandwidth, "bytes a second", kBandwidth, "That all requests share"},
    {"fsync_latency", &os.storage.fsync_latency, "time", between(0_ns, 10_s),
     "To empty the drive's own cache, after the writes"},
    {"queue_depth", &os.storage.queue_depth, "requests", {1, 1024}, "That the drive works on at once"},
    {"read_ahead", &os.storage.read_ahead, "bytes", between(0_B, 64_MiB),
     "Fetched ahead of a reader that goes straight on"},
    {"inputs_cached", &os.storage.inputs_cached, "", {}, "Input files start in the page cache"},
  });
}

constexpr Range kWatts{0, raw(10'000_watts)};

void add_power_states(ParameterTable& table, PowerConfig& power) {
  add_pstates(table, "", power);
  add(table, "power.", {
    {"transition_latency", &power.transition_latency, "time", between(0_ns, 1_s),
     "That a core halts when its frequency changes"},
    {"max_cstate", choice(power.idle.deepest, kCStateNames.values), "", {},
     "The deepest state of an idle core. C0 and poll both keep it spinning"},
    {"poll.power", &power.idle.states[CState::Poll].power, "watts", kWatts, "Of a core that spins while idle"},
  });
  for (const auto& [state, key] : {std::pair(CState::C1, "c1"), {CState::C1E, "c1e"}, {CState::C6, "c6"}}) {
    IdleStateConfig& idle = power.idle.states[state];
    add(table, fmt::format("power.{}.", key), {
      {"enabled", &idle.enabled, "", {}, "Whether cores have {}"},
      {"exit_latency", &idle.exit_latency, "time", between(0_ns, 1_s), "To wake from {}"},
      {"residency", &idle.target_residency, "time", between(1_ns, 10_s), "The shortest stay in {} that pays"},
      {"power", &idle.power, "watts", kWatts, "Of a core in {}"},
      {"loses_tlbs", &idle.loses_tlbs, "", {}, "Whether a core wakes from {} with empty TLBs"},
    }, kCStateNames[state]);
  }
}

void add_pmu(ParameterTable& table, PmuConfig& pmu) {
  add(table, "pmu.", {
    {"skid", &pmu.skid, "cycles", {0, 100'000}, "From a counter's overflow to its interrupt"},
    {"counters", &pmu.counters, "counters", {1, 64},
     "Programmable counters of a core; cycles, instructions and ref-cycles have fixed ones besides"},
    {"rotation", &pmu.rotation, "time", between(10_ns, 10_s), "Between turns of events that do not all fit"},
    {"tick", &pmu.tick, "time", between(1_us, 10_s),
     "Between adjustments of a period to a sampling frequency; also the span of a sampler's limits"},
    {"handler_latency", &pmu.handler_latency, "cycles", kKernelCycles, "Of an intrusive sampler's interrupt"},
    {"handler_footprint", &pmu.handler_footprint, "bytes", between(0_B, 256_KiB),
     "The code and data that it brings into the caches"},
  });
}
// clang-format on

}  // namespace

// clang-format off
void add_pstates(ParameterTable& table, const std::string& prefix, PowerConfig& power) {
  constexpr Range kFrequency = between(100_MHz, 10'000_MHz);
  constexpr Range kVolts{raw(100_millivolts), raw(3000_millivolts)};
  add(table, prefix + "power.", {
    {"governor", choice(power.governor, kGovernorNames.values), "", {},
     "How the frequency is chosen. Locked keeps the nominal one, and never throttles"},
    {"period", &power.period, "time", between(1_us, 1_s), "Between the governor's decisions"},
    {"min_frequency", &power.pstates.min_frequency, "hertz", kFrequency, "Of the slowest P-state"},
    {"max_frequency", &power.pstates.max_frequency, "hertz", kFrequency, "Of the fastest P-state"},
    {"frequency_step", &power.pstates.step, "hertz", between(10_MHz, 10'000_MHz), "Between P-states"},
    {"min_voltage", &power.pstates.min_voltage, "volts", kVolts, "Of the slowest P-state"},
    {"max_voltage", &power.pstates.max_voltage, "volts", kVolts, "Of the fastest P-state"},
  });
}

void add_energy(ParameterTable& table, const std::string& prefix, PowerConfig& power) {
  EnergyConfig& energy = power.energy;
  ThermalConfig& thermal = power.thermal;
  const bool of_gpu = !prefix.empty();
  constexpr Range kJoules{0, raw(1'000'000_picojoules)};
  constexpr Range kDegrees{0, raw(200_celsius)};
  add(table, prefix + "energy.", {
    {"cycle", &energy.cycle, "joules", kJoules, "Of a cycle of {}, at 1 V"},
    {"instruction", &energy.instruction, "joules", kJoules, "Of an instruction, at 1 V"},
    {"leakage", &energy.leakage, "watts", kWatts, "Of {}, at 1 V and 70 degrees"},
    {"leakage_doubling", &energy.leakage_doubling, "degrees", {raw(5_celsius), kDegrees.most},
     "The rise in temperature that doubles leakage"},
    {of_gpu ? "l2_access" : "l3_access", &energy.l3_access, "joules", kJoules, "Of a request to the last-level cache"},
    {"dram_access", &energy.dram_access, "joules", kJoules, "Of a line read from DRAM, or written"},
    {"uncore", &energy.uncore, "watts", kWatts, "Of the chip without its cores or SMs"},
    {"dram_background", &energy.dram_background, "watts", kWatts, "Of the chip's idle DRAM"},
  }, of_gpu ? "all running SMs" : "a running core");
  add(table, prefix + "thermal.", {
    {"ambient", &thermal.ambient, "degrees", kDegrees, "Of the air"},
    {"limit", &thermal.limit, "degrees", kDegrees, "At which the chip throttles"},
    {"hysteresis", &thermal.hysteresis, "degrees", kDegrees, "How far below the limit throttling ends"},
    {"resistance", &thermal.resistance, "kelvins a watt", {1, raw(1000_kelvins_per_watt)},
     "From the chip to the air"},
    {"capacity", &thermal.capacity, "joules a kelvin", {1000, raw(1'000'000_millijoules_per_kelvin)},
     "Heat that warms the chip by one degree"},
  });
}

// clang-format on

void add_system_parameters(ParameterTable& table, Machine& machine) {
  add_interconnect(table, machine.interconnect);
  add_network(table, machine.network);
  add_kernel(table, machine.os);
  add_pmu(table, machine.pmu);
  add_power_states(table, machine.power);
  add_energy(table, "", machine.power);
}

}  // namespace pmusim
