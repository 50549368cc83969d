#include <fmt/core.h>

#include <ranges>

#include "analysis/views/breakdown.h"
#include "cli/commands.h"
#include "cli/json/json_output.h"
#include "cli/text/gpu_output.h"
#include "cli/text/report_text.h"
#include "cli/text/summary.h"
#include "cli/text/text.h"
#include "cli/text/thread_text.h"
#include "cli/values.h"
#include "pmu/dictionary/dictionary.h"
#include "support/error.h"

namespace pmusim {
namespace {

constexpr std::size_t kDefaultRows = 25;

constexpr std::string_view kReportExamples = R"(
  pmusim report
  pmusim report runs/sort-1 --by line -e branch-misses -n 10
  pmusim report --by stack --json
  pmusim report --by cacheline --phase steady
)";

void report_waits(const Run& run, std::size_t rows, bool json) {
  const std::vector<WaitGroup> all = group_waits(run);
  const auto waits = std::span(all).first(std::min(rows, all.size()));
  if (json)
    print_waits_json(waits);
  else
    fmt::print("{}", waits.empty() ? "No thread waited.\n"
                                   : "Waits, by the call that blocked\n" + wait_table(waits));
}

void report_shared_lines(const Run& run, std::size_t rows, bool json) {
  const std::vector<SharedLine> lines = find_shared_lines(run, rows);
  if (run.truth().sharing_trimmed) print_notice("so many lines were shared that the coldest were left out");
  if (json)
    print_shared_lines_json(lines);
  else
    fmt::print("{}", lines.empty() ? "No line moved between cores.\n" : shared_lines_text(lines, rows));
}

void report_breakdown(const Run& run, Grouping grouping, Event rank, Level functions, std::size_t rows,
                      bool json) {
  const Breakdown breakdown(run, grouping, rank, functions);
  if (grouping == Grouping::Stack) warn_if_folded(run);
  if (json) {
    print_report_json(run, breakdown, grouping, std::min(rows, breakdown.size()));
    return;
  }
  print_report(run, breakdown, grouping, rank, std::min(rows, breakdown.size()));
  if (grouping != Grouping::Thread && grouping != Grouping::Process) return;
  fmt::print("\n");
  report_waits(run, rows, false);
}

}  // namespace

int report_command(const Words& words) {
  std::optional<std::string> by;
  std::optional<std::string> phase;
  std::optional<std::string> event;
  std::optional<std::string> limit;
  bool inlined = false;
  bool json = false;
  const Usage usage{
      "report",
      "[RUN] [OPTIONS]",
      "Shows the exact profile of a run, largest first. RUN is a run folder, by default the newest under "
      "runs/.",
      {{"--by", "GROUPING",
        "function (the default), line, instruction, stack, module, cause, thread, process, phase, wait, "
        "cacheline or kernel",
        &by},
       {"--phase", "NAME", "Only what happened in this phase", &phase},
       {"-e, --event", "EVENT", "Rank by this event instead of cycles; any will do, sampled or not", &event},
       {"--inline", "", "Tell inlined functions from their callers", &inlined},
       {"-n, --limit", "ROWS",
        fmt::format("How many rows, or 0 for all (default: {}, and all with --json)", kDefaultRows), &limit},
       {"--json", "", "Print an array of rows, each with every event and cause", &json}},
      kReportExamples};
  const std::optional<Words> operands = parse_options(usage, words);
  if (!operands) return 0;
  std::vector<std::string_view> views(kGroupingNames.values.begin(), kGroupingNames.values.end());
  views.insert(views.end(), {"wait", "cacheline", "kernel"});
  const std::size_t view = parse_choice("grouping", by.value_or("function"), views);
  if (event && view >= kCountOf<Grouping>)
    throw Error("--by {} is ranked by time, so it takes no -e", views[view]);
  if (inlined && view > raw(Grouping::Instruction))
    throw Error("--inline goes with --by function, line or instruction");
  const Event rank = event ? parse_event(*event) : Event::CpuCycles;
  std::size_t rows = json ? 0 : kDefaultRows;
  if (limit) rows = parse_number("--limit", *limit, 0);
  if (rows == 0) rows = std::numeric_limits<std::size_t>::max();

  Run run(chosen_run(*operands, !json && view < raw(Grouping::Count)));
  if (phase) run.keep_phase(*phase);
  warn_of_caveats(run.folder(), run.record());
  if (views[view] == "wait")
    report_waits(run, rows, json);
  else if (views[view] == "kernel" && json)
    print_kernels_json(run, rows);
  else if (views[view] == "kernel")
    fmt::print("{}", kernels_text(run, rows));
  else if (views[view] == "cacheline")
    report_shared_lines(run, rows, json);
  else
    report_breakdown(run, static_cast<Grouping>(view), rank, inlined ? Level::Inlined : Level::Function, rows,
                     json);
  return 0;
}

}  // namespace pmusim
