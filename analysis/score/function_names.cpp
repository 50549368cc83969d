#include "analysis/score/function_names.h"

#include <algorithm>
#include <set>
#include <string>
#include <string_view>

#include "support/quantity.h"
#include "workloads/elf/names.h"

namespace pmusim {
namespace {

// FlameGraph's stackcollapse-perf.pl takes the first parenthesis for the start of the parameters.
std::string as_collapsed(const std::string& name) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)";
  std::size_t end = name.find('(');
  while (end != std::string::npos && name.compare(end, kAnonymous.size(), kAnonymous) == 0)
    end = name.find('(', end + 1);
  return std::string(trimmed(std::string_view(name).substr(0, end)));
}

}  // namespace

FunctionNames::FunctionNames(const Run& run, Level level, const Profile& profile)
    : places_(run.places()), level_(level) {
  std::vector<Spellings> spellings;
  for (const auto& [frames, weight] : profile.weights) {
    for (const Frame& frame : frames) {
      if (frame.function.empty()) continue;
      if (spellings.empty()) spellings = spellings_in(run);
      const auto [word, is_new] = words_.try_emplace(frame.function);
      if (is_new) word->second = meaning_of(frame.function, spellings);
      word->second.is_needed |= !settles(frame, word->second) && (!frame.inlined || level == Level::Inlined);
    }
  }
  for (const auto& [word, meaning] : words_)
    if (meaning.is_needed && level == Level::Function) merge(meaning);
}

// The most exact first.
std::vector<FunctionNames::Spellings> FunctionNames::spellings_in(const Run& run) const {
  // Go's linker adds this to functions written in assembly, and its profiler does not.
  constexpr std::string_view kGoAbi = ".abi0";
  std::vector<Spellings> spellings(4);
  for (const Function& function : places_.symbols().functions()) {
    const std::string& symbol = function.symbol;
    for (const std::string& whole : {symbol, demangle(symbol)}) spellings[0].emplace(whole, function.start);
    if (symbol.ends_with(kGoAbi))
      spellings[0].emplace(symbol.substr(0, symbol.size() - kGoAbi.size()), function.start);
    const std::string perfs = perf_name(symbol);
    spellings[1].emplace(perfs, function.start);
    spellings[2].emplace(short_name(symbol), function.start);
    for (const std::string& shown : {perfs, demangle(symbol)})
      spellings[3].emplace(as_collapsed(shown), function.start);
  }
  spellings[0].emplace(kKernelName, kKernelAddress);
  // Tools call code without a symbol by its file, which for the program has another name in the run folder.
  for (const char* name : {"[program]", "[unknown]"}) spellings[3].emplace(name, ModuleAddr{});
  std::set<std::string> known;
  for (const Truth::InstructionRow& row : run.instructions())
    if (const std::string name = places_.name_at(level_, row.address); known.insert(name).second)
      spellings[1].emplace(name, row.address);
  return spellings;
}

FunctionNames::Meaning FunctionNames::meaning_of(const std::string& word,
                                                 const std::vector<Spellings>& spellings) const {
  for (const std::string& spelling : {word, short_name(word)}) {
    for (const Spellings& each : spellings) {
      Meaning meaning{spelling};
      for (auto [entry, last] = each.equal_range(spelling); entry != last; ++entry) {
        meaning.addresses.push_back(entry->second);
        meaning.functions.insert(places_.function_at(entry->second));
      }
      meaning.functions.erase(nullptr);
      if (!meaning.addresses.empty()) return meaning;
    }
  }
  return {};
}

bool FunctionNames::settles(const Frame& frame, const Meaning& meaning) const {
  return frame.address && meaning.functions.contains(places_.function_at(*frame.address));
}

void FunctionNames::merge(const Meaning& meaning) {
  std::set<std::string> names;
  for (const ModuleAddr address : meaning.addresses) names.insert(places_.name_at(Level::Function, address));
  if (names.size() > 1)
    for (const std::string& name : names) merged_.emplace(name, meaning.spelling);
}

const FunctionNames::Match& FunctionNames::at(ModuleAddr address) {
  const Function* function = places_.function_at(address);
  const ModuleAddr start = function ? function->start : address;
  const auto [entry, is_new] = matches_.try_emplace(level_ == Level::Function ? start : address);
  if (!is_new) return entry->second;
  const std::string name = places_.name_at(level_, address);
  const auto merged = merged_.find(name);
  return entry->second = {merged == merged_.end() ? name : merged->second,
                          places_.line_at(start).has_value()};
}

// A name says only which function it is; an address also says which of that name, and what was inlined there.
const FunctionNames::Match* FunctionNames::find(const Frame& frame) {
  if (frame.function.empty()) return frame.address ? &at(*frame.address) : nullptr;
  const auto word = words_.find(frame.function);
  if (word == words_.end() || word->second.addresses.empty()) return nullptr;
  const Meaning& meaning = word->second;
  if (frame.address && settles(frame, meaning)) return &at(*frame.address);
  return &at(level_ == Level::Inlined ? meaning.addresses.back() : meaning.addresses.front());
}

}  // namespace pmusim
