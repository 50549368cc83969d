// The shadow stack follows calls and returns.
#include <map>
#include <string>

#include "tests/exact/stream.h"

namespace pmusim::test {
namespace {

class CallStacks : public Stream {
 protected:
  using ByStack = std::map<std::string, std::uint64_t>;

  // Each stack's own instructions. `main@3 leaf` is leaf, called by main's instruction 3.
  ByStack instructions_by_stack() {
    const std::map<VirtAddr, std::string> names{
        {kMain, "main"}, {kOuter, "outer"}, {kInner, "inner"}, {kLeaf, "leaf"}};
    const Truth truth = play_and_close();
    std::vector<std::string> stacks;
    ByStack counts;
    for (const Truth::StackRow& row : truth.stacks) {
      std::string callers;
      if (row.caller != StackId::None)
        callers = stacks[raw(row.caller)] + '@' +
                  std::to_string(offset_in(row.return_address, kPageSize) / 4_B - 1) + ' ';
      stacks.push_back(callers + names.at(linked_address(row.function)));
      if (!row.counts.empty()) counts[stacks.back()] = row.counts[Event::Instructions];
    }
    return counts;
  }

  void run_and_return(VirtAddr function, unsigned instructions, std::uint64_t stack_pointer) {
    commit_run(function, instructions - 1);
    jump(nth(instructions - 1, function), Flow::Return, stack_pointer);
  }
};

TEST_F(CallStacks, KeepCallSitesApart) {
  jump(nth(0), Flow::Call, 1000);
  run_and_return(kLeaf, 5, 1000);
  jump(nth(1), Flow::IndirectCall, 1000);
  run_and_return(kLeaf, 7, 1000);
  commit(nth(2));
  EXPECT_EQ(instructions_by_stack(), (ByStack{{"main", 3}, {"main@0 leaf", 5}, {"main@1 leaf", 7}}));
}

TEST_F(CallStacks, HaveAFrameForEachLevelOfARecursion) {
  jump(nth(0), Flow::Call, 1000);
  jump(nth(0, kOuter), Flow::Call, 900);
  run_and_return(kOuter, 4, 900);
  jump(nth(1, kOuter), Flow::Return, 1000);
  commit(nth(1));
  EXPECT_EQ(instructions_by_stack(),
            (ByStack{{"main", 2}, {"main@0 outer", 2}, {"main@0 outer@0 outer", 4}}));
}

TEST_F(CallStacks, LetATailCallReplaceItsCaller) {
  jump(nth(0), Flow::Call, 1000);
  jump(nth(0, kOuter), Flow::Jump, 1000);
  jump(nth(0, kInner), Flow::IndirectJump, 1000);
  run_and_return(kLeaf, 5, 1000);
  commit(nth(1));
  EXPECT_EQ(instructions_by_stack(),
            (ByStack{{"main", 2}, {"main@0 outer", 1}, {"main@0 inner", 1}, {"main@0 leaf", 5}}));
}

// leaf returns with the stack pointer that outer had, to a place that made no call.
TEST_F(CallStacks, UnwindAtALongjmp) {
  jump(nth(0), Flow::Call, 1000);
  jump(nth(0, kOuter), Flow::Call, 900);
  jump(nth(0, kInner), Flow::Call, 800);
  jump(nth(0, kLeaf), Flow::Return, 900);
  commit_run(nth(50, kOuter), 9);
  jump(nth(59, kOuter), Flow::Return, 1000);
  commit(nth(1));
  EXPECT_EQ(instructions_by_stack(), (ByStack{{"main", 2},
                                              {"main@0 outer", 1 + 10},
                                              {"main@0 outer@0 inner", 1},
                                              {"main@0 outer@0 inner@0 leaf", 1}}));
}

}  // namespace
}  // namespace pmusim::test
