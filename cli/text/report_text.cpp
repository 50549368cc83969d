#include "cli/text/report_text.h"

#include <fmt/format.h>

#include <cstdint>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/text/summary.h"
#include "cli/text/text.h"
#include "pmu/dictionary/dictionary.h"

namespace pmusim {
namespace {

using Kind = Table::Kind;

bool shows_modules(const Run& run, Grouping grouping) {
  return grouping == Grouping::Function && run.places().symbols().modules().size() > 1;
}

std::vector<Table::Column> columns_of(const Run& run, Grouping grouping, Event rank) {
  std::vector<Table::Column> columns{{"share"}, {std::string(name_of(rank))}};
  if (grouping != Grouping::Cause) columns.insert(columns.end(), {{"IPC"}, {"main cause", Kind::Text}});
  if (grouping == Grouping::Thread || grouping == Grouping::Process)
    columns.insert(columns.begin() + 3, {{"running"}, {"runnable"}, {"blocked"}});
  if (grouping == Grouping::Phase) columns.insert(columns.begin() + 3, {"elapsed"});
  columns.push_back(
      {std::string(kGroupingNames[grouping]), grouping == Grouping::Stack ? Kind::Path : Kind::Name});
  if (grouping == Grouping::Line) columns.push_back({"function", Kind::Name});
  if (grouping == Grouping::Instruction) columns.push_back({"line", Kind::Name});
  if (shows_modules(run, grouping)) columns.push_back({"module", Kind::Name});
  return columns;
}

// Otherwise the stacks of a recursion would all look the same once they are cut to fit.
std::string with_recursion_counted(std::string_view stack) {
  std::vector<std::pair<std::string_view, std::size_t>> frames;
  for (const auto letters : std::views::split(stack, ';')) {
    const std::string_view name(letters.begin(), letters.end());
    if (frames.empty() || frames.back().first != name) frames.emplace_back(name, 0);
    ++frames.back().second;
  }
  std::string text;
  for (const auto& [name, depth] : frames) {
    text += fmt::format("{}{}", text.empty() ? "" : ";", name);
    if (depth > 1) text += fmt::format(" (x{})", depth);
  }
  return text;
}

std::vector<std::string> cells_of(const Run& run, const ReportRow& row, Grouping grouping, Event rank) {
  const auto& events = row.counts.events;
  std::vector<std::string> cells{percent(ratio(events[rank], run.truth().total.events[rank])),
                                 grouped(events[rank])};
  if (grouping != Grouping::Cause) {
    const std::uint64_t cycles = events[Event::CpuCycles];
    cells.push_back(cycles == 0 ? "-" : fmt::format("{:.2f}", ratio(events[Event::Instructions], cycles)));
    if (row.thread || row.process)
      for (const Time time : {row.times.running, row.times.runnable, row.times.blocked})
        cells.push_back(duration(to_seconds(time)));
    if (row.elapsed) cells.push_back(duration(to_seconds(*row.elapsed)));
    cells.push_back(main_cause_text(row.counts, rank));
  }
  if (grouping == Grouping::Line) {
    cells.insert(cells.end(), {row.source ? row.name : "(no line data)", row.function.value_or(row.name)});
    return cells;
  }
  cells.push_back(grouping == Grouping::Stack ? with_recursion_counted(row.name) : row.name);
  if (grouping == Grouping::Instruction)
    cells.push_back(row.source ? run.places().name_at(Level::Line, row.place.address) : "");
  if (shows_modules(run, grouping)) cells.push_back(row.module.value_or(""));
  return cells;
}

}  // namespace

void print_report(const Run& run, const Breakdown& breakdown, Grouping grouping, Event rank,
                  std::size_t rows) {
  const std::uint64_t total = run.truth().total.events[rank];
  Table table(columns_of(run, grouping, rank));
  std::uint64_t rest = total;
  for (std::size_t index = 0; index < rows && (rest != 0 || grouping >= Grouping::Thread); ++index) {
    const ReportRow row = breakdown[index];
    table.add(cells_of(run, row, grouping, rank));
    rest -= row.counts.events[rank];
  }
  fmt::print("{}: {} {}, by {}\n{}", printable(run.folder().string()), grouped(total), name_of(rank),
             kGroupingNames[grouping], total == 0 ? "" : table.text());
  if (rest != 0)
    fmt::print("  The other rows hold {} ({}); -n 0 shows them.\n", grouped(rest),
               percent(ratio(rest, total)));
}

}  // namespace pmusim
