#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "models/base/ids.h"
#include "models/probe/probe.h"
#include "pmu/exact/truth.h"
#include "pmu/sampling/config.h"

namespace pmusim {

inline constexpr VirtAddr kKernelIp{raw(kKernelAddress)};

struct TakenBranch {
  VirtAddr from{};
  VirtAddr to{};
  bool mispredicted = false;
};

// Where a load found its line. A store is only seen to hit or to miss the L1.
enum class DataSource : std::uint8_t {
  None,
  L1,
  Mshr,
  L2,
  L3,
  Peer,
  LocalDram,
  RemoteDram,
  StoreHit,
  StoreMiss
};

constexpr bool is_store(DataSource source) {
  return source == DataSource::StoreHit || source == DataSource::StoreMiss;
}

struct MemoryAccess {
  VirtAddr address{};
  Cycles latency{};
  DataSource source = DataSource::None;
  bool walked = false;
  bool atomic = false;
};

// Its addresses are those that the thread had.
struct Sample {
  Event event{};
  VirtAddr ip{};  // kKernelIp in the kernel, and then the first caller is where the thread entered it
  std::uint64_t period = 0;
  Time time{};
  CoreId core{};
  ThreadId thread{};
  std::span<const VirtAddr> callers;      // return addresses, innermost first
  std::span<const TakenBranch> branches;  // newest first
  MemoryAccess access;
  const PastState* past = nullptr;  // has the registers and the stack, before this instruction:
  Sequence at = 0;
  VirtAddr user_pc{};  // which goes with those registers
};

class SampleSink {
 public:
  virtual ~SampleSink() = default;
  virtual void record(const Sample& sample) = 0;
  // `where` has the event, time, core and thread.
  virtual void lost(const Sample& /*where*/, std::uint64_t /*count*/) {}
  virtual void throttled(const Sample& /*where*/, bool /*begins*/) {}
};

struct AttachedSampler {
  SamplerConfig config;
  SampleSink* sink = nullptr;
};

}  // namespace pmusim
