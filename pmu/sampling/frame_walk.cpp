#include "pmu/sampling/frame_walk.h"

#include <optional>
#include <vector>

namespace pmusim {
namespace {

constexpr std::size_t kMostFrames = 127;  // perf_event_max_stack

// A thread's frames, as they were before one instruction.
struct Frames {
  const PastState& past;
  Sequence at;
  const Conventions& conventions = past.conventions();

  [[nodiscard]] VirtAddr value_of(Register name) const { return VirtAddr{past.register_before(at, name)}; }
  [[nodiscard]] std::optional<VirtAddr> word_at(VirtAddr address) const {
    std::uint64_t word = 0;
    return past.words_before(at, address, {&word, 1}) == 1 ? std::optional(VirtAddr{word}) : std::nullopt;
  }
  [[nodiscard]] std::optional<VirtAddr> return_address_in(VirtAddr frame) const {
    return word_at(VirtAddr{raw(frame) + conventions.return_address_at});
  }
  [[nodiscard]] std::optional<VirtAddr> caller_of(VirtAddr frame) const {
    return word_at(VirtAddr{raw(frame) + conventions.caller_frame_at});
  }
};

}  // namespace

void walk_frames(const PastState& past, Sequence at, std::vector<VirtAddr>& callers) {
  const Frames frames{past, at};
  const std::optional<Register> link = frames.conventions.link;
  VirtAddr below = frames.value_of(frames.conventions.stack_pointer);
  VirtAddr frame = frames.value_of(frames.conventions.frame_pointer);
  for (bool innermost = true; frame >= below && callers.size() < kMostFrames; innermost = false) {
    const std::optional<VirtAddr> top = frames.return_address_in(frame);
    if (!top) return;
    const bool is_leaf = !past.is_code(*top);
    if (is_leaf && (!link || !innermost || *top < frame)) return;
    callers.push_back(is_leaf ? frames.value_of(*link) : *top);
    below = frame + 1_B;
    frame = is_leaf ? *top : frames.caller_of(frame).value_or(VirtAddr{});
  }
}

void walk_frames_like_linux(const PastState& past, Sequence at, std::vector<VirtAddr>& callers) {
  const Frames frames{past, at};
  const std::optional<Register> link = frames.conventions.link;
  VirtAddr frame = frames.value_of(frames.conventions.frame_pointer);
  for (bool innermost = true; callers.size() < kMostFrames; innermost = false) {
    const std::optional<VirtAddr> previous = frames.caller_of(frame);
    const std::optional<VirtAddr> caller =
        innermost && link ? frames.value_of(*link) : frames.return_address_in(frame);
    if (!previous || !caller || caller == VirtAddr{}) return;
    callers.push_back(*caller);
    frame = *previous;
  }
}

}  // namespace pmusim
