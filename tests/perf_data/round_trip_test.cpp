#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/error.h"
#include "tests/perf_data/rig.h"

namespace pmusim::test {
namespace {

Symbols empty_program() { return Symbols(std::vector<Function>{}); }

using testing::HasSubstr;
using testing::ThrowsMessage;

template <class AnySample>
std::string describe(const AnySample& sample) {
  std::string text = fmt::format("{} {} {} {} {} {}:", raw(sample.event), raw(sample.ip), sample.period,
                                 raw(sample.time), raw(sample.core), raw(sample.thread));
  for (const auto caller : sample.callers) text += fmt::format(" {}", raw(caller));
  return text;
}

std::vector<std::string> read_back(const std::filesystem::path& file) {
  std::vector<std::string> samples;
  read_perf_data(file, empty_program(),
                 [&](const StoredSample& sample) { samples.push_back(describe(sample)); });
  return samples;
}

TEST(RoundTrip, KeepsEveryFieldOfEveryEvent) {
  const Scratch scratch;
  const std::vector callers(kCountOf<Event>, VirtAddr{0x10abc});
  SamplingPlan plan{.events = {}, .call_stacks = true};
  std::vector<Sample> samples;
  std::vector<std::string> expected;
  for (const Event event : all_of<Event>()) {
    const std::uint32_t n = raw(event);
    plan.events.insert(plan.events.begin(), event);
    samples.push_back({event, VirtAddr{0x10000 + n}, 1ULL << (n % 44 + 20), 7_ns * n,
                       static_cast<CoreId>(n % 4), ThreadId{n % 3}, std::span(callers).first(n)});
    expected.push_back(describe(samples.back()));
  }
  write_samples(scratch / "perf.data", empty_program(), plan, samples);
  EXPECT_EQ(read_back(scratch / "perf.data"), expected);
}

TEST(RoundTrip, AFileMayHaveNoSamples) {
  const Scratch scratch;
  write_samples(scratch / "perf.data", empty_program(), {}, {});
  EXPECT_THAT(read_back(scratch / "perf.data"), testing::IsEmpty());
}

TEST(RoundTrip, ADeepChainKeepsItsInnermostFrames) {
  const Scratch scratch;
  std::vector<VirtAddr> callers(100'000);
  for (std::size_t depth = 0; depth < callers.size(); ++depth) callers[depth] = VirtAddr{depth};
  write_samples(scratch / "perf.data", empty_program(), {.call_stacks = true}, {{.callers = callers}});
  EXPECT_THAT(
      read_back(scratch / "perf.data"),
      testing::ElementsAre(describe(Sample{.callers = std::span(callers).first(kPerfMaxFrames - 1)})));
}

TEST(RoundTrip, ACutOrUnfinishedFileIsRefused) {
  const Scratch scratch;
  write_samples(scratch / "perf.data", empty_program(), {}, {{}, {}});
  const std::string whole = scratch.read("perf.data");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    scratch.write("cut", whole.substr(0, size));
    ASSERT_THAT([&] { read_back(scratch / "cut"); }, ThrowsMessage<Error>(HasSubstr("cut is damaged")))
        << size;
  }
  PerfDataWriter(scratch / "open", subject_of(empty_program()), {}).write_sample({}, {});
  EXPECT_THAT([&] { read_back(scratch / "open"); }, ThrowsMessage<Error>(HasSubstr("never finished")));
}

TEST(RoundTrip, AFullDiskThrows) {
  EXPECT_THAT([] { write_samples("/dev/full", empty_program(), {}, {{}}); },
              ThrowsMessage<Error>(HasSubstr("No space left")));
}

}  // namespace
}  // namespace pmusim::test
