// qemu emulates memory and signals itself, so here the oracle is the host's own kernel.
#include <sstream>
#include <string>

#include "tests/os/guest.h"

namespace pmusim::test {
namespace {

std::string output_on_host(const std::string& name) {
  const Scratch scratch;
  return scratch.output_of("cc -O1 -w -pthread -D_GNU_SOURCE " +
                           quoted(source_root() / "tests/os/programs" / name) +
                           " -o native && ./native | cat");
}

class LikeTheHost : public testing::TestWithParam<std::string> {};

TEST_P(LikeTheHost, InEveryResult) {
  const Scratch scratch;
  const GuestRun run = Guest(scratch, guest_program(GetParam() + ".c")).run();
  EXPECT_EQ(run.out, output_on_host(GetParam() + ".c"));
  EXPECT_THAT(run.out, testing::EndsWith("done\n")) << run.end.reason;
  EXPECT_THAT(run.warnings, testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Calls, LikeTheHost,
                         testing::Values("paging", "descriptors", "threads", "processes", "sockets",
                                         "wakeups", "introspection"),
                         [](const auto& each) { return each.param; });

// The host may be newer than the Linux that pmusim stands for, and so take more.
TEST(Flags, NoneIsAcceptedThatTheHostRefuses) {
  const Scratch scratch;
  std::istringstream ours(Guest(scratch, guest_program("flags.c")).run().out);
  std::istringstream theirs(output_on_host("flags.c"));
  unsigned tried = 0;
  unsigned alike = 0;
  for (std::string own, other; std::getline(theirs, other); ++tried) {
    ASSERT_TRUE(std::getline(ours, own)) << other;
    alike += own == other ? 1 : 0;
    EXPECT_TRUE(own == other || !own.ends_with(" ok")) << other;
  }
  EXPECT_GT(tried, 1000);
  EXPECT_GT(alike, tried * 95 / 100);
}

TEST(Flags, WhatIsLackingIsNamedOnce) {
  using testing::HasSubstr;
  const Scratch scratch;
  EXPECT_THAT(
      Guest(scratch, guest_program("lacking.c")).run().warnings,
      testing::ElementsAre("MAP_GROWSDOWN of system call mmap is not modelled, and had no effect",
                           "MADV_COLLAPSE of system call madvise is not modelled; the program got EINVAL",
                           HasSubstr("O_ASYNC on a pipe"), HasSubstr("command 1025 of system call fcntl"),
                           HasSubstr("request 0x80086601 of system call ioctl"), HasSubstr("RLIMIT_AS"),
                           HasSubstr("SCHED_IDLE"), HasSubstr("option 29 of system call prctl"),
                           HasSubstr("RENAME_EXCHANGE")));
}

}  // namespace
}  // namespace pmusim::test
