#include "analysis/run/distinct_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "workloads/elf/names.h"

namespace pmusim {
namespace {

// One of several functions with the same short name.
struct Namesake {
  std::size_t index;
  std::string name;
  std::string signature;
  const FunctionIdentity* function;
};
using Namesakes = std::vector<Namesake>;

bool is_word_letter(char letter) {
  return letter == '_' || std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

// Each way to name a function gives nothing where it does not apply.
std::string by_short_name(const Namesake& one, const Namesakes& /*all*/) { return one.name; }

std::string by_signature(const Namesake& one, const Namesakes& /*all*/) {
  constexpr std::size_t kLongestReadable = 48;
  return one.signature.size() <= kLongestReadable ? one.signature : "";
}

// Templates' signatures run to hundreds of letters, so show the word at which this one leaves the others.
std::string by_difference(const Namesake& one, const Namesakes& all) {
  const std::string& signature = one.signature;
  auto fork = signature.begin();
  for (const Namesake& other : all)
    if (&other != &one) fork = std::max(fork, std::ranges::mismatch(signature, other.signature).in1);
  // Back to the start of that word, or of the one before if the signatures part at punctuation.
  const auto last = std::find_if(std::reverse_iterator(std::min(fork + 1, signature.end())), signature.rend(),
                                 is_word_letter);
  const auto begin = std::find_if_not(last, signature.rend(), is_word_letter).base();
  const auto end = std::find_if_not(begin, signature.end(), is_word_letter);
  return fork == signature.end() ? "" : fmt::format("{} [{}]", one.name, std::string_view(begin, end));
}

std::string by_file(const Namesake& one, const Namesakes& all) {
  if (one.function->file.empty()) return one.name;
  std::vector<std::string> files;
  for (const Namesake& other : all) files.push_back(other.function->file);
  return fmt::format("{} [{}]", one.name, distinct_file_name(one.function->file, files));
}

std::string by_module(const Namesake& one, const Namesakes& /*all*/) {
  return fmt::format("{} [{}]", one.name, one.function->module);
}

std::string by_address(const Namesake& one, const Namesakes& /*all*/) {
  const auto [symbol, file, start, module] = *one.function;
  return fmt::format("{} [{}{:#x}]", one.name, module_of(start) == ModuleId::Program ? "" : module + '+',
                     raw(linked_address(start)));
}

void name_apart(const Namesakes& all, std::vector<std::string>& names) {
  for (const auto way : {by_short_name, by_signature, by_difference, by_file, by_module, by_address}) {
    std::set<std::string> seen{""};
    const auto is_new = [&](const Namesake& one) {
      return seen.insert(names[one.index] = way(one, all)).second;
    };
    if (std::ranges::all_of(all, is_new)) return;
  }
}

}  // namespace

std::vector<std::string> distinct_function_names(const std::vector<FunctionIdentity>& functions) {
  std::map<std::string, Namesakes> groups;
  for (std::size_t index = 0; index < functions.size(); ++index) {
    const FunctionIdentity& function = functions[index];
    const std::string name = short_name(function.symbol);
    groups[name].push_back({index, name, demangle(function.symbol), &function});
  }
  std::vector<std::string> names(functions.size());
  for (const auto& [name, namesakes] : groups) name_apart(namesakes, names);
  return names;
}

std::string distinct_file_name(const std::string& file, const std::vector<std::string>& files) {
  for (std::size_t slash = file.rfind('/'); slash != std::string::npos && slash != 0;
       slash = file.rfind('/', slash - 1)) {
    const std::string tail = file.substr(slash);
    const auto looks_alike = [&](const std::string& other) {
      return other != file && ('/' + other).ends_with(tail);
    };
    if (std::ranges::none_of(files, looks_alike)) return tail.substr(1);
  }
  return file;
}

}  // namespace pmusim
