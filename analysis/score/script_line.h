// One line of `perf script`. Whatever the order of -F, perf prints a sample's fields in one order, each in a
// width of its own (tools/perf/builtin-script.c):
//
//   comm pid/tid [cpu] misc time: period event: flags addr data_src weight ip sym+off (dso) branches insn
//
// With call chains, each frame has a line from `ip` to `dso`, behind a tab. `srcline` follows on its own
// line.
#pragma once

#include <optional>
#include <string_view>

#include "analysis/score/profile.h"

namespace pmusim {

struct ScriptFrame {
  ToolAddress address;
  bool inlined = false;

  [[nodiscard]] Frame located_in(const Recording& recording) const {
    return {recording.locate(address), address.function, "", inlined};
  }
};

// A sample's first line, which may lack any field.
struct SampleLine {
  bool has_time = false;
  std::optional<double> period;
  std::string_view event;
  std::optional<ScriptFrame> frame;
  bool hides_address = false;  // it has branches, and no address stands apart from them

  // Whether it has a field that no other kind of line has.
  [[nodiscard]] bool is_marked() const { return has_time || !event.empty(); }
};

SampleLine sample_line_in(std::string_view text);

// The frame on a line that begins with its address.
std::optional<ScriptFrame> chain_frame_in(std::string_view text);
// Whether it is indented as perf indents a frame, with a tab or the spaces that one becomes.
bool is_indented_as_frame(std::string_view text);

// Lines that only add to the sample above: source lines and code, and the fields that follow a chain.
bool is_supplement(std::string_view text, bool follows_chain);

}  // namespace pmusim
