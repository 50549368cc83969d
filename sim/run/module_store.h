#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "models/os/module_registry.h"
#include "sim/run/hosting.h"
#include "sim/spec/run_spec.h"
#include "workloads/elf/symbols.h"

namespace pmusim {

// The run's own program, as the first of its modules.
Module program_module(const std::string& guest_path, const std::string& sha256);

// Where a run's modules come from, and how it keeps them.
struct ModuleSources {
  std::vector<std::filesystem::path> debug_roots;
  // A folder of files by their hashes, to which the runs of a study link theirs.
  std::optional<std::filesystem::path> shared;
};

ModuleSources module_sources(const RunSpec& spec, const Hosting& hosting);

// Puts a copy of each module that the guest loads into the run folder, ready for perf, with any separate
// debug file.
class ModuleStore final : public ModuleRegistry {
 public:
  // `known` are in the folder already. A rerun knows those of the run that it repeats, so each keeps its id
  // though processes may now load them in another order.
  ModuleStore(const std::filesystem::path& folder, std::span<const Module> known, ModuleSources sources);

  [[nodiscard]] const Symbols& symbols() const { return symbols_; }

  ModuleId add_file(const std::string& guest_path, const std::string& contents,
                    const std::filesystem::path& host) override;
  ModuleId add_jit(ProcessId process) override;
  void complete_jit(ModuleId id, const JitModule& contents) override;
  [[nodiscard]] std::span<const std::byte> build_id_of(ModuleId module) const override {
    return symbols_.build_id_of(module);
  }

 private:
  [[nodiscard]] ModuleId next_id() const;

  std::filesystem::path folder_;
  ModuleSources sources_;
  Symbols symbols_;
  std::map<std::string, ModuleId> by_hash_;
  std::multimap<ProcessId, ModuleId> unclaimed_jit_;  // of the known ones, in order
};

// Keeps the separate debug file of a module that came from `host`, if it has one, and returns its name in the
// folder.
std::string keep_debug_file(const std::filesystem::path& folder, ModuleId id, const Module& module,
                            const std::filesystem::path& host, const ModuleSources& sources);

}  // namespace pmusim
