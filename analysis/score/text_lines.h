// What the readers of profiles in text share.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/score/profile.h"
#include "support/error.h"

namespace pmusim {

struct TextLine {
  std::string_view text;  // never blank, and with no space at its end
  std::size_t number = 0;
  std::string_view file;

  [[nodiscard]] bool is_comment() const { return text.starts_with('#'); }
  [[noreturn]] void fail(std::string_view cause) const { throw Error("{}:{}: {}", file, number, cause); }
  [[noreturn]] void refuse(std::string_view expected) const {
    fail(fmt::format("expected {}, but found '{}'", expected, text.substr(0, 80)));
  }
};

using TextLines = std::span<const TextLine>;

// Removes the first word, and the spaces around it.
std::string_view take_word(std::string_view& text);
// The parts that are not blank, without their spaces.
std::vector<std::string_view> split_at(std::string_view text, std::string_view separator);

std::optional<std::uint64_t> address_in(std::string_view word);
// A number that is not negative, with a decimal point or comma.
std::optional<double> amount_in(std::string_view word);
// A symbol, an address, MODULE+0xOFFSET or FILE:LINE, with any of the marks that perf and flame graphs add.
// `kind` is that of a bare address.
Frame frame_in(std::string_view text, const Recording& recording = {},
               ToolAddress::Kind kind = ToolAddress::Kind::InProcess);

}  // namespace pmusim
