#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "models/isa/instruction.h"
#include "models/os/module_registry.h"

namespace pmusim {

// The code that a process runs from outside any ELF file. What replaces other code belongs to a later
// generation, and each generation is a module. The process names it in lines of perf's map, which may come at
// once or only as it exits.
class JitCode {
 public:
  // A stretch of addresses that are of one generation.
  struct Stretch {
    VirtAddr begin{};
    VirtAddr end{};
    unsigned generation = 0;
  };

  // Past this many, code is replaced within the last one.
  static constexpr unsigned kMostGenerations = 4096;

  // `replaced` hears of each range that has come to another generation.
  JitCode(ModuleRegistry& registry, ProcessId process, std::function<void(VirtAddr, Bytes)> replaced)
      : registry_(registry), process_(process), replaced_(std::move(replaced)) {}

  // For a forked child, which has the code and its names, and goes its own way from there.
  void inherit_names(const JitCode& parent);

  [[nodiscard]] ProcessId process() const { return process_; }
  [[nodiscard]] bool has_run() const { return !routines_.empty() || generations_.size() > 1; }
  [[nodiscard]] bool is_at_limit() const { return generations_.size() == kMostGenerations; }
  [[nodiscard]] Stretch stretch_at(VirtAddr address) const;
  // Null until `module_for` has been asked for that generation.
  [[nodiscard]] std::optional<ModuleId> module_if_any(unsigned generation) const;
  ModuleId module_for(unsigned generation);

  // Returns the start of the instruction's routine.
  VirtAddr note_decoded(const Instruction& instruction, std::span<const std::byte> encoding);
  void note_rewritten(VirtAddr pc, VirtAddr mapping_end);
  // Takes more of the map's text. A line counts once it is whole.
  void read_map(std::string_view text);
  // Hands the modules to the registry.
  void complete();

 private:
  struct Generation {
    std::optional<ModuleId> module;
    JitModule contents;
  };

  struct MapLine {
    VirtAddr start{};
    JitModule::Symbol symbol;
  };

  static std::optional<MapLine> parse(std::string_view line);
  [[nodiscard]] const std::pair<const VirtAddr, JitModule::Symbol>* symbol_at(unsigned generation,
                                                                              VirtAddr address) const;
  [[nodiscard]] std::vector<unsigned> unnamed_generations_at(VirtAddr address) const;
  [[nodiscard]] unsigned latest_generation_in(VirtAddr begin, VirtAddr end) const;
  static std::vector<std::size_t> count_versions(std::span<const MapLine> lines);
  void name_present(const MapLine& line);
  void name(unsigned generation, const MapLine& line);
  void set_generation(VirtAddr begin, VirtAddr end, unsigned generation);
  unsigned replace(VirtAddr begin, VirtAddr end);
  void pass_names_on();

  ModuleRegistry& registry_;
  ProcessId process_;
  std::function<void(VirtAddr, Bytes)> replaced_;
  std::vector<Generation> generations_{1};
  std::map<VirtAddr, unsigned> generation_from_{{VirtAddr{}, 0}};  // each holds as far as the next

  // Of the code that is there now: where routines were entered, and where their instructions lead on to.
  std::set<VirtAddr> routines_;
  std::map<VirtAddr, VirtAddr> continuations_;
  // The generations in which a routine began at each address, oldest first.
  std::map<VirtAddr, std::vector<unsigned>> entered_in_;
  std::string unread_;
  bool is_complete_ = false;
};

}  // namespace pmusim
