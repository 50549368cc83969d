// Where each capture rule lands, on one stream with one set of overflows.
#include "tests/sampling/sampled_stream.h"

namespace pmusim::test {
namespace {

// Instructions 0 to 49 commit in cycles 100 to 149. Instruction 50 is a load that stalls until cycle 249, and
// instruction i after it commits in cycle 199 + i. A period of 20 overflows in cycles 119, 139, ... 279, and
// the five from 159 to 239 fall in the stall.
class Skid : public SampledStream {
 protected:
  Skid() {
    commit_run(nth(0), 50);
    commit(nth(50), 100_cycles, OpClass::Load);
    commit_run(nth(51), 49);
  }

  const Recording& watch(const std::string& sampler) {
    const Recording& recording = sample(sampler, {.period = 20});
    play();
    return recording;
  }
};

TEST_F(Skid, IsNoneForTheIdealSampler) {
  const Recording& ideal = watch("ideal");
  EXPECT_THAT(ideal.instructions, ElementsAre(19, 39, 50, 50, 50, 50, 50, 60, 80));
  EXPECT_EQ(ideal.log.skid[0], 9);
}

// The first interrupt arrives in cycle 124, as instruction 24 commits. 25 is then the oldest, and finishes,
// so the sample shows 26. Those that arrive in the stall show the instruction behind the load.
TEST_F(Skid, OfAnInterruptPassesTheOldestInstruction) {
  const Recording& interrupt = watch("interrupt");
  EXPECT_THAT(interrupt.instructions, ElementsAre(26, 46, 51, 51, 51, 51, 51, 67, 87));
  EXPECT_EQ(interrupt.log.owners.at(unrelocated(nth(50))), 5 * 20) << "the log keeps the true owner";
}

// Eleven cycles on, the second arrives in cycle 150, in the stall, and the seventh in cycle 250, after it.
TEST_F(Skid, OfAnInterruptGrowsWithItsDelay) {
  EXPECT_THAT(watch("interrupt:delay=11").instructions, ElementsAre(32, 51, 51, 51, 51, 51, 53, 73, 93));
}

// It is armed 3 cycles after the overflow, and takes the next instruction to commit.
TEST_F(Skid, OfPebsStopsAtTheLoad) {
  EXPECT_THAT(watch("pebs:delay=3").instructions, ElementsAre(22, 42, 50, 50, 50, 50, 50, 63, 83));
}

// Rename is eight instructions ahead of commit. The first overflow in the stall tags 58, which is waiting for
// the load's entry, and the other four collide with that tag.
TEST_F(Skid, OfIbsIsTheDepthOfTheReorderBuffer) {
  const Recording& ibs = watch("ibs:jitter=none");
  EXPECT_THAT(ibs.instructions, ElementsAre(27, 47, 58, 68, 88));
  EXPECT_EQ(ibs.log.dropped, 4);
}

// Every 20th instruction, however long each took.
TEST_F(Skid, OfSpeIsNoneButItMissesTheStall) {
  const Recording& spe = sample("spe:jitter=none", {.events = {Event::Instructions}, .period = 20});
  play();
  EXPECT_THAT(spe.instructions, ElementsAre(19, 39, 59, 79, 99));
}

// The timer's first deadline is cycle 19, so from cycle 100 on it fires when the counter would overflow.
TEST_F(Skid, OfATimerIsAnInterrupts) {
  EXPECT_THAT(watch("timer").instructions, ElementsAre(26, 46, 51, 51, 51, 51, 51, 67, 87));
}

}  // namespace
}  // namespace pmusim::test
