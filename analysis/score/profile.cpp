#include "analysis/score/profile.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/score/gmon_profile.h"
#include "analysis/score/pprof_profile.h"
#include "analysis/score/text_profile.h"
#include "pmu/exact/call_tree.h"
#include "pmu/perf_data/format.h"
#include "pmu/perf_data/reader.h"
#include "support/error.h"

namespace pmusim {
namespace {

std::string read_unzipped(const std::filesystem::path& file, const std::string& name) {
  constexpr Bytes kLargest = 1024_MiB;
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rb"), gzclose);
  if (!stream) throw Error("cannot read {}: {}", name, std::strerror(errno));
  const auto check_size = [&](std::uintmax_t size) {
    if (size > raw(kLargest)) throw Error("{} is larger than 1 GiB, the limit for a profile", name);
  };
  if (std::filesystem::is_regular_file(file)) check_size(std::filesystem::file_size(file));
  std::string bytes;
  std::array<char, 1 << 16> block{};
  for (int count = 0; (count = gzread(stream.get(), block.data(), block.size())) > 0;) {
    bytes.append(block.data(), count);
    check_size(bytes.size());
  }
  int status = Z_OK;
  gzerror(stream.get(), &status);
  if (status != Z_OK)
    throw Error("cannot read {}: {}", name,
                status == Z_ERRNO ? std::strerror(errno) : "its gzip data is damaged or cut short");
  return bytes;
}

// The first byte of pprof is a tag and the second a short length or a number, so one of the first few is a
// control character.
bool is_binary(std::string_view bytes) {
  return std::ranges::any_of(
      bytes.substr(0, 256), [](unsigned char byte) { return byte < '\t' || (byte > '\r' && byte < '\x1b'); });
}

// A tool that converts a sampler's file keeps the sum of its periods, or the number of its samples.
void recognise_source(Profile& profile, const ProfileRequest& request) {
  const double total = profile.total();
  if (total == 0) return;
  profile.is_from_outside = total == static_cast<double>(request.recording.true_count(request.event));
  for (const Recording::Sampler& sampler : request.recording.samplers()) {
    const auto [samples, periods] = sampler[request.event];
    if (total != static_cast<double>(periods) && total != static_cast<double>(samples)) continue;
    profile.samples = samples;
    profile.is_from_outside = true;
  }
}

Profile samples_in(const std::filesystem::path& file, const Symbols& symbols, Event event) {
  std::uint64_t samples = 0;
  std::map<std::vector<ModuleAddr>, std::uint64_t> stacks;
  read_perf_data(file, symbols, [&](const StoredSample& sample) {
    if (sample.event != event) return;
    ++samples;
    stacks[stack_addresses(sample.ip, sample.callers)] += sample.period;
  });
  Profile profile{.name = file.filename(), .samples = samples, .is_from_outside = true};
  for (const auto& [addresses, weight] : stacks) {
    Frames frames;
    for (const ModuleAddr address : addresses) frames.push_back({address});
    profile.weights[frames] = static_cast<double>(weight);
  }
  return profile;
}

}  // namespace

double Profile::total() const {
  double sum = 0;
  for (const auto& [frames, weight] : weights) sum += weight;
  return sum;
}

Profile read_samples(const Run& run, const std::filesystem::path& file, Event event) {
  return samples_in(file, run.places().symbols(), event);
}

Profile read_profile(const std::filesystem::path& file, const ProfileRequest& request) {
  const std::string& name = request.name;
  const std::string bytes = read_unzipped(file, name);
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"))
    throw Error("{} is UTF-16; save it as UTF-8", name);
  Profile profile;
  if (bytes.starts_with(std::string_view(kPerfMagic.data(), kPerfMagic.size())))
    profile = samples_in(file, request.recording.symbols(), request.event);
  else if (bytes.starts_with(kGmonMagic))
    profile = parse_gmon(bytes, name);
  else
    profile = is_binary(bytes) ? parse_pprof(bytes, request) : parse_text_profile(bytes, request);
  std::erase_if(profile.weights, [](const auto& entry) { return entry.second == 0; });
  profile.name = name;
  if (!profile.is_from_outside && !bytes.starts_with(kGmonMagic)) recognise_source(profile, request);
  return profile;
}

}  // namespace pmusim
