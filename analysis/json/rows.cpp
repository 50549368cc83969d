#include "analysis/json/rows.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/views/kernel_verdict.h"
#include "pmu/dictionary/dictionary.h"

namespace pmusim {
namespace {

template <class Enum>
Json counts_json(const auto& keys, const EnumArray<Enum, std::uint64_t>& counts) {
  Json json = Json::object();
  for (const Enum key : keys) json[std::string(name_of(key))] = counts[key];
  return json;
}

Json counted(const std::string& name, const Counts& counts, const auto& events, const auto& causes) {
  return {{"name", name},
          {"cycles", counts.events[Event::CpuCycles]},
          {"events", counts_json(events, counts.events)},
          {"causes", counts_json(causes, counts.causes)}};
}

Json by_grain(const Score& score, const std::function<Json(const Score::AtGrain&)>& figure) {
  Json json;
  for (const Grain grain : all_of<Grain>()) {
    const std::optional<Score::AtGrain>& result = score.grains[grain];
    json[std::string(kGrainNames[grain])] = result ? figure(*result) : Json();
  }
  return json;
}

}  // namespace

Json wait_json(const WaitGroup& wait) {
  return {{"name", wait.call.function},
          {"line", text_or_null(wait.call.line)},
          {"call", text_or_null(wait.call.called)},
          {"kind", name_of(wait.kind)},
          {"seconds", to_seconds(wait.blocked)},
          {"count", wait.count},
          {"threads", wait.threads},
          {"wakers", wait.wakers},
          {"waker_command", text_or_null(wait.waker_command)},
          {"waited_for", text_or_null(wait.waited_for)},
          {"woken_by", text_or_null(wait.woken_by)}};
}

Json report_row_json(const Run& run, const ReportRow& row, const std::vector<Event>& events) {
  Json json{{"name", row.name}, {"cycles", row.counts.events[Event::CpuCycles]}};
  if (row.function) json["function"] = *row.function;
  if (row.symbol) json["symbol"] = *row.symbol;
  if (row.module) json["module"] = *row.module;
  if (row.address)
    json["address"] = *row.address == kKernelAddress ? raw(*row.address) : raw(linked_address(*row.address));
  if (row.source) {
    json["file"] = row.source->file;
    json["line"] = row.source->line;
  }
  if (row.calls) json["calls"] = *row.calls;
  if (row.elapsed) json["seconds"] = to_seconds(*row.elapsed);
  if (row.thread) json["thread"] = *row.thread;
  if (const Truth::ProcessRow* process = row.process)
    json.update({{"process", process->process},
                 {"pid", number_of(process->process)},
                 {"parent", process->parent == ProcessId::None ? Json() : Json(process->parent)},
                 {"command", process->name},
                 {"exit_code", process->status},
                 {"threads", process->threads}});
  if (row.thread || row.process)
    json.update({{"running", to_seconds(row.times.running)},
                 {"runnable", to_seconds(row.times.runnable)},
                 {"blocked", to_seconds(row.times.blocked)}});
  if (row.thread) {
    json["waits"] = Json::array();
    for (const WaitGroup& wait : group_waits(run, row.thread)) json["waits"].push_back(wait_json(wait));
  }
  json.update(counted(row.name, row.counts, events, run.causes()));
  return json;
}

Json verdict_json(const Verdict& verdict) {
  const Suspect& suspect = verdict.suspect;
  Json json{{"cause", suspect.cause ? Json(name_of(*suspect.cause)) : Json()},
            {"scope", kScopeNames[suspect.scope]},
            {"function", suspect.scope == Scope::Function ? Json(suspect.function) : Json()},
            {"speedup", verdict.speedup},
            {"charged", suspect.charged},
            {"seconds", verdict.record.seconds},
            {"cycles", verdict.record.events[Event::CpuCycles]},
            {"output_changed", verdict.output_changed},
            {"instructions_change", verdict.more_instructions}};
  if (verdict.record.gpu_power) json["kernel_seconds"] = verdict.record.kernel_seconds;
  if (suspect.removal.causes.has(Cause::Base)) json["faster"] = suspect.removal.faster;
  if (suspect.cause)
    json["advice"] = advice_for(*suspect.cause);
  else
    json["amdahl"] = amdahl_speedup(suspect);
  return json;
}

Json shared_line_json(const SharedLine& line) {
  Json json = counted(line.name, line.counts, kSharingEvents, kSharingCauses);
  json["address"] = linked_address(line.address);
  for (const SharedLine::Use& use : line.uses) {
    Json& row = json["accesses"].emplace_back(counted(use.data, use.counts, kSharingEvents, kSharingCauses));
    row.update({{"offset", use.offset},
                {"size", use.size},
                {"writes", use.writes},
                {"threads", use.threads},
                {"function", use.code.function},
                {"line", text_or_null(use.code.line)}});
  }
  return json;
}

Json errors_of(const Score& score) {
  return by_grain(score, [](const Score::AtGrain& at) { return at.error; });
}

Json shares_json(const std::vector<NamedShares>& places) {
  Json json = Json::array();
  for (const NamedShares& place : places)
    json.push_back({{"name", place.name}, {"exact", place.exact}, {"sampled", place.sampled}});
  return json;
}

Json score_json(const Score& score, double precision) {
  constexpr std::size_t kMostLines = 10;
  Json json{{"profile", score.profile},
            {"event", name_of(score.event)},
            {"samples", score.samples},
            {"error", errors_of(score)},
            {"noise", by_grain(score, [](const Score::AtGrain& at) { return at.noise; })},
            {"grade", nullptr},
            {"samples_needed",
             by_grain(score, [&](const Score::AtGrain& at) { return at.samples_for(precision); })},
            {"unknown", shares_json(score.unknown)}};
  if (score.has_enough_samples()) {
    json["grade"] = by_grain(score, [](const Score::AtGrain& at) { return text_or_null(at.grade()); });
    json["most_bias"] = by_grain(score, [](const Score::AtGrain& at) {
      return at.judgement ? Json(at.judgement->most_bias) : Json();
    });
    json["ranking_survived"] =
        by_grain(score, [](const Score::AtGrain& at) { return !at.first_inversion(); });
  }
  if (const std::optional<Score::AtGrain>& lines = score.grains[Grain::Line])
    json["wronged_lines"] = shares_json(lines->most_wronged(kMostLines));
  for (const auto& [name, exact, counted] : score.calls)
    json["calls"].push_back({{"name", name}, {"exact", exact}, {"counted", counted}});
  if (const std::optional<Score::Overhead>& overhead = score.overhead)
    json["overhead"] = {{"share", overhead->share()},
                        {"signals", overhead->shares[ToolCost::Part::Signals]},
                        {"interrupts", overhead->shares[ToolCost::Part::Interrupts]},
                        {"hooks", overhead->shares[ToolCost::Part::Hooks]},
                        {"other_code", overhead->shares[ToolCost::Part::OtherCode]},
                        {"slowdown", overhead->slowdown},
                        {"distortion", overhead->slowdown ? Json(overhead->distortion) : Json()}};
  if (!score.log) return json;
  for (const auto& [name, part] :
       {std::pair("aliasing", &Score::Parts::aliasing), std::pair("skid", &Score::Parts::skid),
        std::pair("selection_bias", &Score::Parts::selection),
        std::pair("unwinding", &Score::Parts::unwinding)})
    json[name] = by_grain(score, [&, part = part](const Score::AtGrain& at) {
      return at.parts.value_or(Score::Parts{}).*part;
    });
  json.update({{"skid_histogram", score.log->skid},
               {"lost", score.log->lost},
               {"dropped", score.log->dropped},
               {"throttled", score.log->throttles}});
  return json;
}

Json kernel_json(const Run& run, const KernelReport& kernel) {
  const LaunchShape& shape = kernel.shape;
  Json json{{"name", kernel.name},
            {"verdict", verdict_on(kernel)},
            {"cycles", kernel.counts.events[Event::GpuCycles]},
            {"seconds", kernel.seconds},
            {"launches", kernel.durations.size()},
            {"duration",
             {{"p50", to_seconds(kernel.percentile(0.5))},
              {"p99", to_seconds(kernel.percentile(0.99))},
              {"max", to_seconds(kernel.percentile(1))}}},
            {"grid", {shape.grid.x, shape.grid.y, shape.grid.z}},
            {"block", {shape.block.x, shape.block.y, shape.block.z}},
            {"registers", shape.registers},
            {"shared_bytes", shape.shared},
            {"local_bytes", shape.local},
            {"spilled_bytes", shape.spilled},
            {"occupancy",
             {{"theoretical", kernel.theoretical_occupancy},
              {"achieved", kernel.achieved_occupancy},
              {"limiter", name_of(shape.limiter)}}},
            {"issue_rate", kernel.issue_rate},
            {"lane_use", kernel.lane_use},
            {"tail", kernel.tail},
            {"sectors_per_request", kernel.sectors_per_request},
            {"passes_per_request", kernel.passes_per_request},
            {"ideal",
             {{"sectors_per_request", kernel.ideal_sectors_per_request},
              {"passes_per_request", kernel.ideal_passes_per_request}}},
            {"l1_hit_rate", kernel.l1_hit_rate},
            {"l2_hit_rate", kernel.l2_hit_rate},
            {"of_peak",
             {{"flops", kernel.flop_use},
              {"l1", kernel.l1_use},
              {"crossbar", kernel.crossbar_use},
              {"l2", kernel.l2_use},
              {"dram", kernel.dram_use}}},
            {"dram_bytes_per_second", kernel.dram_bytes_per_second}};
  for (const Event event : run.events())
    if (is_gpu(event)) json["events"][std::string(name_of(event))] = kernel.counts.events[event];
  for (const auto& [state, share] : kernel.states())
    json["causes"][state_name(state)] = kernel.counts.events[state];
  return json;
}

}  // namespace pmusim
