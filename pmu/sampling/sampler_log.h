#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "pmu/exact/truth.h"

namespace pmusim {

// What only the simulator knows of one sampler's samples of one event. Each map holds summed periods.
struct SamplerLog {
  // Bucket 0 is no skid, and bucket n is up to 2^(n - 1) instructions, in either direction.
  static constexpr std::size_t kSkidBuckets = 12;

  std::string sampler;
  Event event{};
  std::uint64_t samples = 0;
  std::uint64_t lost = 0;     // to a full buffer
  std::uint64_t dropped = 0;  // tags that collided, or fell on a wrong path
  std::uint64_t throttles = 0;
  std::array<std::uint64_t, kSkidBuckets> skid{};
  std::map<PhaseId, std::uint64_t> phases;
  // As an ideal sampler with the same overflows would have recorded them.
  std::map<ModuleAddr, std::uint64_t> owners;
  std::map<StackId, std::uint64_t> owner_stacks;
  // Where they landed, as a perfect unwinder would have seen it.
  std::map<StackId, std::uint64_t> landed_stacks;
};

}  // namespace pmusim
