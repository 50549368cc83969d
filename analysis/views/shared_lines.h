#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "analysis/run/user_frames.h"

namespace pmusim {

// A cache line that moved between cores. In its counts, the cycles are those that accesses waited for it.
// Other work may overlap them, so they can exceed the cycles charged to the two causes.
struct SharedLine {
  struct Use {
    Bytes offset{};  // in the line
    Bytes size{};
    bool writes = false;
    std::string data;  // such as `counters+8`
    UserFrame code;
    std::set<ThreadId> threads;
    Counts counts;
  };

  ModuleAddr address{};
  std::string name;  // of the variables that were used, or else the address and the kind of memory
  Counts counts;
  std::vector<Use> uses;  // by offset
};

inline constexpr std::array kSharingEvents{Event::CpuCycles, Event::Hitm, Event::TrueSharingTransfers,
                                           Event::FalseSharingTransfers};
inline constexpr std::array kSharingCauses{Cause::FalseSharing, Cause::TrueSharing};

// The `most` that were waited for longest.
std::vector<SharedLine> find_shared_lines(const Run& run, std::size_t most);

}  // namespace pmusim
