#include "analysis/export/export.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/page/page.h"
#include "cli/view_options.h"
#include "pmu/dictionary/dictionary.h"
#include "sim/run/run_folder.h"
#include "studies/report/ceilings.h"
#include "support/file.h"

namespace pmusim {
namespace {

constexpr std::string_view kExportExamples = R"(
  pmusim export --to folded -e LLC-load-misses | flamegraph.pl > misses.svg
  pmusim export --to pprof -o truth.pb.gz && go tool pprof -top truth.pb.gz
  pmusim export --to trace -o trace.json
)";

const SamplerConfig& sampler_named(const Run& run, const std::string& name) {
  const std::vector<SamplerConfig>& samplers = run.record().envelope.spec.samplers;
  return samplers.at(parse_choice("sampler of this run", name, names_in(samplers)));
}

Event usual_event(const Run& run, const std::optional<std::string>& sampler) {
  return sampler ? sampler_named(run, *sampler).recorded_event(Event::CpuCycles) : Event::CpuCycles;
}

StackSource stacks_of(const Run& run, Event event, const std::optional<std::string>& sampler) {
  if (sampler)
    return sampled_stacks(read_samples(
        run, run.folder() / samples_file(run.record().envelope.spec.samplers, sampler_named(run, *sampler)),
        event));
  warn_if_folded(run);
  return exact_stacks(run, event);
}

// An export must not overwrite one of the run's own files.
void refuse_results(const Run& run, const std::filesystem::path& output) {
  namespace fs = std::filesystem;
  if (fs::exists(output) && output.filename() != kPageFile &&
      fs::equivalent(fs::canonical(output).parent_path(), run.folder()) &&
      std::ranges::count(results_in(run.folder()), output.filename().string()) != 0)
    throw Error("-o {}: that is a file of the run", output.string());
}

}  // namespace

int export_command(const Words& words) {
  std::optional<std::string> format;
  std::optional<std::string> output;
  std::optional<std::string> event;
  std::optional<std::string> sampler;
  std::optional<std::string> against;
  const std::optional<Words> operands = parse_options(
      {"export",
       "[RUN] --to FORMAT [OPTIONS]",
       "Writes a run in another tool's format. RUN is a run folder, by default the newest under runs/.",
       {{"--to", "FORMAT", "folded, pprof, trace (for Perfetto) or html", &format},
        {"-o, --output", "FILE", "Where to write it (default: standard output)", &output},
        {"-e, --event", "EVENT", "For folded and pprof: count this instead of cycles", &event},
        {"--sampler", "NAME", "For those two: this sampler's profile instead of the truth", &sampler},
        {"--against", "RUN", "For html: compare with this earlier run", &against}},
       kExportExamples},
      words);
  if (!operands) return 0;
  constexpr std::array<std::string_view, 4> kFormats{"folded", "pprof", "trace", "html"};
  if (!format) throw Error("export needs --to, with one of: {}", fmt::join(kFormats, ", "));
  const bool is_profile = parse_choice("format", *format, kFormats) < 2;
  if (((event || sampler) && !is_profile) || (against && format != "html"))
    throw Error("-e and --sampler go with folded and pprof, and --against with html");
  if (format == "pprof" && !output && isatty(STDOUT_FILENO) != 0)
    throw Error("pprof's format is not text; name a file with -o");

  const Run run(chosen_run(*operands, false));
  warn_of_caveats(run.folder(), run.record());
  if (output) refuse_results(run, *output);
  const std::optional<Run> base = against ? std::optional<Run>(std::in_place, *against) : std::nullopt;
  const Event counted = event ? parse_event(*event) : usual_event(run, sampler);
  std::string bytes;
  if (is_profile)
    bytes = format == "folded" ? folded_text(run, stacks_of(run, counted, sampler))
                               : pprof_bytes(run, stacks_of(run, counted, sampler), counted);
  else
    bytes = format == "trace" ? trace_text(run)
                              : run_page(run, score_samplers(run), ceilings_of, base ? &*base : nullptr);
  if (output)
    write_file(*output, bytes);
  else
    fmt::print("{}", bytes);
  return 0;
}

}  // namespace pmusim
