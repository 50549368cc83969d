// A run can have millions of instructions and stacks, so their rows are read straight from the parser.
#include <rapidjson/error/en.h>
#include <rapidjson/filereadstream.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sim/run/counts_json.h"
#include "sim/run/truth_file.h"
#include "support/file.h"

namespace pmusim {
namespace {

template <class Enum>
std::vector<Enum> keys_from(const Json& json) {
  std::vector<Enum> keys;
  for (const auto& item : json.items()) keys.push_back(named<Enum>(item.key()));
  return keys;
}

Counts row_counts_from(const Json& row) {
  return {counts_from<Event>(row.at("events")), counts_from<Cause>(row.at("causes")),
          counts_from<Leaf>(row.value("lost_slots", Json::object()))};
}

Dim3 sides_from(const Json& json) { return {json.at(0), json.at(1), json.at(2)}; }

// Rows refer only to those before them.
StackId checked(const Truth& truth, StackId id) {
  if (id != StackId::None && raw(id) >= truth.stacks.size())
    throw Error("it is damaged: stack {} is not an earlier stack", raw(id));
  return id;
}

PhaseId checked(const Truth& truth, PhaseId id) {
  if (raw(id) >= truth.phases.size()) throw Error("it is damaged: there is no phase {}", raw(id));
  return id;
}

struct RowReader {
  const Truth& truth;
  const Json& row;

  const Json& operator[](const char* key) const { return row.at(key); }

  [[nodiscard]] StackId stack(const char* key) const { return checked(truth, id_from<StackId>(row.at(key))); }
  [[nodiscard]] PhaseId phase() const { return checked(truth, row.at("phase").get<PhaseId>()); }
};

void read_row(Truth& truth, const std::string& section, const Json& json) {
  const RowReader row{truth, json};
  if (section == "phases") {
    truth.phases.push_back({row["name"], row["picoseconds"]});
  } else if (section == "thread_names") {
    truth.thread_names[row["thread"]] = row["name"];
  } else if (section == "processes") {
    Truth::ProcessRow& process =
        truth.processes.emplace_back(row["process"], id_from<ProcessId>(row["parent"]), row["name"],
                                     row["status"].get<std::optional<int>>(), row["threads"]);
    for (const Json& load : row["loads"])
      process.loads.push_back({load.at("module"), load.at("begin"), load.at("end"), load.at("bias")});
  } else if (section == "folded") {
    truth.folded.push_back({row.phase(), row["function"], row["cycles"]});
  } else if (section == "threads") {
    truth.threads.push_back(
        {row["thread"], row.phase(), row_counts_from(json), row["running"], row["runnable"], row["blocked"]});
  } else if (section == "waits") {
    truth.waits.push_back({row["thread"], row.phase(), named<WaitKind>(row["kind"].get<std::string>()),
                           row.stack("stack"), row["address"], id_from<ThreadId>(row["waker"]),
                           row.stack("waker_stack"), row.stack("waited_for"), row["count"], row["blocked"]});
  } else if (section == "device") {
    if (row["callers"].empty()) throw Error("it is damaged: a command of the GPU has no caller");
    truth.device.push_back(
        {named<Work>(row["work"].get<std::string>()),
         {row["kernel"], sides_from(row["grid"]), sides_from(row["block"]), row["registers"], row["shared"],
          row["blocks_per_sm"], named<Limiter>(row["limiter"].get<std::string>()), json.value("local", 0_B),
          json.value("spilled", 0_B)},
         row["thread"],
         row.phase(),
         row["callers"],
         row["durations"],
         row["size"],
         row["idle_before"],
         row_counts_from(json)});
  } else if (section == "device_spans") {
    truth.device_spans.push_back({named<Work>(row["work"].get<std::string>()), row["kernel"], row["stream"],
                                  row["start"], row["end"]});
  } else if (section == "sharing") {
    truth.sharing.push_back({row["data"], row["size"], row["writes"], row["thread"], row.phase(),
                             row["address"], row.stack("stack"), row["true_transfers"],
                             row["false_transfers"], row["hitm"], row["true_wait"], row["false_wait"]});
    truth.sharing.back().physical = row.row.value("physical", PhysAddr{});  // which format 1 lacks
  }
}

// A row of `instructions` or `stacks` as it comes: whole numbers, and objects of them.
class ProfileRow {
 public:
  void start_group(std::string_view name) {
    if (name == "events") group_ = &events_;
    if (name == "causes") group_ = &causes_;
    if (name == "lost_slots") group_ = &slots_;
    if (!group_) throw Error("it has '{}', which this pmusim does not know", name);
  }
  void end_group() { group_ = nullptr; }

  void take(std::string_view name, std::uint64_t number) {
    if (!group_) {
      if (const auto* field = std::ranges::find(kFields, name); field != kFields.end())
        fields_[field - kFields.begin()] = number;
    } else if (const auto count = group_->find(name); count != group_->end()) {
      *count->second = number;
    } else {
      throw Error("it has '{}', which this pmusim does not know", name);
    }
  }

  void finish_instruction(Truth& truth) {
    truth.instructions.push_back({ModuleAddr{field("address")}, PackedCounts(counts_), phase(truth)});
    clear();
  }

  void finish_stack(Truth& truth) {
    const auto caller = static_cast<StackId>(std::min<std::uint64_t>(field("caller"), raw(StackId::None)));
    truth.stacks.push_back({checked(truth, caller), phase(truth), ModuleAddr{field("return_address")},
                            ModuleAddr{field("function")}, field("calls"), PackedCounts(counts_)});
    clear();
  }

 private:
  using Group = std::unordered_map<std::string_view, std::uint64_t*>;
  static constexpr std::array<std::string_view, 6> kFields{"address",        "phase",    "caller",
                                                           "return_address", "function", "calls"};

  template <class Enum>
  static Group group_for(EnumArray<Enum, std::uint64_t>& counts) {
    Group group;
    for (const Enum key : all_of<Enum>()) group[name_of(key)] = &counts[key];
    return group;
  }

  [[nodiscard]] std::uint64_t field(std::string_view name) const {
    const std::optional<std::uint64_t>& number = fields_[std::ranges::find(kFields, name) - kFields.begin()];
    if (!number) throw Error("it is damaged: a row has no {}", name);
    return *number;
  }

  [[nodiscard]] PhaseId phase(const Truth& truth) const {
    return checked(truth, static_cast<PhaseId>(std::min<std::uint64_t>(field("phase"), UINT16_MAX)));
  }

  void clear() {
    counts_ = {};
    fields_ = {};
  }

  Counts counts_;
  std::array<std::optional<std::uint64_t>, kFields.size()> fields_;
  Group events_ = group_for(counts_.events);
  Group causes_ = group_for(counts_.causes);
  Group slots_ = group_for(counts_.slots);
  const Group* group_ = nullptr;
};

// Takes RapidJSON's SAX events, which come several times as fast as nlohmann's. It builds the document
// without its rows, and each row of the small sections in turn.
class TruthParser : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TruthParser> {
 public:
  Truth truth;
  Json rest;

  // NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method): the library's
  bool Key(const char* name, std::size_t size, bool /*copy*/) {
    key_.assign(name, size);
    if (open_.size() == 1) {
      section_ = key_;
      is_profile_ = section_ == "instructions" || section_ == "stacks";
    }
    return true;
  }

  bool Uint64(std::uint64_t number) { return profile_depth_ != 0 ? take(number) : add(number); }
  bool Uint(unsigned number) { return Uint64(number); }
  bool Null() { return profile_depth_ != 0 && key_ == "caller" ? take(raw(StackId::None)) : add(nullptr); }
  bool Bool(bool value) { return add(value); }
  bool Int64(std::int64_t number) { return add(number); }
  bool Int(int number) { return add(number); }
  bool Double(double number) { return add(number); }
  bool String(const char* text, std::size_t size, bool /*copy*/) { return add(std::string(text, size)); }

  bool StartArray() { return open(Json::array()); }
  bool EndArray(std::size_t /*size*/) { return close(); }

  bool StartObject() {
    if (!is_profile_ || open_.size() != kRowDepth || profile_depth_ == 2) return open(Json::object());
    if (profile_depth_++ != 0) row_.start_group(key_);
    return true;
  }

  bool EndObject(std::size_t /*size*/) {
    if (profile_depth_ == 0) return close();
    if (--profile_depth_ != 0)
      row_.end_group();
    else if (section_ == "stacks")
      row_.finish_stack(truth);
    else
      row_.finish_instruction(truth);
    return true;
  }
  // NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

 private:
  static constexpr std::size_t kRowDepth = 2;    // in the document and a section
  static constexpr std::size_t kMostDepth = 64;  // since the library recurses

  bool take(std::uint64_t number) {
    row_.take(key_, number);
    return true;
  }

  Json& place() {
    if (profile_depth_ != 0) throw Error("it is damaged: '{}' is not a whole number", key_);
    if (open_.empty()) return rest;
    return open_.back()->is_array() ? open_.back()->emplace_back() : (*open_.back())[key_];
  }

  bool add(Json value) {
    place() = std::move(value);
    return true;
  }

  bool open(Json container) {
    if (open_.size() == kMostDepth) throw Error("it is damaged: it is nested too deeply");
    open_.push_back(&(place() = std::move(container)));
    return true;
  }

  bool close() {
    open_.pop_back();
    if (open_.size() == kRowDepth && open_.back()->is_array()) {
      read_row(truth, section_, open_.back()->back());
      open_.back()->clear();
    }
    return true;
  }

  std::vector<Json*> open_;
  std::string section_;
  std::string key_;
  bool is_profile_ = false;
  unsigned profile_depth_ = 0;  // of the objects that are open in `row_`
  ProfileRow row_;
};

StoredTruth truth_from(TruthParser& parser) {
  Truth& truth = parser.truth;
  const Json& total = parser.rest.at("total");
  truth.total = row_counts_from(total);
  parser.rest.at("stacks_folded").get_to(truth.stacks_folded);
  parser.rest.at("sharing_trimmed").get_to(truth.sharing_trimmed);
  return {keys_from<Event>(total.at("events")), keys_from<Cause>(total.at("causes")),
          total.contains("lost_slots"), std::move(truth)};
}

std::size_t line_at(const std::filesystem::path& file, std::size_t offset) {
  std::ifstream stream(file, std::ios::binary);
  std::size_t line = 1;
  for (; offset != 0; --offset) line += stream.get() == '\n' ? 1 : 0;
  return line;
}

}  // namespace

StoredTruth read_truth(const std::filesystem::path& file) {
  const FileStream source = open_to_read(file);
  std::array<char, raw(64_KiB)> block;
  rapidjson::FileReadStream stream(source.get(), block.data(), block.size());
  TruthParser parser;
  const rapidjson::ParseResult result =
      blaming(file, [&] { return rapidjson::Reader().Parse(stream, parser); });
  if (result.IsError())
    throw Error(
        "{} is damaged: parse error at line {}: {}", file.string(), line_at(file, result.Offset()),
        stream.Peek() == '\0' ? "unexpected end of input" : rapidjson::GetParseError_En(result.Code()));
  return blaming(file, [&] { return truth_from(parser); });
}

}  // namespace pmusim
