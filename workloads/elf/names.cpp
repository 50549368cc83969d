#include "workloads/elf/names.h"

#include <libiberty/demangle.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace pmusim {
namespace {

using namespace std::string_view_literals;

// The operators that hold a bracket, each before any that it begins with.
constexpr std::array kBracketOperators{"operator()"sv,  "operator<=>"sv, "operator<<="sv, "operator>>="sv,
                                       "operator->*"sv, "operator<<"sv,  "operator>>"sv,  "operator<="sv,
                                       "operator>="sv,  "operator->"sv,  "operator<"sv,   "operator>"sv};
constexpr std::array kQualifiers{" const"sv, " volatile"sv, " &&"sv, " &"sv};
constexpr std::array kCloneSuffixes{".isra"sv, ".constprop"sv, ".part"sv,
                                    ".cold"sv, ".lto_priv"sv,  ".localalias"sv};
constexpr std::string_view kAnonymous = "(anonymous namespace)::";

// perf uses this demangler too.
std::string demangle_with(const std::string& symbol, int options) {
  const std::unique_ptr<char, void (*)(void*)> name(cplus_demangle_v3(symbol.c_str(), options), std::free);
  return name ? name.get() : symbol;
}

// As in memcpy@@GLIBC_2.27.
std::string without_version(const std::string& symbol) {
  const std::size_t at = symbol.find('@');
  const bool has_version =
      at != 0 && at != std::string::npos && symbol.find('_', at) != std::string::npos &&
      symbol.find_first_not_of("@ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789.", at) == std::string::npos;
  return has_version ? symbol.substr(0, at) : symbol;
}

bool in_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

// Removes and returns the first word, operator or other character.
std::string_view take_token(std::string_view& text) {
  auto size = static_cast<std::size_t>(std::ranges::find_if_not(text, in_word) - text.begin());
  if (text.starts_with("operator")) {
    const auto* const named =
        std::ranges::find_if(kBracketOperators, [text](auto op) { return text.starts_with(op); });
    if (named != kBracketOperators.end()) size = named->size();
  }
  const std::string_view token = text.substr(0, std::max<std::size_t>(size, 1));
  text.remove_prefix(token.size());
  return token;
}

// Expressions are printed in parentheses, so within those `<` and `>` need not pair up.
void skip_parentheses(std::string_view& text) {
  for (int depth = 1; depth > 0 && !text.empty(); text.remove_prefix(1)) {
    if (text.front() == '(') ++depth;
    if (text.front() == ')') --depth;
  }
}

void skip_template_arguments(std::string_view& text) {
  for (int depth = 1; depth > 0 && !text.empty();) {
    const std::string_view token = take_token(text);
    if (token == "(") skip_parentheses(text);
    if (token == "<") ++depth;
    if (token == ">") --depth;
  }
}

std::string without_arguments(std::string_view text) {
  std::string name;
  while (!text.empty()) {
    if (text.starts_with(kAnonymous)) {
      text.remove_prefix(kAnonymous.size());
    } else if (text.starts_with("[abi:")) {
      text.remove_prefix(text.find(']') + 1);
    } else if (const std::string_view token = take_token(text); token == "<") {
      if (name.ends_with(' ')) name.pop_back();  // as in `operator<< <char>`
      skip_template_arguments(text);
    } else if (token == "(") {
      if (name.ends_with(' ')) name.pop_back();
      skip_parentheses(text);
      for (const std::string_view qualifier : kQualifiers)
        if (text.starts_with(qualifier)) text.remove_prefix(qualifier.size());
    } else {
      name += token;
    }
  }
  return name;
}

}  // namespace

std::string demangle(const std::string& symbol) { return demangle_with(symbol, DMGL_PARAMS | DMGL_ANSI); }

std::string perf_name(const std::string& symbol) { return demangle_with(symbol, DMGL_NO_OPTS); }

std::string short_name(const std::string& symbol) {
  constexpr std::string_view kStub = "@plt";
  if (symbol.ends_with(kStub))
    return short_name(symbol.substr(0, symbol.size() - kStub.size())).append(kStub);
  std::string original = without_version(symbol);
  for (const std::string_view suffix : kCloneSuffixes) {
    const std::size_t at = original.find(suffix);
    if (at == std::string::npos || at == 0) continue;
    const std::size_t end = at + suffix.size();
    if (end == original.size() || original[end] == '.') original.resize(at);
  }
  // Other suffixes, such as OpenMP's `._omp_fn.0`, mark code that is worth telling apart.
  const std::size_t dot = std::min(original.find('.'), original.size());
  const std::string stem = original.substr(0, dot);
  const std::string name = perf_name(stem);
  return name == stem ? original : without_arguments(name) + original.substr(dot);
}

std::string variable_name(const std::string& symbol) {
  return short_name(symbol.substr(0, symbol.find('.', 1)));
}

}  // namespace pmusim
