// What the GPU announces.
#pragma once

#include <array>
#include <cstdint>

#include "models/base/ids.h"
#include "models/isa/instruction.h"
#include "models/probe/event.h"

namespace pmusim {

inline constexpr unsigned kWarpSize = 32;
inline constexpr unsigned kMostWarps = 64;  // of an SM
inline constexpr Bytes kSectorSize = 32_B;

enum class CommandId : std::uint32_t {};  // in the order in which the host queued them
enum class StreamId : std::uint32_t { Default };

enum class Work : std::uint8_t { Kernel, CopyIn, CopyOut, CopyWithin, Fill, Count };
enum class Limiter : std::uint8_t { Warps, Blocks, Registers, Shared, Count };

constexpr bool crosses_link(Work work) { return work == Work::CopyIn || work == Work::CopyOut; }

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;

  [[nodiscard]] std::uint64_t count() const { return std::uint64_t{x} * y * z; }
  [[nodiscard]] Dim3 place_of(std::uint64_t index) const {
    return {static_cast<std::uint32_t>(index % x), static_cast<std::uint32_t>(index / x % y),
            static_cast<std::uint32_t>(index / x / y)};
  }
  auto operator<=>(const Dim3&) const = default;
};

// A kernel's launch, and how it fits an SM.
struct LaunchShape {
  ModuleAddr kernel{};
  Dim3 grid;
  Dim3 block;
  unsigned registers = 0;  // of a thread
  Bytes shared{};          // of a block
  unsigned blocks_per_sm = 0;
  Limiter limiter{};
  Bytes local{};    // of a thread
  Bytes spilled{};  // the part of that which holds registers

  [[nodiscard]] unsigned warps() const {
    return static_cast<unsigned>((block.count() + kWarpSize - 1) / kWarpSize);
  }
  auto operator<=>(const LaunchShape&) const = default;
};

struct DeviceCommand {
  CommandId id{};
  Work work{};
  StreamId stream{};
  ThreadId thread{};
  Time queued{};
  Bytes size{};  // of a copy or a fill
  LaunchShape shape;
};

// An instruction in one launch.
struct DeviceSite {
  CommandId launch{};
  InstrId instruction = InstrId::None;  // the number of its statement, among those that its kernel can reach
  ModuleAddr pc{};
};

// A warp's time from its last issue to this one, which lasts one more cycle.
struct WarpIssue {
  struct Stall {
    Event reason;
    std::uint32_t cycles;
  };

  DeviceSite site;
  unsigned sm = 0;
  unsigned slot = 0;
  Cycles at{};
  std::array<Stall, 6> stalls{};  // in order
  unsigned lanes = 0;
  unsigned flops = 0;
  bool is_last = false;
};

// One SM's announcements come in the order of their cycles.
class GpuProbe {
 public:
  virtual ~GpuProbe() = default;
  // Called while the host thread is in the call that queues the command.
  virtual void queued(const DeviceCommand& command) = 0;
  virtual void ended(CommandId command, Time start, Time end) = 0;
  // Calls that follow, until the next, happen at `now`, and the cycle lasts `length`.
  virtual void begin_cycle(Time now, Time length) = 0;
  virtual void warp_started(unsigned sm, unsigned slot, Cycles at) = 0;
  virtual void issued(const WarpIssue& issue) = 0;
  virtual void occurred(const DeviceSite& site, Event event, std::uint64_t count) = 0;
};

}  // namespace pmusim
