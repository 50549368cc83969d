// Cycles are charged as fractions and rounded once, so that every sum holds, however the stream is cut into
// batches.
#include <gmock/gmock.h>

#include <map>
#include <numeric>

#include "models/base/random.h"
#include "tests/exact/stream.h"

namespace pmusim::test {
namespace {

class ExactSums : public Stream, public testing::WithParamInterface<Sequence> {};

TEST_P(ExactSums, HoldOnARandomStream) {
  constexpr unsigned kGroups = 500;
  Random random(1, RandomStream::SamplerChoice);
  std::map<VirtAddr, double> fractions;
  std::uint64_t cycles = 0;
  std::uint64_t instructions = 0;
  for (unsigned group = 0; group < kGroups; ++group) {
    const std::uint64_t stall = random.below(3);
    const std::uint64_t size = 1 + random.below(kWidth);
    for (std::uint64_t member = 0; member < size; ++member) {
      const VirtAddr pc = nth(random.below(20), random.below(2) == 0 ? kMain : kLeaf);
      commit(pc, Cycles{member == 0 ? stall + 1 : 0});
      fractions[pc] += static_cast<double>(member == 0 ? stall : 0) + 1 / static_cast<double>(size);
    }
    cycles += stall + 1;
    instructions += size;
  }
  const Truth truth = play_and_close(kMain, GetParam());
  EXPECT_EQ(truth.total.events[Event::CpuCycles], cycles);
  EXPECT_EQ(truth.total.events[Event::Instructions], instructions);

  Counts by_instruction;
  for (const Truth::InstructionRow& row : truth.instructions) {
    const Counts counts = row.counts.unpacked();
    EXPECT_NEAR(static_cast<double>(counts.events[Event::CpuCycles]), fractions[linked_address(row.address)],
                0.999);
    EXPECT_EQ(std::reduce(counts.causes.values.begin(), counts.causes.values.end()),
              counts.events[Event::CpuCycles]);
    by_instruction += counts;
  }
  Counts by_stack;
  for (const Truth::StackRow& row : truth.stacks) by_stack += row.counts;
  EXPECT_EQ(by_instruction, truth.total);
  EXPECT_EQ(by_stack, truth.total);
  EXPECT_EQ(truth.threads.at(0).counts, truth.total);
}

// Rounded one by one, 100 thirds would come to 33 three times.
TEST_P(ExactSums, LoseNoCycleToThirds) {
  for (int trip = 0; trip < 100; ++trip)
    for (unsigned index = 0; index < 3; ++index) commit(nth(index), index == 0 ? 1_cycles : 0_cycles);
  const Truth truth = play_and_close(kMain, GetParam());
  EXPECT_THAT((std::vector{cycles_at(truth, nth(0)), cycles_at(truth, nth(1)), cycles_at(truth, nth(2))}),
              testing::UnorderedElementsAre(33, 33, 34));
}

INSTANTIATE_TEST_SUITE_P(BatchLength, ExactSums, testing::Values(1, 7, 5000));

}  // namespace
}  // namespace pmusim::test
