#include "pmu/sampling/config.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pmu/dictionary/dictionary.h"
#include "pmu/sampling/capture_rule.h"
#include "support/embedded.h"
#include "support/fields.h"
#include "support/suggest.h"

namespace pmusim {
namespace {

constexpr auto kSamplers = std::to_array<EmbeddedFile>({
#include "samplers.inc"
});

std::vector<std::string> trigger_names() { return {"event", "cycles", "operations", "time", "warps"}; }
std::vector<std::string> capture_names() { return {"owner", "interrupt", "next-event", "dispatch", "added"}; }
std::vector<std::string> jitter_names() { return {"none", "start", "reload"}; }
std::vector<std::string> weight_names() { return {"access", "miss", "operation"}; }

struct Added {
  std::string keys;
  CaptureRuleMaker make;
};

std::map<std::string, Added>& added_samplers() {
  static std::map<std::string, Added> samplers;
  return samplers;
}

TomlNode built_in(const std::string& name, const std::string& asker) {
  if (added_samplers().contains(name))
    return parse_toml(added_samplers()[name].keys + "\ncapture = \"added\"", "sampler " + name);
  if (const auto text = find_embedded(kSamplers, name)) return parse_toml(*text, "sampler " + name);
  throw Error("{}unknown sampler '{}'; did you mean '{}'?", asker, name, nearest(name, sampler_names()));
}

void set_key(TomlNode& table, const TomlNode& value) {
  std::erase_if(table.children, [&](const TomlNode& old) { return old.key == value.key; });
  table.children.push_back(value);
}

TomlNode read_sampler_file(const std::string& file) {
  const TomlNode own = parse_toml(read_toml_text(file), file);
  const TomlNode* extends = own.find("extends");
  TomlNode table = extends ? built_in(extends->text, extends->place() + ": ") : built_in("interrupt", "");
  for (const TomlNode& value : own.children) set_key(table, value);
  return table;
}

}  // namespace

void add_sampler(const std::string& name, const std::string& keys, CaptureRuleMaker make) {
  added_samplers()[name] = {keys, std::move(make)};
}

std::unique_ptr<CaptureRule> make_capture_rule(const std::string& name) {
  if (!added_samplers().contains(name))
    throw Error("sampler {} needs the program that added it to pmusim", name);
  return added_samplers()[name].make();
}

// One that counts something else can only keep or drop the instruction that it finds.
bool SamplerConfig::can_sample(Event event) const {
  if (trigger == Trigger::Warps) return event == Event::GpuWarpCycles || is_warp_state(event);
  if (is_gpu(event)) return false;
  if (counts(event) || is_time(event)) return true;
  return capture == Capture::Dispatch && !counts_stalls_or_slots(event);
}

Event SamplerConfig::recorded_event(Event event) const {
  return trigger == Trigger::Operations && is_time(event) ? Event::Instructions : event;
}

bool SamplerConfig::counts(Event event) const {
  if (trigger == Trigger::Operations) return event == Event::Instructions;
  return trigger == Trigger::Event || trigger == Trigger::Warps || is_time(event);
}

SamplingPlan plan_for(const SamplerConfig& sampler, SamplingPlan plan) {
  const bool of_gpu = sampler.trigger == Trigger::Warps;
  for (const Event asked : std::exchange(plan.events, {}))
    if (const Event event = sampler.recorded_event(asked);
        is_gpu(event) == of_gpu && std::ranges::count(plan.events, event) == 0)
      plan.events.push_back(event);
  if (plan.call_stacks && sampler.stacks == Unwinder::Dwarf) plan.stack_dump = sampler.stack_dump;
  return of_gpu ? SamplingPlan{plan.events, sampler.period} : plan;
}

std::vector<std::string> sampler_names() {
  std::vector<std::string> names = embedded_names(kSamplers);
  for (const auto& [name, added] : added_samplers()) names.push_back(name);
  return names;
}

const std::vector<std::string>& unwinder_names() {
  static const std::vector<std::string> names{"exact", "frame-pointer", "linux-frame-pointer",
                                              "branch-record", "dwarf"};
  return names;
}

SamplerConfig load_sampler(const std::string& source) {
  const bool is_file = is_toml(source);
  const std::string base = is_file ? source : source.substr(0, source.find(':'));
  TomlNode table = is_toml(base) ? read_sampler_file(base) : built_in(base, "");
  for (const auto letters : std::views::split(std::string_view(source).substr(base.size()), ':')) {
    const std::string change(letters.begin(), letters.end());
    const std::size_t equals = change.find('=');
    if (change.empty()) continue;
    if (equals == std::string::npos) throw Error("the sampler {}: write NAME:KEY=VALUE", source);
    set_key(table, {TomlNode::Kind::String,
                    change.substr(0, equals),
                    change.substr(equals + 1),
                    {},
                    "the sampler " + source});
  }
  return read_sampler(std::filesystem::path(base).stem(), table);
}

SamplerConfig read_sampler(const std::string& name, const TomlNode& table) {
  constexpr std::uint64_t kMost = 1'000'000'000'000;
  const Fields fields(table, "a sampler",
                      {"description", "extends", "trigger", "capture", "delay", "period", "random_period",
                       "jitter", "jitter_bits", "memory", "weight", "min_latency", "stacks", "stack_dump",
                       "branch_records", "max_rate", "buffer", "records_per_interrupt"});
  SamplerConfig sampler{
      .name = name,
      .description = fields.text("description"),
      .trigger = static_cast<Trigger>(fields.choice("trigger", trigger_names(), 0)),
      .capture = static_cast<Capture>(fields.choice("capture", capture_names(), 0)),
      .period = fields.count("period", 512, 1, kMost),
      .random_period = fields.flag("random_period"),
      .jitter = static_cast<Jitter>(fields.choice("jitter", jitter_names(), 0)),
      .jitter_bits = static_cast<unsigned>(fields.count("jitter_bits", 8, 1, 32)),
      .memory = fields.flag("memory"),
      .weight = static_cast<Weight>(fields.choice("weight", weight_names(), 0)),
      .min_latency = Cycles{fields.count("min_latency", 0, 0, 100'000)},
      .stacks = static_cast<Unwinder>(fields.choice("stacks", unwinder_names(), 0)),
      .stack_dump =
          round_up(Bytes{fields.count("stack_dump", raw(kUsualStackDump), 1, raw(kLargestStackDump))}, 8_B),
      .branch_records = static_cast<unsigned>(fields.count("branch_records", 32, 1, 256)),
      .max_rate = fields.count("max_rate", 0, 0, kMost),
      .buffer = fields.count("buffer", 0, 0, kMost),
      .records_per_interrupt = fields.count("records_per_interrupt", 1, 1, kMost)};
  if (fields.find("delay")) sampler.delay = Cycles{fields.count("delay", 0, 0, 100'000)};
  return sampler;
}

std::string to_toml(const SamplerConfig& sampler) {
  return fmt::format(
      "trigger = \"{}\"\ncapture = \"{}\"\n{}{}random_period = {}\n"
      "jitter = \"{}\"\njitter_bits = {}\nmemory = {}\nweight = \"{}\"\nmin_latency = {}\nstacks = \"{}\"\n"
      "{}branch_records = {}\nmax_rate = {}\nbuffer = {}\nrecords_per_interrupt = {}\n",
      trigger_names()[raw(sampler.trigger)], capture_names()[raw(sampler.capture)],
      sampler.delay ? fmt::format("delay = {}\n", raw(*sampler.delay)) : "",
      sampler.trigger == Trigger::Warps ? fmt::format("period = {}\n", sampler.period) : "",
      sampler.random_period, jitter_names()[raw(sampler.jitter)], sampler.jitter_bits, sampler.memory,
      weight_names()[raw(sampler.weight)], raw(sampler.min_latency), unwinder_names()[raw(sampler.stacks)],
      sampler.stacks == Unwinder::Dwarf ? fmt::format("stack_dump = {}\n", raw(sampler.stack_dump)) : "",
      sampler.branch_records, sampler.max_rate, sampler.buffer, sampler.records_per_interrupt);
}

}  // namespace pmusim
