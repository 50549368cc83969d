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

void describe(const Run& run, SharedLine& line, const std::vector<const Truth::SharingRow*>& rows) {
  std::map<std::tuple<ModuleAddr, unsigned, bool, std::string, std::string>, SharedLine::Use> uses;
  std::vector<std::string> variables;
  for (const Truth::SharingRow* row : rows) {
    SharedLine::Use fresh{row->data - line.address, Bytes{row->size}, row->writes,
                          fmt::format("{:#x}", raw(linked_address(row->data))),
                          user_frame(run, row->stack, row->address)};
    if (const Variable* variable = run.places().variable_at(row->data)) {
      fresh.data = variable_name(variable->symbol);
      if (std::ranges::count(variables, fresh.data) == 0) variables.push_back(fresh.data);
      if (variable->size != fresh.size) fresh.data += fmt::format("+{}", raw(row->data - variable->start));
    }
    SharedLine::Use& use =
        uses.try_emplace({row->data, row->size, row->writes, fresh.code.function, fresh.code.line}, fresh)
            .first->second;
    use.threads.insert(row->thread);
    use.counts += counts_of(*row);
  }
  line.uses = uses | ranges::views::values | ranges::views::move | ranges::to<std::vector>();
  line.name =
      variables.empty()
          ? fmt::format("{:#x} ({})", raw(linked_address(line.address)),
                        linked_address(line.address) >= kMappingsTop ? "main stack" : "heap or thread stack")
          : fmt::to_string(fmt::join(variables, ", "));
}

}  // namespace

std::vector<SharedLine> find_shared_lines(const Run& run, std::size_t most) {
  std::map<ModuleAddr, std::vector<const Truth::SharingRow*>> rows;
  for (const Truth::SharingRow& row : run.truth().sharing)
    rows[round_down(row.data, kLineSize)].push_back(&row);
  const auto summed = [](const auto& entry) {
    SharedLine line{entry.first};
    for (const Truth::SharingRow* row : entry.second) line.counts += counts_of(*row);
    return line;
  };
  std::vector<SharedLine> lines =
      largest_first(rows | ranges::views::transform(summed),
                    [](const SharedLine& line) { return line.counts.events[Event::CpuCycles]; });
  lines.resize(std::min(lines.size(), most));
  for (SharedLine& line : lines) describe(run, line, rows[line.address]);
  return lines;
}

}  // namespace pmusim
