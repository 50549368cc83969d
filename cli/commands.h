// Each command takes the words after its name, and returns pmusim's exit status.
#pragma once

#include <span>

#include "cli/command_line.h"

namespace pmusim {

inline constexpr int kStatusCycleLimit = 124;  // as from timeout(1)
inline constexpr int kStatusOwnFailure = 125;
inline constexpr int kStatusInterrupted = 130;

inline constexpr std::string_view kDirectoryHint = "If the run was made in another folder, name that with -C";

struct Subcommand {
  std::string_view name;
  std::string_view summary;
  int (*perform)(const Words&);
};

// A line for each.
std::string summaries_of(std::span<const Subcommand> commands);

int run_command(const Words& words);
int stat_command(const Words& words);
int audit_command(const Words& words);
int report_command(const Words& words);
int score_command(const Words& words);
int why_command(const Words& words);
int topdown_command(const Words& words);
int callgraph_command(const Words& words);
int annotate_command(const Words& words);
int timeline_command(const Words& words);
int roofline_command(const Words& words);
int check_command(const Words& words);
int compare_command(const Words& words);
int export_command(const Words& words);
int replay_command(const Words& words);
int experiment_command(const Words& words);
int gate_command(const Words& words);
int sweep_command(const Words& words);
int lab_command(const Words& words);
int validate_command(const Words& words);
int perf_command(const Words& words);
int list_command(const Words& words);
int cc_command(const Words& words);
int cxx_command(const Words& words);
int nvcc_command(const Words& words);
int mpicc_command(const Words& words);
int mpicxx_command(const Words& words);

}  // namespace pmusim
