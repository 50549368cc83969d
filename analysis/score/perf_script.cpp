#include "analysis/score/perf_script.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/score/event_names.h"
#include "analysis/score/script_line.h"

namespace pmusim {
namespace {

// In a call chain, perf 6.1 prints offsets in the module's file, and perf 6.12 addresses. Nothing in the
// text says which, so the reading that finds more instructions that ran is taken.
bool chains_have_offsets(TextLines lines, const Recording& recording) {
  constexpr int kClearLead = 1000;
  const auto vote = [&](ToolAddress address, ToolAddress::Kind kind) {
    address.kind = kind;
    return recording.has_run(recording.locate(address)) ? 1 : 0;
  };
  int lead = 0;
  for (const TextLine& line : lines) {
    if (const auto frame = is_indented_as_frame(line.text) ? chain_frame_in(line.text) : std::nullopt)
      lead += vote(frame->address, ToolAddress::Kind::InFile) -
              vote(frame->address, ToolAddress::Kind::InProcess);
    if (std::abs(lead) == kClearLead) break;
  }
  return lead >= 0;
}

// Gathers lines into samples, and those into a profile for each event.
class ScriptReader {
 public:
  ScriptReader(const ProfileRequest& request, bool has_offsets)
      : request_(request), has_offsets_(has_offsets) {}

  void take(const TextLine& line, const TextLine* next);
  Profile finish();

 private:
  struct OpenSample {
    const TextLine* first = nullptr;
    SampleLine fields;
    Frames chain;
    bool has_own_line = true;  // or else only a blank line parts its chain from the last
  };

  bool take_frame(const TextLine& line, bool follows);
  void close_sample();
  void check_addresses(const Profile& profile) const;
  void check_lone_event(const Profile& profile) const;

  const ProfileRequest& request_;
  bool has_offsets_;
  std::optional<OpenSample> open_;
  std::size_t last_line_ = 0;
  std::map<std::string, Profile> events_;  // by name, which is empty without that field
  bool lacks_periods_ = false;
};

void ScriptReader::take(const TextLine& line, const TextLine* next) {
  const bool follows = std::exchange(last_line_, line.number) + 1 == line.number;
  const bool leads_chain = next != nullptr && next->number == line.number + 1 && next->text.starts_with('\t');
  if ((line.is_comment() && !leads_chain) || line.text.find("PERF_RECORD_") != std::string_view::npos ||
      take_frame(line, follows))
    return;
  if (line.text.starts_with('\t'))
    line.refuse("an address and a symbol, as in a call chain without brstackinsn");

  const bool may_add = open_ && is_supplement(line.text, follows && !open_->chain.empty());
  SampleLine fields = may_add && line.text.starts_with('|') ? SampleLine{} : sample_line_in(line.text);
  if (may_add && !fields.frame && (!fields.is_marked() || !leads_chain)) {
    if (line.text.ends_with(" (inlined)") && !open_->chain.empty()) open_->chain.back().inlined = true;
    return;
  }
  close_sample();
  open_ = {&line, std::move(fields)};
}

bool ScriptReader::take_frame(const TextLine& line, bool follows) {
  const bool awaits_chain = open_ && follows && open_->fields.is_marked() && !open_->fields.frame;
  if (!is_indented_as_frame(line.text) &&
      (!awaits_chain || !line.text.starts_with(' ') || sample_line_in(line.text).is_marked()))
    return false;
  std::optional<ScriptFrame> frame = chain_frame_in(line.text);
  if (!frame) return false;
  if (!open_ || (!open_->has_own_line && !follows)) {
    close_sample();
    open_ = {.first = &line, .has_own_line = false};
  }
  // A caller's address is that of the instruction after its call.
  Frames& chain = open_->chain;
  const bool is_caller = std::ranges::any_of(chain, [](const Frame& inner) { return !inner.inlined; });
  frame->address.value -= is_caller ? 1 : 0;
  if (has_offsets_) frame->address.kind = ToolAddress::Kind::InFile;
  chain.push_back(frame->located_in(request_.recording));
  return true;
}

void ScriptReader::close_sample() {
  if (!open_) return;
  auto& [first, fields, chain, has_own_line] = *open_;
  if (chain.empty() && fields.frame) chain.push_back(fields.frame->located_in(request_.recording));
  if (chain.empty() && fields.hides_address)
    first->fail("no address stands apart from these branches; -F needs ip, and with brstacksym also sym");
  if (chain.empty())
    first->refuse(fields.is_marked() ? "a sample's address, for which -F needs ip"
                                     : "folded stacks (a;b;c 12), the text of perf report, or that of perf "
                                       "script with ip among its fields");
  Profile& profile = events_[std::string(fields.event)];
  profile.weights[chain] += fields.period.value_or(1);
  profile.samples = profile.samples.value_or(0) + 1;
  lacks_periods_ |= !fields.period;
  open_.reset();
}

// Without ip, the fields addr and weight can stand where it would.
void ScriptReader::check_addresses(const Profile& profile) const {
  double plausible = 0;
  for (const auto& [frames, weight] : profile.weights)
    if (const Frame& leaf = frames.front(); !leaf.function.empty() || frames.size() > 1 ||
                                            request_.recording.is_code(leaf.address.value_or(ModuleAddr{})))
      plausible += weight;
  if (plausible < profile.total() / 2)
    throw Error(
        "most addresses in {} are in none of the program's functions; -F needs ip, and the run must be the "
        "one that it came from",
        request_.name);
}

// Samples that name no event are the requested one's only if the run mixed none, or they are as many as it
// has.
void ScriptReader::check_lone_event(const Profile& profile) const {
  const Recording& recording = request_.recording;
  const auto took_as_many = [&](const Recording::Sampler& sampler) {
    return sampler[request_.event].samples == profile.samples;
  };
  if (const std::string mixed = recording.mixed_events();
      !mixed.empty() && std::ranges::none_of(recording.samplers(), took_as_many))
    throw Error("{} does not name its samples' events, and the run sampled {}; add event to -F",
                request_.name, mixed);
  require_sampled(request_);
}

Profile ScriptReader::finish() {
  close_sample();
  if (events_.empty()) return {.samples = 0};
  std::vector<std::string> names;
  names.reserve(events_.size());
  for (const auto& [name, profile] : events_) names.push_back(name);
  if (names.front().empty() && names.size() > 1)
    throw Error("only some samples in {} name their event; give every type of event the same -F",
                request_.name);
  Profile profile = std::move(events_[names.front().empty() ? "" : names[pick_event(names, request_)]]);
  check_addresses(profile);
  if (names.front().empty()) check_lone_event(profile);
  if (lacks_periods_ && request_.recording.period() == 0)
    throw Error("{} has no periods, and those of a run with a frequency differ; add period to -F",
                request_.name);
  profile.is_from_outside = true;
  return profile;
}

}  // namespace

Profile parse_perf_script(TextLines lines, const ProfileRequest& request) {
  ScriptReader reader(request, chains_have_offsets(lines, request.recording));
  for (std::size_t index = 0; index < lines.size(); ++index)
    reader.take(lines[index], index + 1 < lines.size() ? &lines[index + 1] : nullptr);
  return reader.finish();
}

}  // namespace pmusim
