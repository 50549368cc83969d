#include "analysis/score/text_lines.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

#include "pmu/exact/truth.h"
#include "support/quantity.h"

namespace pmusim {
namespace {

bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

}  // namespace

std::string_view take_word(std::string_view& text) {
  text = trimmed(text);
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trimmed(text.substr(word.size()));
  return word;
}

std::vector<std::string_view> split_at(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (const auto letters : std::views::split(text, separator))
    if (const std::string_view part = trimmed({letters.begin(), letters.end()}); !part.empty())
      parts.push_back(part);
  return parts;
}

std::optional<std::uint64_t> address_in(std::string_view word) {
  if (word.starts_with("0x")) word.remove_prefix(2);
  std::uint64_t address = 0;
  const auto [end, problem] = std::from_chars(word.begin(), word.end(), address, 16);
  return problem == std::errc() && end == word.end() ? std::optional(address) : std::nullopt;
}

std::optional<double> amount_in(std::string_view word) {
  std::string text(word);
  std::ranges::replace(text, ',', '.');
  double amount = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), amount);
  return problem == std::errc() && end == text.data() + text.size() && amount >= 0 && std::isfinite(amount)
             ? std::optional(amount)
             : std::nullopt;
}

Frame frame_in(std::string_view text, const Recording& recording, ToolAddress::Kind kind) {
  text = trimmed(text);
  Frame frame{.inlined = take_suffix(text, "_[i]") || take_suffix(text, " (inlined)")};
  if (take_suffix(text, "_[k]") || text.starts_with(kKernelName)) text = kKernelName;
  const std::size_t plus = std::min(text.rfind("+0x"), text.size());
  const std::optional<std::uint64_t> offset = address_in(text.substr(std::min(plus + 1, text.size())));
  if (offset) text = text.substr(0, plus);
  const std::size_t colon = text.rfind(':');
  if (const std::optional<std::uint64_t> address = address_in(text); address && text.starts_with("0x"))
    frame.address = recording.locate({*address, kind});
  else if (offset && recording.names_module(std::string(text)))
    frame.address = recording.locate({*offset, ToolAddress::Kind::InModule, std::string(text)});
  else if (recording.names_jit_function(text))  // which may end in its source's line
    frame.function = text;
  else if (text.ends_with(":0") || text.ends_with(":?"))  // as addr2line says that it has none
    frame.line = kNoLine;
  else if (colon != std::string_view::npos && amount_in(text.substr(colon + 1)))
    frame.line = text;
  else
    frame.function = text.empty() ? "[unknown]" : text;
  return frame;
}

}  // namespace pmusim
