#include "cli/text/summary.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/run/outcome.h"
#include "analysis/views/breakdown.h"
#include "cli/text/conditions.h"
#include "cli/text/gpu_output.h"
#include "cli/text/score_text.h"
#include "cli/text/text.h"
#include "cli/text/thread_text.h"
#include "pmu/dictionary/dictionary.h"
#include "pmu/exact/call_tree.h"
#include "sim/run/run_folder.h"

namespace pmusim {
namespace {

using Kind = Table::Kind;

std::string totals_of(const Run& run) {
  const RunRecord& record = run.record();
  const auto& events = record.events;
  std::vector<std::string> nodes;
  nodes.reserve(kTopDown.size());
  for (const TopDownNode& node : kTopDown)
    nodes.push_back(
        fmt::format("{} {}", node.name, percent(ratio(events[node.slots], events[Event::Slots]))));
  return fmt::format(
      "\n{} on {}\n  {} cycles   {} instructions   {:.2f} IPC   {} simulated\n  Top-down: {}\n",
      printable(record.envelope.workload), printable(record.envelope.machine),
      grouped(events[Event::CpuCycles]), grouped(events[Event::Instructions]),
      ratio(events[Event::Instructions], events[Event::CpuCycles]), duration(record.seconds),
      fmt::join(nodes, "   "));
}

std::string sampled_share(const Score& score, Grain grain, const std::string& name) {
  const std::optional<double> share = score.share_of(grain, name);
  return share ? percent(*share) : "-";
}

double share_without_lines(const Run& run, const Breakdown& lines, Event event) {
  uint64_t count = 0;
  for (std::size_t index = 0; index < lines.size(); ++index)
    if (const ReportRow row = lines[index]; !row.source) count += row.counts.events[event];
  return ratio(count, run.truth().total.events[event]);
}

// Why none of the hottest rows is a line of source.
std::string no_lines_text(const Run& run, const Breakdown& lines, Event event) {
  return share_without_lines(run, lines, event) > 0.5
             ? "\nThe hot code has no line data: it is in a library, or was built without -g.\n"
             : "\nNo source line stands out: the time is spread thinly over many.\n";
}

// `scores` are every sampler's for one event.
std::string hot_places(const Run& run, Level level, const std::vector<Score>& scores) {
  constexpr std::size_t kMostRows = 8;
  constexpr double kLeastShare = 0.005;
  const Event event = scores.front().event;
  const bool lines = level == Level::Line;

  std::vector<Table::Column> columns{{"true"}};
  for (const Score& score : scores) columns.push_back({scores.size() == 1 ? "sampled" : score.profile});
  columns.push_back({"main cause", Kind::Text});
  if (lines) columns.push_back({"line", Kind::Name});
  columns.push_back({"function", Kind::Name});
  Table table(columns);
  bool any_source = false;

  const Breakdown breakdown(run, lines ? Grouping::Line : Grouping::Function, event);
  for (std::size_t index = 0; index < std::min(kMostRows, breakdown.size()); ++index) {
    const ReportRow row = breakdown[index];
    const double share = ratio(row.counts.events[event], run.truth().total.events[event]);
    if (share == 0 || (index > 0 && share < kLeastShare)) break;
    std::vector<std::string> cells{percent(share)};
    for (const Score& score : scores)
      cells.push_back(sampled_share(score, lines ? Grain::Line : Grain::Function, row.name));
    cells.push_back(main_cause_text(row.counts, event));
    if (lines) cells.push_back(row.source ? row.name : "(no line data)");
    cells.push_back(row.function.value_or(row.name));
    table.add(cells);
    any_source |= row.source.has_value();
  }
  if (lines && !any_source) return no_lines_text(run, breakdown, event);
  return fmt::format("\nHot {}s, by {}\n{}", kLevelNames[level], name_of(event), table.text());
}

bool only_drives_gpu(const RunRecord& record) {
  return record.events[Event::GpuWarpInstructions] > 100 * record.events[Event::Instructions];
}

std::string hot_spots(const Run& run, const std::vector<Score>& scores) {
  std::string text;
  const auto of_event = [&](Event event) {
    std::vector<Score> chosen;
    std::ranges::copy_if(scores, std::back_inserter(chosen), [&](const Score& score) {
      return score.event == event && run.record().events[event] != 0;
    });
    return chosen;
  };
  if (const std::vector<Score> leading = of_event(scores.front().event);
      !leading.empty() && !only_drives_gpu(run.record()))
    text += hot_places(run, Level::Function, leading) + hot_places(run, Level::Line, leading);
  if (const std::vector<Score> warps = of_event(Event::GpuWarpCycles);
      !warps.empty() && (only_drives_gpu(run.record()) || scores.front().event != Event::GpuWarpCycles))
    text += hot_places(run, Level::Line, warps);
  return text;
}

// This and the shared line below are empty unless they cost a noticeable share.
std::string longest_waits(const Run& run) {
  constexpr std::size_t kMostRows = 4;
  constexpr double kLeastShare = 0.05;
  std::vector<WaitGroup> waits = group_waits(run);
  std::erase_if(waits, [&](const WaitGroup& wait) {
    return to_seconds(wait.blocked) < kLeastShare * run.record().seconds;
  });
  waits.resize(std::min(waits.size(), kMostRows));
  return waits.empty() ? "" : "\nLongest waits\n" + wait_table(waits);
}

std::string hottest_shared_line(const Run& run) {
  constexpr std::size_t kMostUses = 6;
  constexpr double kLeastShare = 0.02;
  const Counts& total = run.truth().total;
  if (ratio(total.causes[Cause::FalseSharing] + total.causes[Cause::TrueSharing],
            total.events[Event::CpuCycles]) < kLeastShare)
    return "";
  return "\nThe most contended cache line is " + shared_lines_text(find_shared_lines(run, 1), kMostUses);
}

std::string vectors_and_messages(const Run& run) {
  const auto& events = run.record().events;
  std::string text;
  if (events[Event::VectorInstructions] != 0)
    text += fmt::format("  Vectors: {} of the instructions, with {} of their lanes in use\n",
                        percent(ratio(events[Event::VectorInstructions], events[Event::Instructions])),
                        percent(ratio(events[Event::VectorActiveLanes], events[Event::VectorLanes])));
  if (run.record().envelope.spec.rank_count() == 1) return text;
  EnumArray<WaitKind, Time> waited;
  for (const Truth::WaitRow& wait : run.truth().waits) waited[wait.kind] += wait.blocked;
  return text +
         fmt::format("  {} ranks sent {} messages, and waited {} for late peers and {} for transfers\n",
                     run.record().envelope.spec.rank_count(), grouped(events[Event::Messages]),
                     duration(to_seconds(waited[WaitKind::LatePeer])),
                     duration(to_seconds(waited[WaitKind::Transfer])));
}

std::string next_steps(const Run& run, bool sampled) {
  const std::string folder = shell_word(run.folder().string());
  std::vector<std::pair<std::string, std::string_view>> steps{
      {fmt::format("report {} --by line", folder),
       run.truth().device.empty() ? "or stack, cause, thread, cacheline" : "or kernel, stack, cause, thread"},
      {fmt::format("perf {} report -i truth.perf.data", folder), "the truth in the stock perf"}};
  if (sampled) steps.emplace_back(fmt::format("perf {} report", folder), "the samples in the stock perf");
  if (sampled) steps.emplace_back("score " + folder, "where the sampler's error comes from");
  steps.emplace_back("why " + folder, "what removing each cause would gain");
  std::string text = "\nNext\n";
  if (std::filesystem::exists(run.folder() / kPageFile))
    text += fmt::format("  open {}\n", shell_word((run.folder() / kPageFile).string()));
  if (const auto files = run.folder() / kOverlayFolder;
      std::filesystem::exists(files) && !std::filesystem::is_empty(files))
    text += fmt::format("  {:{}}  # the files that the program wrote\n", "ls " + shell_word(files.string()),
                        steps[1].first.size() + std::string_view("pmusim ").size());
  for (const auto& [command, purpose] : steps) {
    const std::string line = fmt::format("  pmusim {:{}}  # {}", command, steps[1].first.size(), purpose);
    text += (line.size() <= kScreenWidth ? line : "  pmusim " + command) + '\n';
  }
  return text;
}

std::string frame_text(const Places& places, ModuleAddr address, ModuleAddr instruction) {
  const std::string function = places.name_at(Level::Function, instruction);
  std::string text = fmt::format("{:#x} in {}", raw(linked_address(address)), function);
  if (places.line_at(instruction))
    text += fmt::format(" ({})", places.name_at(Level::Line, instruction));
  else if (module_of(instruction) != ModuleId::Program && places.function_at(instruction))
    text += fmt::format(" ({})", places.module_name(instruction));
  return printable(text);
}

std::string fault_text(const Run& run, const GuestFault& fault) {
  const Places& places = run.places();
  constexpr std::size_t kMostCallers = 16;
  std::string text = fmt::format("the program was killed by signal {}{}: {}\n  at {}", fault.signal,
                                 fault.thread == ThreadId::Main ? "" : " in " + run.thread_name(fault.thread),
                                 fault.reason, frame_text(places, fault.address, fault.address));
  for (std::size_t depth = 0; depth < std::min(fault.callers.size(), kMostCallers); ++depth) {
    // A return address may already belong to the next line or function; the byte before it is in the call.
    text += "\n  by " + frame_text(places, fault.callers[depth], fault.callers[depth] - 1_B);
  }
  return fault.callers.size() > kMostCallers ? text + "\n  ..." : text;
}

}  // namespace

std::string main_cause_text(const Counts& counts, Event rank) {
  const auto [name, share] = main_reason(counts, rank);
  return name.empty() ? "-" : fmt::format("{} {:.0f}%", name, 100 * share);
}

std::string hot_spots_of(const Run& run) { return hot_spots(run, score_samplers(run)); }

std::string summary_of(const Run& run, const std::vector<Score>& scores) {
  const std::string caveat = caveat_of(run.record());
  const std::string warning =
      caveat.empty() ? "" : fmt::format("\nWARNING: {}.\n", wrapped(printable(caveat), 9));
  if (run.record().events[Event::CpuCycles] == 0)
    return warning + fmt::format("All {} instructions were fast-forwarded.\n", grouped(run.record().skipped));

  const std::string text =
      warning + totals_of(run) + conditions_of(run) + vectors_and_messages(run) + gpu_summary(run);
  return text + hot_spots(run, scores) + longest_waits(run) + hottest_shared_line(run) + '\n' +
         score_table(scores) + disturbance_text(run) + next_steps(run, scores.front().samples != 0);
}

void print_ending(const Run& run, const std::string& name) {
  const RunRecord& record = run.record();
  if (record.fault)
    print_notice(record.fault->deadlock.empty() ? fault_text(run, *record.fault)
                                                : deadlock_text(run, *record.fault));
  else
    warn_of_caveats(name, record);
}

void warn_if_folded(const Run& run) {
  if (!run.truth().stacks_folded) return;
  if (run.has_unmarked_folds()) {
    print_notice("the call tree reached its limit, so some stacks have lost frames; run the program again");
    return;
  }
  print_notice(fmt::format(
      "the program has over {} call stacks, or one of over {} frames, so {} stands for frames that were "
      "lost. Inclusive cycles are still exact, but other inclusive counts, and those by caller, can be too "
      "small",
      grouped(CallTree::kMostStacks), grouped(CallTree::kMostFrames), kFoldedName));
}

void warn_of_caveats(const std::filesystem::path& folder, const RunRecord& record) {
  if (is_complete(record.ending)) {
    if (const std::string caveat = caveat_of(record); !caveat.empty())
      print_notice(fmt::format("in {}, {}", folder.string(), caveat));
    return;
  }
  print_notice(
      fmt::format("{} is incomplete: it {} after {} cycles", folder.string(),
                  record.ending == RunEnding::MaxCycles ? "stopped at --max-cycles" : "was interrupted",
                  grouped(record.events[Event::CpuCycles])));
}

}  // namespace pmusim
