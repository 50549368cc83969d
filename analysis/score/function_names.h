#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/run/run.h"
#include "analysis/score/profile.h"

namespace pmusim {

// Matches another tool's names with a run's functions, whether they are mangled, whole or short. Where one of
// its names fits several functions, as with overloads, and no address tells which, those count as one.
class FunctionNames {
 public:
  FunctionNames(const Run& run, Level level, const Profile& profile);

  struct Match {
    std::string name;
    bool has_source = false;
  };

  [[nodiscard]] const Match& at(ModuleAddr address);
  // Null if the program has no such function.
  [[nodiscard]] const Match* find(const Frame& frame);

 private:
  using Spellings = std::multimap<std::string, ModuleAddr>;

  // What one of the tool's names may mean.
  struct Meaning {
    std::string spelling;
    std::vector<ModuleAddr> addresses;  // none if the program has no such function
    std::set<const Function*> functions;
    bool is_needed = false;  // by a frame whose address does not settle it
  };

  [[nodiscard]] std::vector<Spellings> spellings_in(const Run& run) const;
  [[nodiscard]] Meaning meaning_of(const std::string& word, const std::vector<Spellings>& spellings) const;
  [[nodiscard]] bool settles(const Frame& frame, const Meaning& meaning) const;
  void merge(const Meaning& meaning);

  const Places& places_;
  Level level_;
  std::map<std::string, Meaning> words_;
  std::map<std::string, std::string> merged_;
  std::unordered_map<ModuleAddr, Match> matches_;
};

}  // namespace pmusim
