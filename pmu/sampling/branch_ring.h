#pragma once

#include <algorithm>
#include <deque>
#include <utility>

#include "models/probe/probe.h"
#include "pmu/exact/exact_profile.h"
#include "pmu/sampling/sample.h"

namespace pmusim {

// A core's record of its last taken branches, and of the calls that have not returned.
class BranchRing {
 public:
  BranchRing(const ExactProfile& profile, unsigned depth) : profile_(profile), depth_(depth) {}

  // Takes in the batch's instructions before `end`, as far as it has not yet.
  void advance(const Batch& batch, Sequence end) {
    if (std::exchange(thread_, batch.thread) != batch.thread) calls_.clear();
    for (next_ = std::max(next_, batch.begin); next_ < end; ++next_) {
      const Passage& passage = batch.passage(next_);
      if (passage.flow == Flow::Straight || passage.marks.squashed) continue;
      const VirtAddr to = profile_.instruction(batch.passage(next_ + 1).instruction).pc;
      const VirtAddr after = profile_.instruction(passage.instruction).fall_through();
      if (passage.flow == Flow::Conditional && to == after) continue;
      push(branches_, {profile_.instruction(passage.instruction).pc, to, passage.marks.mispredicted});
      if (passage.flow == Flow::Call || passage.flow == Flow::IndirectCall) push(calls_, after);
      if (passage.flow == Flow::Return && !calls_.empty()) calls_.pop_front();
    }
  }

  // Both newest first.
  [[nodiscard]] const std::deque<TakenBranch>& branches() const { return branches_; }
  [[nodiscard]] const std::deque<VirtAddr>& return_addresses() const { return calls_; }

 private:
  template <class Entry>
  void push(std::deque<Entry>& ring, const Entry& entry) const {
    ring.push_front(entry);
    if (ring.size() > depth_) ring.pop_back();
  }

  const ExactProfile& profile_;
  unsigned depth_;
  Sequence next_ = 0;
  ThreadId thread_{};
  std::deque<TakenBranch> branches_;
  std::deque<VirtAddr> calls_;
};

}  // namespace pmusim
