#include "sim/run/record.h"

#include <fstream>

#include "sim/run/counts_json.h"
#include "sim/run/envelope_json.h"
#include "sim/run/upgrade.h"

namespace pmusim {

namespace fs = std::filesystem;

// NOLINTBEGIN(misc-use-internal-linkage): the library finds these by the namespace of their types
// clang-format off
PMUSIM_JSON(PowerReport::State,
            member("name", value.name);
            member.in_seconds("seconds", value.residency);
            member("entries", value.entries);
            member.in_seconds("waking_seconds", value.waking);)
PMUSIM_JSON(PowerReport,
            PMUSIM_MEMBERS(core_joules, uncore_joules, dram_joules, peak_celsius)
            member.in_seconds("throttled_seconds", value.throttled);
            member("lowest_hertz", value.lowest_frequency);
            member("highest_hertz", value.highest_frequency);
            member("cstates", value.states);)
PMUSIM_JSON(Truth::Requests,
            member("count", value.count);
            member.in_seconds("mean", value.mean);
            member.in_seconds("p50", value.p50);
            member.in_seconds("p99", value.p99);
            member.in_seconds("max", value.longest);)
PMUSIM_JSON(GuestFault::Stuck,
            member("thread", value.wait.thread);
            member("address", value.wait.pc);
            member("waits_for", value.wait.waits_for);
            member("word", value.wait.word);
            member.id("holder", value.wait.holder);
            member("callers", value.callers);)
PMUSIM_JSON(GuestFault,
            PMUSIM_MEMBERS(signal, reason, address, callers, thread)
            member.if_any("deadlock", value.deadlock);)
PMUSIM_JSON(HostUsage,
            PMUSIM_MEMBERS(seconds, cpu_seconds)
            member("peak_memory_bytes", value.peak_memory);
            member("instructions_per_second", value.instructions_per_second);
            member.if_any("warnings", value.warnings);)
// clang-format on
// NOLINTEND(misc-use-internal-linkage)

namespace {

RunRecord record_from(Json json) {
  if (const int format = json.at("format"); format > kRunFormat) {
    throw Error("a newer pmusim wrote it in format {}, and pmusim {} reads format {}", format, version(),
                kRunFormat);
  }
  upgrade_record(json);
  RunRecord record{.ending = named<RunEnding>(json.at("ending").get<std::string>()),
                   .envelope = envelope_from(json.at("envelope"))};
  if (record.ending == RunEnding::Unfinished) return record;
  record.exit_code = json.at("exit_code").get<std::optional<int>>();
  if (record.ending == RunEnding::Signal) json.at("fault").get_to(record.fault);
  json.at("seconds").get_to(record.seconds);
  record.events = counts_from<Event>(json.at("events"));
  json.at("skipped_instructions").get_to(record.skipped);
  json.at("power").get_to(record.power);
  if (json.contains("gpu_power")) json["gpu_power"].get_to(record.gpu_power);
  record.kernel_seconds = json.value("kernel_seconds", 0.0);
  if (json.contains("requests")) json["requests"].get_to(record.requests);
  return record;
}

}  // namespace

std::string_view name_of(RunEnding ending) {
  constexpr EnumArray<RunEnding, std::string_view> kNames{
      {"unfinished", "exit", "signal", "max-instructions", "max-cycles", "interrupted"}};
  return kNames[ending];
}

std::string to_json_text(const RunRecord& record) {
  Json json{
      {"format", kRunFormat}, {"complete", is_complete(record.ending)}, {"ending", name_of(record.ending)}};
  if (record.ending != RunEnding::Unfinished) {
    json["exit_code"] = record.exit_code;
    if (record.fault) json["fault"] = record.fault;
    json["seconds"] = record.seconds;
    json["joules"] = record.joules();
    json["skipped_instructions"] = record.skipped;
    json["events"] = counts_json(record.events);
    for (const TopDownNode& node : kTopDown)
      json["topdown"][std::string(node.name)] = ratio(record.events[node.slots], record.events[Event::Slots]);
    if (record.requests.count != 0) json["requests"] = record.requests;
    json["power"] = record.power;
    if (record.gpu_power) json["kernel_seconds"] = record.kernel_seconds;
    if (record.gpu_power) json["gpu_power"] = record.gpu_power;
  }
  json["envelope"] = envelope_json(record.envelope);
  return json_text(json, 2) + '\n';
}

std::string to_json_text(const HostUsage& usage) { return json_text(usage, 2) + '\n'; }

HostUsage read_host_usage(const fs::path& file) { return read_json<HostUsage>(file); }

bool is_run_record(const fs::path& file) {
  if (!fs::is_regular_file(file)) return false;
  std::ifstream stream(file, std::ios::binary);
  return Json::parse(stream, nullptr, false).contains(Json::json_pointer("/envelope/versions/pmusim"));
}

bool is_unfinished_record(const fs::path& file) {
  return is_run_record(file) && Json::parse(std::ifstream(file, std::ios::binary)).value("ending", Json()) ==
                                    name_of(RunEnding::Unfinished);
}

std::vector<std::string> samplers_named_in(const fs::path& file) {
  if (!is_run_record(file)) return {};
  return Json::parse(std::ifstream(file, std::ios::binary))
      .value(Json::json_pointer("/envelope/sampling/samplers"), std::vector<std::string>());
}

RunRecord read_run_record(const fs::path& file) { return read_json(file, record_from); }

}  // namespace pmusim
