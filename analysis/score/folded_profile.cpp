#include "analysis/score/folded_profile.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <ranges>
#include <string_view>

#include "support/quantity.h"

namespace pmusim {
namespace {

struct CountedStack {
  std::string_view stack;
  double count = 0;
};

// A comma may part thousands or decimals, so it is no part of a count.
std::optional<CountedStack> counted_stack_in(std::string_view text) {
  const std::size_t gap = text.find_last_of(" \t");
  if (gap == std::string_view::npos || text.find(',', gap) != std::string_view::npos) return std::nullopt;
  const std::optional<double> count = amount_in(text.substr(gap + 1));
  return count ? std::optional(CountedStack{text.substr(0, gap), *count}) : std::nullopt;
}

// Counts may be samples or periods. Periods have a common factor, and samples hardly ever, unless they are
// round numbers that someone typed.
std::uint64_t unit_of_counts(std::uint64_t factor, std::size_t stacks, std::uint64_t runs_period) {
  if (runs_period > 100 && runs_period % 10 != 0 && factor % runs_period == 0) return runs_period;
  return factor >= 1000 && stacks > 2 ? factor : 1;
}

}  // namespace

// Some lines of `perf script` end in a number too, but perf pads its fields, or goes on with a call chain.
bool begins_folded_stacks(TextLines lines, const Recording& recording) {
  const std::optional<CountedStack> first = counted_stack_in(lines.front().text);
  if (!first || trimmed(first->stack).empty()) return false;
  if (first->stack.find(';') != std::string_view::npos) return true;
  if (lines.size() > 1 && lines[1].text.starts_with('\t') && !lines.front().text.starts_with('\t'))
    return false;
  if (first->stack == trimmed(first->stack) && first->stack.find("  ") == std::string_view::npos &&
      first->stack.find(": ") == std::string_view::npos)
    return true;
  const Frame frame = frame_in(first->stack);
  return frame.function.empty() || recording.names().contains(frame.function);
}

Profile parse_folded(TextLines lines, const ProfileRequest& request) {
  Profile profile{.may_be_scaled = true};
  double sum = 0;
  std::uint64_t factor = 0;
  bool whole = true;
  for (const TextLine& line : lines) {
    if (line.is_comment()) continue;
    const std::optional<CountedStack> counted = counted_stack_in(line.text);
    if (!counted) line.refuse("a stack and its count, as in main;sort 12");
    const auto [stack, count] = *counted;
    if (counted_stack_in(trimmed(stack.substr(stack.rfind(';') + 1))))
      line.fail("this stack has two counts, as in a differential flame graph; grade each profile by itself");
    Frames frames;
    for (const auto letters : std::views::split(stack, ';'))
      frames.push_back(frame_in({letters.begin(), letters.end()}, request.recording));
    if (trimmed(stack).empty()) line.refuse("a stack before the count");
    std::ranges::reverse(frames);
    profile.weights[frames] += count;
    sum += count;
    whole = whole && count == std::floor(count) && sum < 1e18;
    if (whole) factor = std::gcd(factor, static_cast<std::uint64_t>(count));
  }
  if (whole)
    profile.samples = static_cast<std::uint64_t>(sum) /
                      unit_of_counts(factor, profile.weights.size(), request.recording.period());
  return profile;
}

}  // namespace pmusim
