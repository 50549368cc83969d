#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/score/recording.h"
#include "models/base/addresses.h"
#include "models/probe/event.h"

namespace pmusim {

// What a profiler says of one frame. It may leave out any part.
struct Frame {
  std::optional<ModuleAddr> address;  // of the instruction, or of a byte of the call
  std::string function;
  std::string line;  // FILE:LINE, or kNoLine
  bool inlined = false;

  auto operator<=>(const Frame&) const = default;
};

using Frames = std::vector<Frame>;  // innermost first

// One event's profile, by any tool.
struct Profile {
  std::string name;
  std::optional<std::uint64_t> samples;  // unless it does not say
  std::map<Frames, double> weights;
  bool has_coarse_addresses = false;          // each stands for a few instructions
  std::map<ModuleAddr, std::uint64_t> calls;  // by an address in the callee
  double doubt = 0;              // the most error that rounding, and rows left out, can have added
  bool may_be_scaled = false;    // `samples` is a sum of counts whose unit the file does not name
  bool is_from_outside = false;  // made of the run's own samples or truth, and not by the program

  [[nodiscard]] double total() const;
};

// For the part of a report that its tool left out.
inline constexpr std::string_view kNotShown = "[not shown]";

// Where a tool looked for a source line and found none.
inline constexpr std::string_view kNoLine = "[no line]";

// The samples of `event` in a file that pmusim wrote.
Profile read_samples(const Run& run, const std::filesystem::path& file, Event event);

// What a reader is to find in a file, and what it may check that against.
struct ProfileRequest {
  std::string name;  // for messages
  Event event{};
  Recording recording;
};

// Folded stacks, pprof, gmon.out, the text of `perf report` or `perf script`, or one of pmusim's perf.data
// files. Any but the last may be gzipped. Throws Error, with the cause, if the file is none of them or can be
// read in more than one way.
Profile read_profile(const std::filesystem::path& file, const ProfileRequest& request);

}  // namespace pmusim
