#include "analysis/score/bins.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "models/os/layout.h"

namespace pmusim {
namespace {

constexpr std::size_t kFoldedFrames = 2;

std::string base_name(const std::string& line) { return line.substr(line.rfind('/') + 1); }

const Frame& physical(const Frames& frames) {
  const auto found = std::ranges::find(frames, false, &Frame::inlined);
  return found == frames.end() ? frames.back() : *found;
}

}  // namespace

Bins::Bins(const Run& run, Level functions, const Profile& profile)
    : run_(run), functions_(run, Level::Function, profile) {
  if (functions == Level::Inlined) inlined_.emplace(run, functions, profile);
  find_blocks();
  learn_lines(profile);
}

// A block ends at a branch, and before an instruction that ran more or less often, which a branch must have
// reached.
void Bins::find_blocks() {
  const Truth::InstructionRow* before = nullptr;
  ModuleAddr first{};
  for (const Truth::InstructionRow& row : run_.instructions()) {
    const bool goes_on = before != nullptr && row.address - before->address <= 4_B &&
                         before->counts[Event::Instructions] == row.counts[Event::Instructions] &&
                         before->counts[Event::Branches] == 0;
    if (!goes_on) first = row.address;
    blocks_[row.address] = first;
    before = &row;
  }
}

// A profile may give more of a file's path than the run does, or less, and then means every file that fits.
void Bins::learn_lines(const Profile& profile) {
  std::set<std::string> given;
  for (const auto& [frames, weight] : profile.weights) {
    const Frame& leaf = frames.front();
    if (leaf.line == kNoLine)
      pools_lineless_code_ |= leaf.function.empty() && !leaf.address;
    else if (!leaf.line.empty())
      given.insert(leaf.line);
  }
  if (given.empty()) return;

  std::map<std::string, std::set<std::string>> lines;  // by the file's base name and the number
  for (const auto& [address, block] : blocks_) {
    const std::string name = run_.places().name_at(Level::Line, address);
    lines[base_name(name)].insert(name);
  }
  for (const std::string& line : given) {
    const auto namesakes = lines.find(base_name(line));
    if (namesakes == lines.end()) continue;
    const std::set<std::string>& names = namesakes->second;
    const auto whole = std::ranges::find_if(
        names, [&](const std::string& name) { return ('/' + line).ends_with('/' + name); });
    const Bin bin = given_lines_[line] = intern(whole == names.end() ? namesakes->first : *whole);
    if (whole == names.end())
      for (const std::string& name : names) merged_lines_[intern(name)] = bin;
  }
}

Bin Bins::intern(const std::string& name) {
  const auto [entry, is_new] = bins_.try_emplace(name, static_cast<Bin>(names_.size()));
  if (is_new) names_.push_back(&entry->first);
  return entry->second;
}

Bin Bins::unknown(const std::string& name) { return *unknown_.insert(intern(name)).first; }

std::string Bins::name_of(Grain grain, Bin bin) const {
  if (!needs_stacks(grain)) return *names_[raw(bin)];
  std::string name;
  for (const Bin function :
       grain == Grain::Stack ? stacks_.functions_of_stack(bin) : stacks_.functions_of_frame(bin))
    name += (name.empty() ? "" : ";") + *names_[raw(function)];
  return name;
}

Bin Bins::bin_of(Grain grain, ModuleAddr address) {
  const Places& places = run_.places();
  if (grain == Grain::Function) return bin_of((inlined_ ? *inlined_ : functions_).at(address));
  if (grain == Grain::Line) {
    // As in the truth, code without line data belongs to its function, if the profile can tell that.
    const std::optional<SourceLine> line = places.line_at(address);
    if (address != kKernelAddress && !line)
      return pools_lineless_code_ ? intern(std::string(kNoLine)) : bin_of(functions_.at(address));
    const Bin bin = intern(line ? places.name_of(*line) : std::string(kKernelName));
    const auto merged = merged_lines_.find(bin);
    return merged == merged_lines_.end() ? bin : merged->second;
  }
  if (const auto block = blocks_.find(address); grain == Grain::Block && block != blocks_.end())
    address = block->second;
  const auto [entry, is_new] = instruction_bins_.try_emplace(address);
  if (is_new) entry->second = intern(places.name_at(Level::Instruction, address));
  return entry->second;
}

Bin Bins::bin_of(const FunctionNames::Match& function) {
  const auto [entry, is_new] = function_bins_.try_emplace(&function);
  if (is_new) entry->second = intern(function.name);
  return entry->second;
}

Bin Bins::function_bin(const Frames& frames) {
  const Frame& frame = inlined_ ? frames.front() : physical(frames);
  const FunctionNames::Match* match = (inlined_ ? *inlined_ : functions_).find(frame);
  return match ? bin_of(*match) : unknown(frame.function.empty() ? "[unknown]" : frame.function);
}

Bin Bins::line_bin(const Frames& frames) {
  const Frame& frame = frames.front();
  if (!frame.line.empty() && frame.line != kNoLine) {
    const auto given = given_lines_.find(frame.line);
    return given == given_lines_.end() ? unknown(frame.line) : given->second;
  }
  if (frame.address) return bin_of(Grain::Line, *frame.address);
  if (pools_lineless_code_ && frame.function != kKernelName && frame.function != kNotShown)
    return intern(std::string(kNoLine));
  return functions_.find(physical(frames)) ? callee_of(physical(frames)).function : function_bin(frames);
}

StackBins::Callee Bins::callee_of(const Frame& frame) {
  const FunctionNames::Match* match = functions_.find(frame);
  if (!match) return {intern(frame.function)};
  return {bin_of(*match), match->has_source};
}

Bin Bins::stack_bin(const Frames& frames) {
  std::vector<StackBins::Callee> callees;
  for (const Frame& frame : frames)
    if (!frame.inlined || &frame == &frames.back()) callees.push_back(callee_of(frame));
  if (folded_functions().contains(callees.front().function))
    callees.resize(std::min(callees.size(), kFoldedFrames));
  return stacks_.bin_of(callees);
}

// The truth knows only the last call of a folded stack. A profile's stacks do not say whether they are among
// those, so all stacks that end in such a function count by their last call, on both sides.
const std::set<Bin>& Bins::folded_functions() {
  if (folded_functions_) return *folded_functions_;
  std::set<Bin>& functions = folded_functions_.emplace();
  const Truth& truth = run_.truth();
  for (std::size_t row = 0; truth.stacks_folded && row < truth.stacks.size(); ++row)
    if (truth.is_folded(truth.stacks[row]))
      functions.insert(callee_of({truth.stacks[row].function}).function);
  return functions;
}

Bin Bins::last_call_bin(const Truth::StackRow& row) {
  Frames frames{{row.function}};
  if (!run_.truth().is_folded(row)) {
    if (row.caller != StackId::None) frames.push_back({run_.truth().stacks[raw(row.caller)].function});
  } else if (row.return_address != ModuleAddr{}) {
    // A signal handler returns to the first instruction of its trampoline, and not to behind a call.
    frames.push_back({row.return_address - (row.return_address == kSignalReturnCode ? 0_B : 1_B)});
  }
  return stack_bin(frames);
}

// A row comes after its caller's, so each takes one step.
void Bins::place_true_stacks() {
  true_stacks_.reserve(run_.truth().stacks.size());
  for (const Truth::StackRow& row : run_.truth().stacks) {
    const TrueStack caller = row.caller == StackId::None ? TrueStack{} : true_stacks_.at(raw(row.caller));
    const StackBins::Callee callee = callee_of({row.function});
    true_stacks_.push_back(
        {callee, caller.depth < StackBins::kMostFrames ? stacks_.called_from(caller.bin, callee) : Bin::None,
         caller.depth + 1});
  }
}

Bin Bins::bin_of(StackId stack) {
  if (stack == StackId::None) return stacks_.called_from(Bin::None, {intern("[unknown]")});
  if (true_stacks_.empty()) place_true_stacks();
  if (folded_functions().contains(true_stacks_.at(raw(stack)).callee.function))
    return last_call_bin(run_.truth().stacks[raw(stack)]);
  Bin& bin = true_stacks_[raw(stack)].bin;
  if (bin != Bin::None) return bin;
  std::vector<StackBins::Callee> innermost;
  for (; innermost.size() < StackBins::kMostFrames; stack = run_.truth().stacks[raw(stack)].caller)
    innermost.push_back(true_stacks_[raw(stack)].callee);
  return bin = stacks_.bin_of(innermost);
}

void Bins::leave_out(const ToolCost& tool, Event event) {
  tool_ = &tool;
  programs_shares_ = tool.programs_shares(event);
  for (const auto& [function, share] : programs_shares_)
    if (share == 0) tools_functions_.insert(bin_of(Grain::Function, function));
  for (const ModuleAddr function : tool.entries()) tools_entries_.insert(callee_of({function}).function);
}

bool Bins::is_tools(const Frames& frames) {
  return tool_ != nullptr && (tools_functions_.contains(function_bin(frames)) ||
                              std::ranges::any_of(frames, [&](const Frame& frame) {
                                return tools_entries_.contains(callee_of(frame).function);
                              }));
}

double Bins::share_kept(const Profile& profile) {
  double kept = 0;
  for (const auto& [frames, weight] : profile.weights)
    if (!is_tools(frames)) kept += weight;
  return profile.weights.empty() ? 1 : kept / profile.total();
}

double Bins::programs_share(ModuleAddr address) const {
  const auto share = programs_shares_.find(run_.places().place_of(Level::Function, address).address);
  return share == programs_shares_.end() ? 1 : share->second;
}

// Frames are found from whole stacks.
Histogram Bins::at_grain(Grain grain, const Histogram& histogram) {
  return grain == Grain::Frame ? stacks_.by_frame(histogram) : histogram;
}

Histogram Bins::of_truth(Grain grain, Event event) {
  Histogram histogram;
  const Truth& truth = run_.truth();
  if (needs_stacks(grain)) {
    for (std::size_t index = 0; index < truth.stacks.size(); ++index)
      if (const std::uint64_t count =
              tool_ ? tool_->programs_count(index, event) : truth.stacks[index].counts[event])
        histogram.add(bin_of(static_cast<StackId>(index)), static_cast<double>(count));
    return at_grain(grain, histogram);
  }
  for (const auto& [address, counts, phase] :
       grain == Grain::Phase ? truth.instructions : run_.instructions())
    if (const double count = static_cast<double>(counts[event]) * programs_share(address); count != 0)
      histogram.add(grain == Grain::Phase ? intern(run_.phase_name(phase)) : bin_of(grain, address), count);
  return histogram;
}

bool Bins::can_grade(Grain grain, const Profile& profile) {
  const auto stacks = std::views::keys(profile.weights);
  if (needs_stacks(grain) && run_.has_unmarked_folds()) return false;
  // A name that the program lacks makes no stack of a flat profile: it may be the thread's.
  if (needs_stacks(grain))
    return std::ranges::any_of(stacks, [&](const Frames& frames) {
      return std::any_of(&physical(frames) + 1, frames.data() + frames.size(),
                         [&](const Frame& caller) { return functions_.find(caller) != nullptr; });
    });
  const auto tells = [grain](const Frames& frames) {
    const Frame& leaf = frames.front();
    if (grain == Grain::Function)
      return leaf.address || (!leaf.function.empty() && leaf.function != kNotShown);
    return grain != Grain::Phase && (leaf.address || (grain == Grain::Line && !leaf.line.empty()));
  };
  // One address among names is a symbol that the tool lacked, and one function among lines is code without
  // line data.
  const auto has_address = [](const Frames& frames) { return frames.front().address.has_value(); };
  const auto has_line = [](const Frames& frames) { return !frames.front().line.empty(); };
  const bool by_lines = std::ranges::any_of(stacks, has_line);
  if (std::ranges::none_of(stacks, tells) || (profile.has_coarse_addresses && grain < Grain::Line))
    return false;
  if (grain < Grain::Function && !std::ranges::all_of(stacks, has_address) &&
      (grain != Grain::Line || !by_lines))
    return false;
  return grain != Grain::Function || std::ranges::none_of(stacks, [&](const Frames& frames) {
           return has_line(frames) && !tells(frames);
         });
}

std::optional<Histogram> Bins::of(Grain grain, const Profile& profile) {
  if (!can_grade(grain, profile)) return std::nullopt;
  Histogram histogram;
  for (const auto& [frames, weight] : profile.weights) {
    if (is_tools(frames)) continue;
    if (needs_stacks(grain))
      histogram.add(stack_bin(frames), weight);
    else if (grain == Grain::Function)
      histogram.add(function_bin(frames), weight);
    else
      histogram.add(grain == Grain::Line ? line_bin(frames)
                                         : bin_of(grain, frames.front().address.value_or(ModuleAddr{})),
                    weight);
  }
  return at_grain(grain, histogram);
}

Histogram Bins::of(Grain grain, const std::map<ModuleAddr, std::uint64_t>& weights) {
  Histogram histogram;
  for (const auto& [address, weight] : weights)
    histogram.add(bin_of(grain, address), static_cast<double>(weight));
  return histogram;
}

Histogram Bins::of(Grain grain, const std::map<StackId, std::uint64_t>& weights) {
  Histogram histogram;
  for (const auto& [stack, weight] : weights) histogram.add(bin_of(stack), static_cast<double>(weight));
  return at_grain(grain, histogram);
}

Histogram Bins::of(const std::map<PhaseId, std::uint64_t>& weights) {
  Histogram histogram;
  for (const auto& [phase, weight] : weights)
    histogram.add(intern(run_.phase_name(phase)), static_cast<double>(weight));
  return histogram;
}

}  // namespace pmusim
