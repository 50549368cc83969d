#include "analysis/score/pprof_profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/score/event_names.h"
#include "support/error.h"

namespace pmusim {
namespace {

using Numbers = std::vector<std::uint64_t>;

// The fields of a message, by their numbers in profile.proto.
class Message {
 public:
  explicit Message(std::string_view bytes) {
    for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
      const protozero::pbf_tag_type tag = reader.tag();
      if (reader.wire_type() == protozero::pbf_wire_type::varint) {
        numbers_[tag].push_back(reader.get_uint64());
      } else if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) {
        const protozero::data_view view = reader.get_view();
        parts_[tag].emplace_back(view.data(), view.size());
      } else {
        reader.skip();
      }
    }
  }

  const std::vector<std::string_view>& parts(unsigned tag) { return parts_[tag]; }
  std::uint64_t number(unsigned tag) { return numbers_[tag].empty() ? 0 : numbers_[tag].back(); }
  // Packed or not.
  Numbers numbers(unsigned tag) {
    Numbers all = numbers_[tag];
    for (const std::string_view packed : parts_[tag])
      for (const char* next = packed.begin(); next != packed.end();)
        all.push_back(protozero::decode_varint(&next, packed.end()));
    return all;
  }

 private:
  std::map<unsigned, Numbers> numbers_;
  std::map<unsigned, std::vector<std::string_view>> parts_;
};

namespace field {
constexpr unsigned kSampleType = 1, kSample = 2, kLocation = 4, kFunction = 5, kString = 6,
                   kDefaultType = 14;                          // Profile
constexpr unsigned kType = 1, kUnit = 2;                       // ValueType
constexpr unsigned kLocationId = 1, kValue = 2;                // Sample
constexpr unsigned kId = 1, kAddress = 3, kLine = 4;           // Location
constexpr unsigned kFunctionId = 1, kLineNumber = 2;           // Line
constexpr unsigned kName = 2, kSystemName = 3, kFileName = 4;  // Function
}  // namespace field

// Of a location's lines, all but the last were inlined.
std::map<std::uint64_t, Frames> locations_in(Message& profile, const Recording& recording) {
  const auto text = [&](std::uint64_t index) { return std::string(profile.parts(field::kString).at(index)); };
  std::map<std::uint64_t, Message> functions;
  for (const std::string_view bytes : profile.parts(field::kFunction))
    functions.emplace(Message(bytes).number(field::kId), bytes);

  std::map<std::uint64_t, Frames> locations;
  for (const std::string_view bytes : profile.parts(field::kLocation)) {
    Message location(bytes);
    Frames& frames = locations[location.number(field::kId)];
    for (const std::string_view part : location.parts(field::kLine)) {
      Message line(part);
      Message& function = functions.at(line.number(field::kFunctionId));
      const std::uint64_t symbol = function.number(field::kSystemName);
      const std::uint64_t number = line.number(field::kLineNumber);
      frames.push_back(
          {{},
           text(symbol != 0 ? symbol : function.number(field::kName)),
           number == 0 ? "" : fmt::format("{}:{}", text(function.number(field::kFileName)), number),
           true});
    }
    if (frames.empty()) frames.emplace_back();
    frames.back().inlined = false;
    if (const std::uint64_t address = location.number(field::kAddress))
      for (const ModuleAddr place = recording.locate({.value = address, .function = frames.back().function});
           Frame& frame : frames)
        frame.address = place;
  }
  return locations;
}

// Places among a sample's values.
struct ValuePlaces {
  std::size_t weight = 0;
  std::optional<std::size_t> count;
};

// perf_to_profile writes two values for each event, EVENT_sample and EVENT_event. Go and gperftools write
// `samples` and `cpu`.
ValuePlaces choose_values(Message& profile, const ProfileRequest& request) {
  constexpr std::string_view kPeriods = "_event";
  const auto text = [&](std::uint64_t index) { return profile.parts(field::kString).at(index); };
  std::vector<std::string_view> types;
  std::vector<std::string> events;
  std::vector<std::size_t> places;
  for (const std::string_view bytes : profile.parts(field::kSampleType)) {
    Message value(bytes);
    std::string_view type = types.emplace_back(text(value.number(field::kType)));
    if (text(value.number(field::kUnit)) == "bytes" || type == "contentions" || type == "goroutine")
      throw Error("{} is a profile of {}, which is no event of the processor's", request.name, type);
    if (type.ends_with(kPeriods))
      type.remove_suffix(kPeriods.size());
    else if (type.ends_with("_sample") || (!event_in(type) && type != "cpu"))
      continue;
    events.emplace_back(type == "cpu" ? "cpu-clock" : type);
    places.push_back(types.size() - 1);
  }
  const auto place_of = [&](std::string_view type) -> std::optional<std::size_t> {
    const auto found = std::ranges::find(types, type);
    return found == types.end() ? std::nullopt : std::optional<std::size_t>(found - types.begin());
  };
  if (events.empty() || events == std::vector<std::string>{"event_0"})  // its name for a nameless event
    return {place_of(text(profile.number(field::kDefaultType))).value_or(types.size() - 1),
            place_of(events.empty() ? "samples" : "event_0_sample")};
  const std::size_t chosen = pick_event(events, request);
  const std::optional<std::size_t> count = place_of(events[chosen] + "_sample");
  return {places[chosen], count || events.size() > 1 ? count : place_of("samples")};
}

Profile profile_in(Message message, const ProfileRequest& request) {
  const auto [value, count] = choose_values(message, request);
  const std::map<std::uint64_t, Frames> locations = locations_in(message, request.recording);
  Profile profile;
  for (const std::string_view bytes : message.parts(field::kSample)) {
    Message sample(bytes);
    Frames frames;
    for (const std::uint64_t id : sample.numbers(field::kLocationId))
      frames.insert(frames.end(), locations.at(id).begin(), locations.at(id).end());
    if (frames.empty()) frames.push_back({.function = "[unknown]"});
    const Numbers values = sample.numbers(field::kValue);
    if (static_cast<std::int64_t>(values.at(value)) < 0)
      throw Error("cannot grade {}: it has a negative value, as a difference of two profiles does",
                  request.name);
    profile.weights[frames] += static_cast<double>(values.at(value));
    if (count) profile.samples = profile.samples.value_or(0) + values.at(*count);
  }
  return profile;
}

}  // namespace

Profile parse_pprof(std::string_view bytes, const ProfileRequest& request) {
  try {
    return profile_in(Message(bytes), request);
  } catch (const Error&) {
    throw;
  } catch (const std::exception&) {
    throw Error("{} is neither text nor a whole pprof profile", request.name);
  }
}

}  // namespace pmusim
