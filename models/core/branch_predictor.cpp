#include "models/core/branch_predictor.h"

#include <utility>

#include "models/base/random.h"

namespace pmusim {

BranchPredictor::BranchPredictor(const PredictorConfig& config)
    : directions_(config),
      btb_(config.btb_entries, config.btb_ways),
      indirect_(config.indirect_entries),
      returns_(config.return_stack),
      wrong_path_returns_(config.return_stack) {}

[[gnu::noinline]] bool BranchPredictor::enter_in_btb(const Instruction& branch, VirtAddr target) {
  const std::uint64_t index = raw(branch.pc) / 2 ^ raw(branch.pc) >> 11;
  if (btb_.adopt(branch, index, target)) return true;
  btb_.insert(branch, index, target);
  return false;
}

[[gnu::noinline, gnu::flatten]] BranchPredictor::Verdict BranchPredictor::resolve_indirect(
    const Instruction& jump, VirtAddr target) {
  if (jump.flow == Flow::IndirectCall) returns_.push(jump.fall_through());
  const std::optional<VirtAddr> predicted =
      jump.flow == Flow::Return ? returns_.pop() : predict_indirect(jump, target);
  directions_.record_taken(jump.pc, target);
  return predicted == target ? Verdict::Right : turn_wrong(predicted);
}

// The BTB has a jump's last target. Where that was wrong, a second table has the target for the path.
std::optional<VirtAddr> BranchPredictor::predict_indirect(const Instruction& jump, VirtAddr target) {
  std::optional<VirtAddr> last;
  if (VirtAddr* known = btb_.use(jump))
    last = std::exchange(*known, target);
  else
    enter_in_btb(jump, target);
  const std::uint64_t tag = scramble(directions_.recent_path() ^ raw(jump.pc));
  IndirectEntry& entry = indirect_[tag & (indirect_.size() - 1)];
  if (entry.tag == tag) return std::exchange(entry.target, target);
  if (last && last != target) entry = {tag, target};
  return last;
}

BranchPredictor::Verdict BranchPredictor::turn_wrong(std::optional<VirtAddr> predicted) {
  wrong_turn_ = predicted;
  has_copied_returns_ = false;
  return Verdict::Wrong;
}

[[gnu::noinline]] std::optional<VirtAddr> BranchPredictor::guess_target(const Instruction& jump) {
  if (!std::exchange(has_copied_returns_, true)) wrong_path_returns_ = returns_;
  if (jump.flow == Flow::Return) return wrong_path_returns_.pop();
  if (jump.flow == Flow::Call || jump.flow == Flow::IndirectCall)
    wrong_path_returns_.push(jump.fall_through());
  if (jump.flow == Flow::Call) return jump.direct_target();
  const VirtAddr* last = btb_.find(jump);
  return last ? std::optional(*last) : std::nullopt;
}

}  // namespace pmusim
