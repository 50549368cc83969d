#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <ranges>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "analysis/export/export.h"
#include "pmu/dictionary/dictionary.h"

namespace pmusim {
namespace {

std::string gzipped(std::string bytes) {
  constexpr int kWithGzipHeader = 16;
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + kWithGzipHeader, MAX_MEM_LEVEL,
               Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

// Numbers each thing from 1, as it first comes.
template <class Key>
std::uint64_t number_of(std::map<Key, std::uint64_t>& numbers, const Key& key) {
  return numbers.try_emplace(key, numbers.size() + 1).first->second;
}

}  // namespace

StackSource exact_stacks(const Run& run, Event event) {
  return {[&run, event](const StackSource::Visit& visit) {
    const std::deque<Truth::StackRow>& rows = run.truth().stacks;
    std::vector<std::pair<StackId, ModuleAddr>> calls;  // each row's caller, and the call in that
    std::vector<ModuleAddr> addresses;
    for (const Truth::StackRow& row : rows) {
      const ModuleAddr caller = row.caller == StackId::None ? ModuleAddr{} : rows[raw(row.caller)].function;
      const ModuleAddr site = row.return_address - 1_B;
      const bool is_in_caller =
          caller != kFoldedAddress && run.places().function_at(site) == run.places().function_at(caller);
      calls.emplace_back(row.caller, is_in_caller ? site : caller);
      if (row.counts[event] == 0) continue;
      addresses = {row.function};
      for (auto call = calls.back(); call.first != StackId::None; call = calls[raw(call.first)])
        addresses.push_back(call.second);
      visit(addresses, static_cast<double>(row.counts[event]));
    }
  }};
}

StackSource sampled_stacks(Profile profile) {
  return {[profile = std::move(profile)](const StackSource::Visit& visit) {
            std::vector<ModuleAddr> addresses;
            for (const auto& [frames, weight] : profile.weights) {
              addresses.clear();
              for (const Frame& frame : frames) addresses.push_back(frame.address.value_or(ModuleAddr{}));
              visit(addresses, weight);
            }
          },
          true};
}

std::string folded_text(const Run& run, const StackSource& stacks) {
  std::unordered_map<ModuleAddr, std::string> names;
  std::map<std::string, double> weights;
  stacks.for_each([&](std::span<const ModuleAddr> addresses, double weight) {
    std::string stack;
    for (const ModuleAddr address : std::views::reverse(addresses)) {
      const auto [name, is_new] = names.try_emplace(address);
      if (is_new) {
        name->second = run.places().name_at(Level::Function, address);
        std::ranges::replace_if(
            name->second, [](unsigned char letter) { return letter == ';' || letter < ' '; }, '_');
      }
      stack.append(stack.empty() ? "" : ";").append(name->second);
    }
    weights[stack] += weight;
  });
  std::string text;
  for (const auto& [stack, weight] : weights) text += fmt::format("{} {:.0f}\n", stack, weight);
  return text;
}

// The numbers are those of the fields in pprof's profile.proto.
std::string pprof_bytes(const Run& run, const StackSource& stacks, Event event) {
  std::string bytes;
  protozero::pbf_writer writer(bytes);
  std::vector<std::string> strings{""};
  const auto text = [&](std::string_view value) { return strings.emplace_back(value), strings.size() - 1; };
  const auto message = [](protozero::pbf_writer& parent, unsigned tag,
                          std::initializer_list<std::pair<unsigned, std::uint64_t>> fields) {
    protozero::pbf_writer child(parent, tag);
    for (const auto& [field, value] : fields) child.add_uint64(field, value);
  };
  message(writer, 1, {{1, text(name_of(event))}, {2, text("count")}});
  message(writer, 3,
          {{1, 1}, {3, ~std::uint64_t{0}}, {5, text("program")}, {7, 1}, {8, 1}, {9, 1}});  // which needs no
                                                                                            // more symbols

  std::map<ModuleAddr, std::uint64_t> locations;
  stacks.for_each([&](std::span<const ModuleAddr> addresses, double weight) {
    protozero::pbf_writer sample(writer, 2);
    for (const ModuleAddr address : addresses) sample.add_uint64(1, number_of(locations, address));
    sample.add_int64(2, std::llround(weight));
  });
  std::map<std::pair<std::string, std::string>, std::uint64_t> functions;
  for (const auto& [address, id] : locations) {
    const SourceLine line = run.places().line_at(address).value_or(SourceLine{});
    protozero::pbf_writer location(writer, 4);
    location.add_uint64(1, id);
    location.add_uint64(2, 1);
    if (stacks.has_instructions) location.add_uint64(3, raw(address));
    message(location, 4,
            {{1, number_of(functions, {run.places().name_at(Level::Function, address), line.file})},
             {2, stacks.has_instructions ? line.line : 0}});
  }
  for (const auto& [names, id] : functions)
    message(writer, 5, {{1, id}, {2, text(names.first)}, {4, text(names.second)}});
  for (const std::string& each : strings) writer.add_string(6, each);
  writer.add_int64(10, std::llround(run.record().seconds * 1e9));
  return gzipped(bytes);
}

}  // namespace pmusim
