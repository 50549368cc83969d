// The layout is that of <sys/gmon_out.h>.
#include "analysis/score/gmon_profile.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "models/base/clock.h"
#include "support/error.h"

namespace pmusim {
namespace {

class GmonReader {
 public:
  GmonReader(std::string_view bytes, const std::string& name) : bytes_(bytes), name_(name) {}

  [[nodiscard]] bool at_end() const { return bytes_.empty(); }

  template <class Value>
  Value take() {
    if (bytes_.size() < sizeof(Value)) throw Error("{} is a gmon.out file that was cut short", name_);
    Value value{};
    bytes_.copy(reinterpret_cast<char*>(&value), sizeof value);
    bytes_.remove_prefix(sizeof value);
    return value;
  }

 private:
  std::string_view bytes_;
  const std::string& name_;
};

void take_histogram(GmonReader& reader, Profile& profile) {
  const auto low = reader.take<ModuleAddr>();
  const Bytes span = reader.take<ModuleAddr>() - low;
  const auto bins = reader.take<std::uint32_t>();
  reader.take<std::array<char, 20>>();  // the rate, and its unit's name
  for (std::uint32_t bin = 0; bin < bins; ++bin) {
    const auto count = reader.take<std::uint16_t>();
    if (count == 0) continue;
    profile.weights[{Frame{round_down(
        low + Bytes{scale(raw(span), 2 * std::uint64_t{bin} + 1, 2 * std::uint64_t{bins})}, 2_B)}}] += count;
    profile.samples = profile.samples.value_or(0) + count;
  }
}

}  // namespace

Profile parse_gmon(std::string_view bytes, const std::string& name) {
  GmonReader reader(bytes, name);
  reader.take<std::array<char, 20>>();
  Profile profile{.samples = 0, .has_coarse_addresses = true};
  while (!reader.at_end()) {
    const auto tag = reader.take<std::uint8_t>();
    if (tag > 1)
      throw Error("{} has a record of kind {}; only histograms and calls can be graded", name, tag);
    if (tag == 0) {
      take_histogram(reader, profile);
    } else {
      const auto [caller, callee] = reader.take<std::array<ModuleAddr, 2>>();
      profile.calls[callee] += reader.take<std::uint32_t>();
    }
  }
  return profile;
}

}  // namespace pmusim
