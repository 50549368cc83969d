#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/run/user_frames.h"

namespace pmusim {

// The waits that one line of the program made, and that were alike in what ended them.
struct WaitGroup {
  WaitKind kind{};
  UserFrame call;
  std::set<ThreadId> threads;
  std::set<ThreadId> wakers;  // none if a timer or a device ended them, or nothing did
  std::string waited_for;     // the function in which the wakers spent most of the wait
  std::string woken_by;       // and the one from which they ended it
  std::string waker_command;  // what their process ran, if it is another than the waiters' and no rank
  std::uint64_t count = 0;
  Time blocked{};
};

// Longest first, for one thread or for all.
std::vector<WaitGroup> group_waits(const Run& run, std::optional<ThreadId> thread = {});

}  // namespace pmusim
