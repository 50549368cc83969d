#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/run/tool_cost.h"
#include "analysis/score/function_names.h"
#include "analysis/score/stack_bins.h"

namespace pmusim {

// How finely two profiles are compared. Frame is Stack with partial credit.
enum class Grain : std::uint8_t { Instruction, Block, Line, Function, Stack, Frame, Phase, Count };

inline constexpr EnumArray<Grain, std::string_view> kGrainNames{
    {"instruction", "block", "line", "function", "stack", "frame", "phase"}};

constexpr bool needs_stacks(Grain grain) { return grain == Grain::Stack || grain == Grain::Frame; }

// Sorts the truth and one tool's profile into the same bins. Places that the profile cannot tell apart share
// a bin on both sides.
class Bins {
 public:
  // `functions` is Level::Function or Level::Inlined.
  Bins(const Run& run, Level functions, const Profile& profile);

  // From now on, neither side has the tool's own code.
  void leave_out(const ToolCost& tool, Event event);
  // The share of the profile's weight that `leave_out` leaves.
  double share_kept(const Profile& profile);

  Histogram of_truth(Grain grain, Event event);
  // None if the profile is coarser than this grain.
  std::optional<Histogram> of(Grain grain, const Profile& profile);
  Histogram of(Grain grain, const std::map<ModuleAddr, std::uint64_t>& weights);
  Histogram of(Grain grain, const std::map<StackId, std::uint64_t>& weights);
  Histogram of(const std::map<PhaseId, std::uint64_t>& weights);

  [[nodiscard]] std::string name_of(Grain grain, Bin bin) const;
  [[nodiscard]] bool is_unknown(Grain grain, Bin bin) const {
    return !needs_stacks(grain) && unknown_.contains(bin);
  }

 private:
  // Of one row of the truth's stacks.
  struct TrueStack {
    StackBins::Callee callee;
    Bin bin = Bin::None;  // until it is asked for, if the stack is too deep
    std::uint32_t depth = 0;
  };

  bool can_grade(Grain grain, const Profile& profile);
  bool is_tools(const Frames& frames);
  Histogram at_grain(Grain grain, const Histogram& histogram);

  Bin intern(const std::string& name);
  Bin unknown(const std::string& name);
  Bin bin_of(Grain grain, ModuleAddr address);
  Bin bin_of(StackId stack);
  Bin bin_of(const FunctionNames::Match& function);
  Bin function_bin(const Frames& frames);
  Bin line_bin(const Frames& frames);
  Bin stack_bin(const Frames& frames);
  Bin last_call_bin(const Truth::StackRow& row);
  const std::set<Bin>& folded_functions();
  StackBins::Callee callee_of(const Frame& frame);
  void find_blocks();
  void learn_lines(const Profile& profile);
  void place_true_stacks();
  [[nodiscard]] double programs_share(ModuleAddr address) const;

  const Run& run_;
  FunctionNames functions_;
  std::optional<FunctionNames> inlined_;
  std::unordered_map<ModuleAddr, ModuleAddr>
      blocks_;  // from each instruction to the first of its basic block
  std::unordered_map<std::string, Bin> bins_;
  std::unordered_map<ModuleAddr, Bin> instruction_bins_;
  std::vector<const std::string*> names_;
  std::set<Bin> unknown_;

  std::map<std::string, Bin> given_lines_;  // by the profile's spelling
  std::map<Bin, Bin> merged_lines_;
  bool pools_lineless_code_ = false;

  StackBins stacks_;
  std::vector<TrueStack> true_stacks_;
  std::optional<std::set<Bin>> folded_functions_;
  std::unordered_map<const FunctionNames::Match*, Bin> function_bins_;

  const ToolCost* tool_ = nullptr;
  std::map<ModuleAddr, double> programs_shares_;
  std::set<Bin> tools_functions_;  // that only the tool ran
  std::set<Bin> tools_entries_;
};

}  // namespace pmusim
