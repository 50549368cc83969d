
#include <optional>
#include <string>
#include <vector>

#include "analysis/suspects/code.h"
#include "cli/text/view_text.h"
#include "cli/view_options.h"
#include "pmu/dictionary/dictionary.h"

namespace pmusim {

int annotate_command(const Words& words) {
  ViewOptions view;
  std::optional<std::string> function;
  std::optional<std::string> event;
  bool instructions = false;
  const std::optional<Run> run = view.open(
      {"annotate",
       "[RUN] [OPTIONS]",
       "Shows a function's source or instructions, with their true and sampled shares side by side.",
       {{"--function", "NAME", "The function (default: the hottest)", &function},
        {"--asm", "", "Show the instructions", &instructions},
        {"-e, --event", "EVENT", "Count this instead of cycles", &event}},
       "\n  pmusim annotate\n  pmusim annotate --function main --asm -e branch-misses\n"},
      words);
  if (!run) return 0;
  const auto& total = run->truth().total.events;
  const Event usual =
      total[Event::GpuWarpCycles] > total[Event::CpuCycles] ? Event::GpuWarpCycles : Event::CpuCycles;
  const Event counted = event ? parse_event(*event) : usual;
  Annotator annotator(*run, counted);
  std::vector<ModuleAddr> starts = annotator.functions();
  if (function)
    std::erase_if(starts, [named = code_named(*run, *function, Level::Function)](ModuleAddr start) {
      return !named.code.contains(start);
    });
  if (starts.empty())
    throw Error("{} counted no {}; -e names another event", function.value_or(run->folder().string()),
                name_of(counted));
  return view.show(*run, annotator.annotate(starts.front()),
                   [&](const Annotation& annotation) { return annotation_text(annotation, instructions); });
}

}  // namespace pmusim
