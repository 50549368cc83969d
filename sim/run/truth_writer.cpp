// A run can have millions of instructions and stacks, so their rows go straight into text.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "sim/run/counts_json.h"
#include "sim/run/truth_file.h"
#include "support/file.h"

namespace pmusim {
namespace {

constexpr std::size_t group_of(Event /*unused*/) { return 0; }
constexpr std::size_t group_of(Cause /*unused*/) { return 1; }
constexpr std::size_t group_of(Leaf /*unused*/) { return 2; }

// Ends a row. No name needs escaping.
void add_counts(std::string& text, const PackedCounts& counts) {
  constexpr std::array<std::string_view, 3> kOpenings{R"(,"events":{)", R"(},"causes":{)",
                                                      R"(},"lost_slots":{)"};
  std::size_t opened = 0;
  counts.for_each([&](auto key, std::uint64_t count) {
    if (opened > group_of(key)) text += ',';
    while (opened <= group_of(key)) text += kOpenings[opened++];
    const fmt::format_int digits(count);
    text.append(1, '"').append(name_of(key)).append("\":").append(digits.data(), digits.size());
  });
  while (opened <= group_of(Cause{})) text += kOpenings[opened++];
  text += "}}";
}

void add_row(std::string& text, const Truth::InstructionRow& row) {
  fmt::format_to(std::back_inserter(text), FMT_COMPILE(R"({{"address":{},"phase":{})"), raw(row.address),
                 raw(row.phase));
  add_counts(text, row.counts);
}

void add_row(std::string& text, const Truth::StackRow& row) {
  fmt::format_to(std::back_inserter(text),
                 FMT_COMPILE(R"({{"caller":{},"return_address":{},"function":{},"phase":{},"calls":{})"),
                 row.caller == StackId::None ? "null" : fmt::to_string(raw(row.caller)),
                 raw(row.return_address), raw(row.function), raw(row.phase), row.calls);
  add_counts(text, row.counts);
}

Json row_json(const Truth::Phase& row) { return {{"name", row.name}, {"picoseconds", row.elapsed}}; }

Json row_json(const std::pair<const ThreadId, std::string>& row) {
  return {{"thread", row.first}, {"name", row.second}};
}

Json row_json(const Truth::FoldedRow& row) {
  return {{"function", row.function}, {"phase", row.phase}, {"cycles", row.cycles}};
}

Json row_json(const Truth::ProcessRow& row) {
  Json loads = Json::array();
  for (const auto& [module, begin, end, bias] : row.loads)
    loads.push_back({{"module", module}, {"begin", begin}, {"end", end}, {"bias", bias}});
  return {{"process", row.process}, {"parent", id_json(row.parent)}, {"name", row.name},
          {"status", row.status},   {"threads", row.threads},        {"loads", loads}};
}

Json row_json(const Truth::ThreadRow& row) {
  return {{"thread", row.thread},
          {"phase", row.phase},
          {"running", row.running},
          {"runnable", row.runnable},
          {"blocked", row.blocked}};
}

Json row_json(const Truth::WaitRow& row) {
  return {{"thread", row.thread},
          {"phase", row.phase},
          {"kind", name_of(row.kind)},
          {"stack", id_json(row.stack)},
          {"address", row.address},
          {"waker", id_json(row.waker)},
          {"waker_stack", id_json(row.waker_stack)},
          {"waited_for", id_json(row.waited_for)},
          {"count", row.count},
          {"blocked", row.blocked}};
}

Json row_json(const Truth::SharingRow& row) {
  return {{"data", row.data},
          {"physical", row.physical},
          {"size", row.size},
          {"writes", row.writes},
          {"thread", row.thread},
          {"phase", row.phase},
          {"address", row.address},
          {"stack", id_json(row.stack)},
          {"true_transfers", row.true_transfers},
          {"false_transfers", row.false_transfers},
          {"hitm", row.hitm},
          {"true_wait", row.true_wait},
          {"false_wait", row.false_wait}};
}

Json sides_json(const Dim3& sides) { return {sides.x, sides.y, sides.z}; }

Json row_json(const Truth::DeviceRow& row) {
  const LaunchShape& shape = row.shape;
  return {{"work", name_of(row.work)},
          {"kernel", shape.kernel},
          {"grid", sides_json(shape.grid)},
          {"block", sides_json(shape.block)},
          {"registers", shape.registers},
          {"shared", shape.shared},
          {"blocks_per_sm", shape.blocks_per_sm},
          {"limiter", name_of(shape.limiter)},
          {"local", shape.local},
          {"spilled", shape.spilled},
          {"thread", row.thread},
          {"phase", row.phase},
          {"callers", row.stack},
          {"durations", row.durations},
          {"size", row.size},
          {"idle_before", row.idle_before}};
}

Json row_json(const Truth::DeviceSpan& row) {
  return {{"work", name_of(row.work)},
          {"kernel", row.kernel},
          {"stream", row.stream},
          {"start", row.start},
          {"end", row.end}};
}

void add_row(std::string& text, const auto& row) {
  text += json_text(row_json(row));
  if constexpr (requires { row.counts; }) {
    text.pop_back();
    add_counts(text, PackedCounts(row.counts));
  }
}

void write_rows(OutputFile& file, std::string_view name, const auto& rows) {
  file.write(fmt::format(",\n\"{}\":[", name));
  std::string text;
  for (const auto& row : rows) {
    text = text.empty() ? "\n" : ",\n";
    add_row(text, row);
    file.write(text);
  }
  file.write("\n]");
}

}  // namespace

void write_truth(const std::filesystem::path& file, const Truth& truth) {
  OutputFile output(file);
  const Json total{{"events", counts_json(truth.total.events)},
                   {"causes", counts_json(truth.total.causes)},
                   {"lost_slots", counts_json(truth.total.slots)}};
  output.write(fmt::format("{{\"total\":{},\n\"stacks_folded\":{},\n\"sharing_trimmed\":{}", total.dump(),
                           truth.stacks_folded, truth.sharing_trimmed));
  write_rows(output, "phases", truth.phases);
  write_rows(output, "processes", truth.processes);
  write_rows(output, "thread_names", truth.thread_names);
  write_rows(output, "instructions", truth.instructions);
  write_rows(output, "stacks", truth.stacks);
  write_rows(output, "folded", truth.folded);
  write_rows(output, "threads", truth.threads);
  write_rows(output, "waits", truth.waits);
  write_rows(output, "sharing", truth.sharing);
  write_rows(output, "device", truth.device);
  write_rows(output, "device_spans", truth.device_spans);
  output.write("}\n");
  output.close();
}

}  // namespace pmusim
