#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "models/core/direction_predictor.h"
#include "models/core/instruction_table.h"
#include "models/core/return_stack.h"

namespace pmusim {

// Predicts each branch and learns its outcome in one step, at fetch, where the functional model gives it.
class BranchPredictor {
 public:
  enum class Verdict : std::uint8_t {
    Right,
    FoundAtDecode,  // a direct target that the BTB lacked
    Wrong,
  };

  explicit BranchPredictor(const PredictorConfig& config);

  // `indirect_target` says where the branch went, and is called only for an indirect one.
  [[gnu::always_inline]] Verdict resolve(const Instruction& branch, bool taken, auto indirect_target) {
    Verdict verdict = Verdict::Right;
    if (branch.flow == Flow::Conditional) [[likely]] {
      if (directions_.predict_and_train(branch.pc, taken) != taken) [[unlikely]]
        verdict = turn_wrong({});
      if (!taken) return verdict;
    } else if (is_indirect(branch.flow)) {
      return resolve_indirect(branch, indirect_target());
    } else if (branch.flow == Flow::Call) {
      returns_.push(branch.fall_through());
    }
    if (!btb_.use(branch) && !enter_in_btb(branch, branch.direct_target())) [[unlikely]]
      verdict = std::max(verdict, Verdict::FoundAtDecode);
    directions_.record_taken(branch.pc, branch.direct_target());
    return verdict;
  }

  // Where fetch went instead, after a Wrong verdict on an indirect jump. There may have been nowhere to go.
  [[nodiscard]] std::optional<VirtAddr> wrong_turn() const { return wrong_turn_; }
  // On the wrong path, nothing is learnt.
  [[nodiscard]] bool guesses_taken(const Instruction& branch) const { return directions_.guess(branch.pc); }
  // For a call, a return or an indirect jump.
  std::optional<VirtAddr> guess_target(const Instruction& jump);

 private:
  struct IndirectEntry {
    std::uint64_t tag = 0;
    VirtAddr target{};
  };

  Verdict resolve_indirect(const Instruction& jump, VirtAddr target);
  // Returns whether it was there after all.
  bool enter_in_btb(const Instruction& branch, VirtAddr target);
  std::optional<VirtAddr> predict_indirect(const Instruction& jump, VirtAddr target);
  Verdict turn_wrong(std::optional<VirtAddr> predicted);

  DirectionPredictor directions_;
  InstructionTable<VirtAddr> btb_;
  std::vector<IndirectEntry> indirect_;
  ReturnStack returns_;
  ReturnStack wrong_path_returns_;  // a copy, made when the wrong path first needs it
  bool has_copied_returns_ = false;
  std::optional<VirtAddr> wrong_turn_;
};

}  // namespace pmusim
