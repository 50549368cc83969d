#include "analysis/views/shared_lines.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <map>
#include <range/v3/view/map.hpp>
#include <range/v3/view/move.hpp>
#include <range/v3/view/transform.hpp>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "analysis/views/ranked.h"
#include "models/os/layout.h"
#include "workloads/elf/names.h"

namespace pmusim {
namespace {

Counts counts_of(const Truth::SharingRow& row) {
  Counts counts;
  counts.events[Event::CpuCycles] = raw(row.true_wait + row.false_wait);
  counts.events[Event::Hitm] = row.hitm;
  counts.events[Event::TrueSharingTransfers] = row.true_transfers;
  counts.events[Event::FalseSharingTransfers] = row.false_transfers;
  counts.causes[Cause::TrueSharing] = raw(row.true_wait);
  counts.causes[Cause::FalseSharing] = raw(row.false_wait);
  return counts;
}

using Rows = std::vector<const Truth::SharingRow*>;

std::string kind_of_memory(const Run& run, const Rows& rows) {
  const auto is_in_other_process = [&](const Truth::SharingRow* row) {
    return row->physical != PhysAddr{} && run.owner_of(row->thread) != run.owner_of(rows.front()->thread);
  };
  if (std::ranges::any_of(rows, is_in_other_process)) return "shared between processes";
  const ModuleAddr data = rows.front()->data;
  for (const Segment& segment : run.places().symbols().segments_of(module_of(data)))
    if (linked_address(data) - segment.address < segment.size)
      return "data of " + run.places().module_name(data);
  return linked_address(data) >= kMappingsTop ? "main stack" : "heap or thread stack";
}

void describe(const Run& run, SharedLine& line, const Rows& rows) {
  std::map<std::tuple<Bytes, unsigned, bool, std::string, std::string>, SharedLine::Use> uses;
  std::vector<std::string> variables;
  for (const Truth::SharingRow* row : rows) {
    SharedLine::Use fresh{offset_in(row->data, kLineSize), Bytes{row->size}, row->writes,
                          fmt::format("{:#x}", raw(linked_address(row->data))),
                          user_frame(run, row->stack, row->address)};
    if (const Variable* variable = run.places().variable_at(row->data)) {
      fresh.data = variable_name(variable->symbol);
      if (std::ranges::count(variables, fresh.data) == 0) variables.push_back(fresh.data);
      if (variable->size != fresh.size) fresh.data += fmt::format("+{}", raw(row->data - variable->start));
    }
    SharedLine::Use& use =
        uses.try_emplace({fresh.offset, row->size, row->writes, fresh.code.function, fresh.code.line}, fresh)
            .first->second;
    use.threads.insert(row->thread);
    use.counts += counts_of(*row);
  }
  line.uses = uses | ranges::views::values | ranges::views::move | ranges::to<std::vector>();
  line.name = variables.empty()
                  ? fmt::format("{:#x} ({})", raw(linked_address(line.address)), kind_of_memory(run, rows))
                  : fmt::to_string(fmt::join(variables, ", "));
}

}  // namespace

std::vector<SharedLine> find_shared_lines(const Run& run, std::size_t most) {
  // Two processes may have one line at two addresses, or two lines at one.
  std::map<std::pair<ModuleAddr, PhysAddr>, Rows> by_line;
  for (const Truth::SharingRow& row : run.truth().sharing) {
    const bool goes_by_frame = run.truth().processes.size() > 1 && row.physical != PhysAddr{};
    by_line[goes_by_frame ? std::pair(ModuleAddr{}, row.physical)
                          : std::pair(round_down(row.data, kLineSize), PhysAddr{})]
        .push_back(&row);
  }
  using Line = std::pair<SharedLine, const Rows*>;
  const auto summed = [](const Rows& rows) {
    SharedLine line{round_down(rows.front()->data, kLineSize)};
    for (const Truth::SharingRow* row : rows) line.counts += counts_of(*row);
    return Line(line, &rows);
  };
  std::vector<Line> ranked =
      largest_first(by_line | ranges::views::values | ranges::views::transform(summed),
                    [](const Line& line) { return line.first.counts.events[Event::CpuCycles]; });
  ranked.resize(std::min(ranked.size(), most));
  std::vector<SharedLine> lines;
  lines.reserve(ranked.size());
  for (auto& [line, rows] : ranked) describe(run, lines.emplace_back(std::move(line)), *rows);
  return lines;
}

}  // namespace pmusim
