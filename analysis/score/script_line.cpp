#include "analysis/score/script_line.h"

#include <algorithm>
#include <cctype>
#include <span>
#include <vector>

#include "analysis/score/event_names.h"
#include "analysis/score/text_lines.h"
#include "support/quantity.h"

namespace pmusim {
namespace {

constexpr std::size_t kAddressWidth = 16;
constexpr std::size_t kPeriodWidth = 10;

struct Word {
  std::string_view text;
  std::size_t width = 0;  // with the spaces before it

  [[nodiscard]] bool is_decimal() const {
    return text.find_first_not_of("0123456789") == std::string_view::npos;
  }
  [[nodiscard]] bool is_hex() const {
    return text.size() <= kAddressWidth &&
           text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  }
  [[nodiscard]] bool is_label() const { return text.ends_with(':'); }
  [[nodiscard]] std::string_view label() const { return text.substr(0, text.size() - 1); }
  [[nodiscard]] bool is_time() const {
    return is_label() && text.find('.') != std::string_view::npos && amount_in(label());
  }
};

std::vector<Word> words_in(std::string_view text) {
  std::vector<Word> words;
  for (std::size_t end = 0, start = 0;
       (start = text.find_first_not_of(" \t", end)) != std::string_view::npos;) {
    const std::size_t before = end;
    end = std::min(text.find_first_of(" \t", start), text.size());
    words.push_back({text.substr(start, end - start), end - before});
  }
  return words;
}

// A branch record ends in its flags, as in 0x10ae0/0x2572e/P/-/-/0/.
bool has_branches(std::string_view text) { return text.find("/-/") != std::string_view::npos; }

// Where the fields that follow a frame begin, but for branches.
std::size_t start_of_tail(std::string_view text) {
  return std::min(
      {text.find(" ilen: "), text.find(" insn: "), text.find(" ABI:"), text.find("\t IPC: "), text.size()});
}

// Where its file begins, in parentheses. A name may end in those too, but has no space before them.
std::size_t start_of_dso(std::string_view text) {
  int depth = 0;
  for (std::size_t at = text.size(); text.ends_with(')') && at-- > 0;) {
    depth += static_cast<int>(text[at] == ')') - static_cast<int>(text[at] == '(');
    if (depth == 0) return at == 0 || text[at - 1] == ' ' ? at : text.size();
  }
  return text.size();
}

// `text` is what follows the address.
ScriptFrame frame_at(std::string_view address, std::string_view text) {
  ScriptFrame frame{{address_in(address).value_or(0)}};
  // Names with spaces leave no telling where the symbol ends and the branches begin.
  if (has_branches(text)) return frame;
  text = trimmed(text.substr(0, start_of_tail(text)));
  frame.inlined = text.ends_with("(inlined)");
  const std::size_t dso = start_of_dso(text);
  if (dso != text.size()) frame.address.module = text.substr(dso + 1, text.size() - dso - 2);
  text = trimmed(text.substr(0, dso));
  text = text.substr(0, text.find("+0x"));
  if (text != "[unknown]") frame.address.function = text;
  return frame;
}

// The instruction's address is the last field of its width that has a space of its own before it. A label
// ends in one more, and a data source goes on with its meaning.
std::size_t place_of_ip(std::span<const Word> words) {
  for (std::size_t index = words.size(); index-- > 0;) {
    const std::size_t spaces = index > 0 && words[index - 1].is_label() ? 2 : 1;
    if (words[index].is_hex() && words[index].width >= kAddressWidth + spaces &&
        (index + 1 == words.size() || !words[index + 1].text.starts_with('|')))
      return index;
  }
  return words.size();
}

}  // namespace

SampleLine sample_line_in(std::string_view text) {
  const std::vector<Word> words = words_in(text);
  auto ip = words.begin() + static_cast<std::ptrdiff_t>(place_of_ip(words));
  const auto time = std::find_if(words.begin(), ip, [](const Word& word) { return word.is_time(); });
  SampleLine line{.has_time = time != ip};

  // Only before the time can a thread's name look like a label or a number.
  const auto fields = line.has_time ? std::next(time) : words.begin();
  const auto last = line.has_time ? fields + std::min<std::ptrdiff_t>(2, ip - fields) : ip;
  const auto event = std::find_if(fields, last, [&](const Word& word) {
    return word.is_label() && word.text != "ilen:" && (line.has_time || event_in(word.label()));
  });
  if (event != last) line.event = event->label();
  const auto period = std::find_if(fields, event, [&](const Word& word) {
    const bool is_framed = line.has_time && event != last;
    return word.is_decimal() && (is_framed || (word.width >= kPeriodWidth && word.width < kAddressWidth));
  });
  if (period != event) line.period = amount_in(period->text);

  // Other tools print perf's usual fields without its widths.
  if (ip == words.end() && event != last && std::next(event) != words.end() && std::next(event)->is_hex() &&
      std::next(event)->width == std::next(event)->text.size() + 1)
    ip = std::next(event);
  // brstacksym leaves no space before it, and an earlier field is no address for lack of the one that it hid.
  const std::string_view rest = ip == words.end() ? text : std::string_view(ip->text.end(), text.end());
  line.hides_address =
      has_branches(text) && (ip == words.end() || rest.find("   ") != std::string_view::npos);
  if (ip != words.end() && !line.hides_address) line.frame = frame_at(ip->text, rest);
  return line;
}

std::optional<ScriptFrame> chain_frame_in(std::string_view text) {
  text = trimmed(text);
  const Word address{text.substr(0, text.find(' '))};
  return address.is_hex() ? std::optional(frame_at(address.text, text.substr(address.text.size())))
                          : std::nullopt;
}

bool is_indented_as_frame(std::string_view text) {
  constexpr std::size_t kWidestTab = 8;
  const std::size_t width = std::min(text.find(' ', text.find_first_not_of(' ')), text.size());
  return text.starts_with('\t') ||
         (text.starts_with(' ') && width > kAddressWidth + 1 && width <= kAddressWidth + kWidestTab);
}

// A source line is FILE:LINE, or without line data DSO[ADDRESS] or SYMBOL+OFFSET.
bool is_supplement(std::string_view text, bool follows_chain) {
  if (text.starts_with('|') || text.find("\tmetric: ") != std::string_view::npos) return true;
  if (text.find_first_not_of(' ') == 2 && text.find_first_of(":[+") != std::string_view::npos) return true;
  return follows_chain && (has_branches(text) || start_of_tail(text) != text.size());
}

}  // namespace pmusim
