#include "analysis/score/perf_report.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/score/event_names.h"
#include "analysis/score/report_table.h"
#include "support/quantity.h"

namespace pmusim {
namespace {

constexpr std::string_view kSamplesHeading = "# Samples:";
constexpr std::string_view kPeriodsHeading = "# Event count (approx.):";

bool has_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_heading(const TextLine& line) {
  return line.text.starts_with(kSamplesHeading) && has_text(line.text, " of event");
}

// A table, with what its heading says. The figures are sums over a group's events.
struct Section {
  std::vector<std::string> events;
  double least_samples = 0;
  double sample_unit = 1;  // perf rounds down to thousands or millions
  std::optional<double> periods;
  std::string_view objection;  // why it is no profile of the run
  const TextLine* heading = nullptr;
  ReportTable table;
};

// Such as: # Samples: 12K of events 'anon group { cycles, instructions }'
Section section_under(const TextLine& heading) {
  Section section{.heading = &heading};
  std::string_view rest = heading.text.substr(kSamplesHeading.size());
  std::string_view count = take_word(rest);
  if (const std::size_t unit = std::string_view("KMG").find(count.back()); unit != std::string_view::npos) {
    section.sample_unit = std::pow(1000, unit + 1);
    count.remove_suffix(1);
  }
  section.least_samples = std::min(amount_in(count).value_or(0) * section.sample_unit, 1e18);
  if (has_text(rest, "(time slices:"))
    section.objection = "this report is of a part of the run; leave out --time";
  for (const auto& [open, close] : {std::pair('\'', '\''), std::pair('{', '}')}) {
    rest.remove_prefix(rest.find(open) + 1);
    rest = rest.substr(0, rest.find(close));
  }
  for (const std::string_view name : split_at(rest, ", ")) section.events.emplace_back(name);
  if (section.events.empty()) heading.refuse("an event's name");
  section.table.events = section.events.size();
  return section;
}

void take_comment(const TextLine& line, Section& section) {
  constexpr auto kTitles = std::to_array<std::string_view>(
      {"Overhead", "Self", "Children", "Samples", "Period", "Symbol", "Source:Line"});
  ReportTable& table = section.table;
  if (line.text.starts_with(kPeriodsHeading))
    section.periods = amount_in(trimmed(line.text.substr(kPeriodsHeading.size())));
  else if (line.text.starts_with("# Total weight"))
    section.objection = "this report weighs samples by their latency; leave out --mem-mode";
  else if (line.text.starts_with("# ..") && table.titles != nullptr)
    table.dots = &line;
  else if (table.titles == nullptr && !has_text(line.text, "Lost Samples") &&
           std::ranges::any_of(kTitles, [&](std::string_view title) { return has_text(line.text, title); }))
    table.titles = &line;
}

// A comment ends a table that has titles. What perf prints after it, such as the counts of --threads, is no
// part of the profile.
std::vector<Section> sections_in(TextLines lines) {
  std::vector<Section> sections(1);
  bool has_ended = false;
  for (const TextLine& line : lines) {
    if (is_heading(line)) {
      if (sections.back().heading == nullptr) sections.pop_back();
      sections.push_back(section_under(line));
      has_ended = false;
    } else if (!line.is_comment()) {
      if (!has_ended) sections.back().table.body.push_back(&line);
    } else if (sections.back().table.body.empty()) {
      take_comment(line, sections.back());
    } else {
      has_ended = sections.back().table.titles != nullptr;
    }
  }
  return sections;
}

// The section of the requested event, and its place in that section's group.
std::pair<const Section*, std::size_t> pick_section(const std::vector<Section>& sections,
                                                    const ProfileRequest& request) {
  std::vector<std::string> names;
  std::vector<std::pair<const Section*, std::size_t>> places;
  for (const Section& section : sections) {
    for (std::size_t place = 0; place < section.events.size(); ++place) {
      names.push_back(section.events[place]);
      places.emplace_back(&section, place);
    }
  }
  if (!names.empty()) return places[pick_event(names, request)];
  if (const std::string mixed = request.recording.mixed_events(); !mixed.empty())
    throw Error(
        "{} does not name its event, and the run sampled {}; keep the lines that begin with #, and leave out "
        "--quiet",
        request.name, mixed);
  require_sampled(request);
  return {&sections.front(), 0};
}

// The heading's count is rounded, and a group's is a sum. The sampler that fits it has the event's own.
std::optional<Recording::Tally> tally_behind(const Section& section, const ProfileRequest& request) {
  for (const Recording::Sampler& sampler : request.recording.samplers()) {
    double samples = 0;
    double periods = 0;
    for (const std::string& name : section.events) {
      const Recording::Tally tally = sampler[event_in(name).value_or(request.event)];
      samples += static_cast<double>(tally.samples);
      periods += static_cast<double>(tally.periods);
    }
    if (samples != 0 && samples >= section.least_samples &&
        samples < section.least_samples + section.sample_unit && section.periods.value_or(periods) == periods)
      return sampler[request.event];
  }
  return std::nullopt;
}

// Undoes what a report does to names: -t turns its separator into dots, and -w cuts them short.
class ReportNames {
 public:
  ReportNames(const Recording& recording, const std::string& separator) : recording_(recording) {
    for (const std::string& name : recording.names()) {
      std::string shown = name;
      if (!separator.empty()) std::ranges::replace(shown, separator.front(), '.');
      names_.emplace(shown, name);
    }
  }

  [[nodiscard]] Frame frame_of(const ReportEntry& entry) const {
    const std::optional<std::string> symbol = restored(entry.symbol);
    if (!entry.symbol.empty() && !symbol) refuse_cut(entry, entry.symbol);
    Frame frame = symbol ? frame_in(*symbol, recording_, ToolAddress::Kind::InFile) : Frame{};
    if (entry.source_line.empty()) return frame;
    const Frame source = frame_in(restored(entry.source_line).value_or(""));
    if (source.function == kKernelName) return {.function = source.function};
    frame.line = source.line.empty() ? kNoLine : source.line;
    return frame;
  }

  // Without line data, a whole cell is SYMBOL+OFFSET or DSO[ADDRESS].
  [[nodiscard]] bool has_cut_line(const ReportEntry& entry) const {
    const std::optional<std::string> cell = restored(entry.source_line);
    return !entry.source_line.empty() &&
           (!cell || (frame_in(*cell).line.empty() && cell->find_first_of("+[") == std::string::npos));
  }

  [[noreturn]] static void refuse_cut(const ReportEntry& entry, std::string_view cell) {
    entry.line->fail(
        fmt::format("the name '{}' was cut short; give -w a greater width for its column", cell));
  }

 private:
  // Nothing if it is only the start of a name, or of an address.
  [[nodiscard]] std::optional<std::string> restored(std::string_view cell) const {
    const auto next = names_.lower_bound(std::string(cell));
    if (next != names_.end() && next->first == cell) return next->second;
    if ((next != names_.end() && next->first.starts_with(cell)) ||
        (cell.starts_with("0x") && cell.size() < 18))
      return std::nullopt;
    return std::string(cell);
  }

  const Recording& recording_;
  std::map<std::string, std::string> names_;  // by how the report would show them
};

using Figure = std::optional<double> ReportEntry::*;

// The column with the most digits. Samples will do only if they all have one period.
Figure best_figure(const ReportEntry& entry, const Recording& recording) {
  if (entry.period) return &ReportEntry::period;
  if (entry.samples && recording.period() != 0) return &ReportEntry::samples;
  if (!entry.percent)
    entry.line->fail("the samples of a run with a frequency differ in period; add overhead or period to -F");
  return &ReportEntry::percent;
}

double sum_of(const std::vector<ReportEntry>& entries, Figure figure) {
  double sum = 0;
  for (const ReportEntry& entry : entries) sum += (entry.*figure).value_or(0);
  return sum;
}

// Even without -w, perf may cut the line of a row that has one sample. A few such rows count as having none.
double share_of_cut_lines(const std::vector<ReportEntry>& entries, Figure figure, const ReportNames& names) {
  constexpr double kFew = 0.05;
  const double all = sum_of(entries, figure);
  double cut = 0;
  for (const ReportEntry& entry : entries) {
    if ((entry.*figure).value_or(0) == 0 || !names.has_cut_line(entry)) continue;
    cut += (entry.*figure).value_or(0) / all;
    if (cut > kFew) ReportNames::refuse_cut(entry, entry.source_line);
  }
  return cut;
}

constexpr double kRowRounding = 0.005 / 100;

// Of under 10,000 equal samples, a share with two decimals is that of just one whole number.
void recover_samples(std::vector<ReportEntry>& entries, std::uint64_t samples) {
  const auto all = static_cast<double>(samples);
  const auto count_of = [&](const ReportEntry& entry) { return entry.percent.value_or(0) / 100 * all; };
  const auto is_whole = [&](const ReportEntry& entry) {
    return entry.percent && !entry.samples &&
           std::abs(count_of(entry) - std::round(count_of(entry))) <= 1.001 * kRowRounding * all;
  };
  if (kRowRounding * all < 0.5 && std::ranges::all_of(entries, is_whole))
    for (ReportEntry& entry : entries) entry.samples = std::round(count_of(entry));
}

// The share of the event that the rows cover. A limit or a filter leaves the rest out.
double share_shown(const std::vector<ReportEntry>& entries, const std::optional<Recording::Tally>& tally) {
  const ReportEntry& first = entries.front();
  if (tally && tally->samples == 0) return 1;
  if (tally && first.period)
    return sum_of(entries, &ReportEntry::period) / static_cast<double>(tally->periods);
  if (tally && first.samples)
    return sum_of(entries, &ReportEntry::samples) / static_cast<double>(tally->samples);
  if (!first.percent) return 1;
  const double shown = sum_of(entries, &ReportEntry::percent) / 100;
  return std::abs(shown - 1) <= kRowRounding * static_cast<double>(entries.size()) ? 1 : shown;
}

}  // namespace

bool is_perf_report(TextLines lines) {
  if (std::ranges::any_of(lines, is_heading)) return true;
  const auto first = std::ranges::find_if_not(lines, &TextLine::is_comment);
  if (first == lines.end()) return false;
  const std::string_view text = trimmed(first->text);
  return percent_in(text.substr(0, text.find('%') + 1)) || symbol_in(text);
}

Profile parse_perf_report(TextLines lines, const ProfileRequest& request) {
  const std::vector<Section> sections = sections_in(lines);
  const auto [section, place] = pick_section(sections, request);
  const ReportTable& table = section->table;
  if (!section->objection.empty()) lines.front().fail(section->objection);
  if (table.body.empty()) return {.samples = 0};
  if (table.titles == nullptr && section->heading != nullptr && table.events > 1)
    section->heading->fail("this group's table has no column Overhead, Samples or Period");
  std::vector<ReportEntry> entries = table.titles ? table.entries(place) : untitled_entries(table.body);
  if (entries.empty()) table.body.front()->refuse("a row that fits the columns' titles");

  const std::optional<Recording::Tally> tally = tally_behind(*section, request);
  if (tally && request.recording.period() != 0) recover_samples(entries, tally->samples);

  Profile profile{.is_from_outside = true};
  const ReportNames names(request.recording, table.separator());
  const Figure figure = best_figure(entries.front(), request.recording);
  for (const ReportEntry& entry : entries)
    if (const double weight = (entry.*figure).value_or(0); weight != 0)
      profile.weights[{names.frame_of(entry)}] += weight;
  profile.doubt = share_of_cut_lines(entries, figure, names);
  if (figure == &ReportEntry::percent)
    profile.doubt += kRowRounding * static_cast<double>(entries.size()) / 2;

  const double shown = share_shown(entries, tally);
  if (shown > 1.01)
    entries.back().line->fail(
        fmt::format("the shares add up to {:.0f}%; give one event's, without callees'", 100 * shown));
  if (shown > 0 && shown < 1) {
    profile.weights[{{.function = std::string(kNotShown)}}] = sum_of(entries, figure) * (1 / shown - 1);
    profile.doubt += 1 - shown;
  }

  const double counted =
      std::max(sum_of(entries, &ReportEntry::samples), table.events == 1 ? section->least_samples : 0);
  if (tally)
    profile.samples = tally->samples;
  else if (counted > 0 && counted < 1e18)
    profile.samples = static_cast<std::uint64_t>(counted);
  return profile;
}

}  // namespace pmusim
