#include "analysis/page/page.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "analysis/json/rows.h"
#include "analysis/json/views_json.h"
#include "analysis/page/flame_data.h"
#include "analysis/page/html.h"
#include "analysis/run/outcome.h"
#include "analysis/run/user_frames.h"
#include "analysis/suspects/verdict.h"
#include "pmu/dictionary/dictionary.h"
#include "sim/machine/parameters.h"
#include "sim/run/run_folder.h"

namespace pmusim {
namespace {

template <class Row>
std::vector<Row> first_of(std::vector<Row> rows, std::size_t most) {
  rows.resize(std::min(rows.size(), most));
  return rows;
}

Json opening_json(const Run& run) {
  Json json{{"suspect", nullptr}, {"ranking", nullptr}, {"caveat", text_or_null(caveat_of(run.record()))}};
  if (const std::optional<GuestFault>& fault = run.record().fault; fault && fault->deadlock.empty()) {
    const UserFrame frame = user_frame(run.places(), stack_addresses(fault->address, fault->callers));
    json["place"] = frame.function + (frame.line.empty() ? "" : ", at " + frame.line);
  }
  if (const std::optional<Suspect> suspect = likeliest_suspect(run)) {
    const Cause cause = suspect->cause.value_or(Cause::Base);
    json["suspect"] = {{"cause", name_of(cause)},
                       {"function", suspect->scope == Scope::Function ? Json(suspect->function) : Json()},
                       {"charged", suspect->charged},
                       {"advice", advice_for(cause)}};
  }
  if (const std::filesystem::path file = run.folder() / kRankingFile; std::filesystem::exists(file))
    json.update({{"ranking", read_json<Json>(file)}, {"worthwhile", kWorthwhileSpeedup}});
  return json;
}

// For each event that was sampled, its hot places with every sampler's share.
Json hot_places_json(const Run& run, const std::vector<Score>& scores) {
  constexpr std::size_t kMostRows = 15;
  Json json = Json::array();
  for (const Event event : run.record().envelope.spec.sampling.events) {
    for (const auto& [grouping, grain] :
         {std::pair(Grouping::Function, Grain::Function), std::pair(Grouping::Line, Grain::Line)}) {
      if (run.truth().total.events[event] == 0) continue;
      Json& table = json.emplace_back(
          Json{{"event", name_of(event)}, {"by", kGrainNames[grain]}, {"rows", Json::array()}});
      const Breakdown breakdown(run, grouping, event);
      for (std::size_t index = 0; index < std::min(breakdown.size(), kMostRows); ++index) {
        const ReportRow row = breakdown[index];
        const double exact = ratio(row.counts.events[event], run.truth().total.events[event]);
        if (exact < 0.002) break;
        Json& cells = table["rows"].emplace_back(Json{{"name", row.name},
                                                      {"function", row.function.value_or(row.name)},
                                                      {"exact", exact},
                                                      {"cause", main_reason(row.counts, event).first},
                                                      {"sampled", Json::object()}});
        for (const Score& score : scores)
          if (score.event == event) cells["sampled"][score.profile] = score.share_of(grain, row.name);
      }
    }
  }
  return json;
}

// Of a long function, only the hottest instructions and their neighbours.
Json annotations_json(const Run& run) {
  constexpr std::size_t kMostFunctions = 8;
  constexpr std::size_t kMostRows = 600;
  Json json = Json::array();
  for (const Event event : {Event::GpuWarpCycles, Event::CpuCycles}) {
    if (run.truth().total.events[event] == 0) continue;
    Annotator annotator(run, event);
    for (const ModuleAddr function : first_of(annotator.functions(), kMostFunctions)) {
      Annotation annotation = annotator.annotate(function);
      for (std::vector<Annotation::Row>* rows : {&annotation.lines, &annotation.instructions}) {
        if (rows->size() <= kMostRows) continue;
        const std::size_t hottest =
            std::ranges::max_element(*rows, {}, &Annotation::Row::exact) - rows->begin();
        const auto first =
            rows->begin() +
            static_cast<std::ptrdiff_t>(std::clamp(hottest, kMostRows / 2, rows->size() - kMostRows / 2) -
                                        kMostRows / 2);
        *rows = {first, first + kMostRows};
        annotation.note += " Only the rows round the hottest are shown; pmusim annotate has them all.";
      }
      json.push_back(annotation);
    }
  }
  return json;
}

Json timeline_json(const Run& run, const Timeline& timeline) {
  Json json{{"slices", slice_rows(run, timeline, timeline.slices.size())},
            {"bin", to_seconds(timeline.bin)},
            {"phases", Json::array()},
            {"threads", Json::array()},
            {"device", Json::array()},
            {"messages", Json::array()}};
  for (const auto& [sender, receiver, sent, arrived, size] : timeline.messages)
    json["messages"].push_back({sender, receiver, to_seconds(sent), to_seconds(arrived), size});
  for (const auto& [start, phase] : timeline.phases)
    json["phases"].push_back({{"start", to_seconds(start)}, {"name", run.phase_name(phase)}});
  for (std::uint32_t thread = 0; thread < timeline.thread_bins.size(); ++thread) {
    Json& row = json["threads"].emplace_back(
        Json{{"name", run.thread_name(ThreadId{thread})}, {"bins", Json::array()}});
    for (const auto& [running, runnable, blocked] : timeline.thread_bins[thread])
      row["bins"].push_back(
          {running * 100 / timeline.bin, runnable * 100 / timeline.bin, blocked * 100 / timeline.bin});
  }
  for (const auto& [work, kernel, stream, start, end] : run.truth().device_spans)
    json["device"].push_back(
        {{"name", work == Work::Kernel ? run.places().name_at(Level::Function, kernel) : name_of(work)},
         {"is_kernel", work == Work::Kernel},
         {"stream", stream},
         {"start", to_seconds(start)},
         {"end", to_seconds(end)}});
  return json;
}

Json top_down_json(const Run& run, const Timeline& timeline) {
  constexpr std::size_t kMostOfAKind = 8;
  Json json = Json::array();
  const auto add = [&](const std::string& name, const TopDownScope& scope) {
    json.push_back({{"name", name}, {"rows", top_down(run, timeline, scope)}});
  };
  add("the whole run", {});
  for (std::size_t phase = 0;
       phase < std::min(run.truth().phases.size(), kMostOfAKind) && run.truth().phases.size() > 1; ++phase)
    if (run.truth().phases[phase].elapsed != 0_ps)
      add("phase " + run.phase_name(static_cast<PhaseId>(phase)), {.phase = static_cast<PhaseId>(phase)});
  const Breakdown threads(run, Grouping::Thread);
  for (std::size_t index = 0; index < std::min(threads.size(), kMostOfAKind) && threads.size() > 1; ++index)
    add(threads[index].name, {.thread = threads[index].thread});
  const Breakdown functions(run, Grouping::Function);
  for (std::size_t index = 0; index < std::min(functions.size(), kMostOfAKind); ++index)
    if (const ReportRow row = functions[index]; row.counts.events[Event::CpuCycles] != 0)
      add("function " + row.name, {.functions = {row.place.address}});
  return json;
}

}  // namespace

std::string run_page(const Run& run, const std::vector<Score>& scores, const CeilingSource& ceilings,
                     const Run* base) {
  const RunRecord& record = run.record();
  const Timeline timeline = timeline_of(run);
  const std::vector<StackNode> tree = stack_tree(run);
  Json data{{"run", Json::parse(to_json_text(record))},
            {"verdict", opening_json(run)},
            {"topdown", top_down_json(run, timeline)},
            {"hot", hot_places_json(run, scores)},
            {"flame", flame_json(run, tree, scores, base)},
            {"calls", first_of(call_graph(run, tree, Event::CpuCycles), 60)},
            {"annotations", annotations_json(run)},
            {"timeline", timeline_json(run, timeline)},
            {"roofline", is_complete(record.ending) ? roofline_of(run, ceilings) : Roofline()},
            {"checks", consistency_checks(run)},
            {"comparison", base ? Json(compare(*base, run)) : Json()}};
  for (const char* name : {"scores", "shared", "waits", "kernels", "transfers"}) data[name] = Json::array();
  for (const Score& score : scores) data["scores"].push_back(score_json(score, 0.01));
  for (const SharedLine& line : find_shared_lines(run, 5)) data["shared"].push_back(shared_line_json(line));
  for (const WaitGroup& wait : first_of(group_waits(run), 10)) data["waits"].push_back(wait_json(wait));
  for (const KernelReport& kernel : first_of(kernel_reports(run), 20))
    data["kernels"].push_back(kernel_json(run, kernel));
  for (const TransferReport& transfer : first_of(transfer_reports(run), 20))
    data["transfers"].push_back({{"work", name_of(transfer.work)},
                                 {"function", transfer.call.function},
                                 {"line", transfer.call.line},
                                 {"count", transfer.count},
                                 {"bytes", transfer.size},
                                 {"seconds", to_seconds(transfer.elapsed)}});
  for (const ParameterInfo& parameter : describe_parameters(load_machine(run.folder() / kMachineFile)))
    data["machine"][parameter.key] = parameter.value;
  return html_page(record.envelope.workload, data,
                   {"elements", "frame", "summary", "comparison", "flame", "timeline", "code", "roofline",
                    "parallel", "machine", "run"});
}

}  // namespace pmusim
