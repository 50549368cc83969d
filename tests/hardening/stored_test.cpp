// What users stored with an earlier release opens whole. The fixtures are never written again; a new format
// gets a folder of its own.
#include <fmt/format.h>

#include "tests/support/session.h"

namespace pmusim::test {
namespace {

class Stored : public Session {
 protected:
  Stored() { must_run("cp -r " + quoted(source_root() / "tests/fixtures/format-1") + "/* ."); }
};

TEST_F(Stored, ARunOpensInEveryView) {
  const Json rows = json_of("pmusim report run --json");
  EXPECT_EQ(rows[0]["name"], "divide");
  std::uint64_t cycles = 0;
  for (const Json& row : rows) cycles += row["cycles"].get<std::uint64_t>();
  EXPECT_EQ(cycles, record_of("run")["events"]["cycles"]);
  EXPECT_THAT(output_of("pmusim annotate run --function divide"), HasSubstr("1000003 / step"));
  EXPECT_THAT(output_of("pmusim perf run report --stdio"), HasSubstr("divide"));
  for (const std::string view :
       {"score", "topdown", "callgraph", "timeline", "check", "compare run", "export -o page --to html"})
    EXPECT_EQ(run(fmt::format("pmusim {} run", view)).status, 0) << view;
}

// The JIT's loop has two instructions and 50,000 steps, and then returns.
TEST_F(Stored, ARunOfFormat2KeepsItsProcessesAndModules) {
  must_run("cp -r " + quoted(source_root() / "tests/fixtures/format-2/run") + " second");
  EXPECT_EQ(json_of("pmusim report second --by process --json | jq 'map(.command) | sort'"),
            (Json{"child", "program"}));
  EXPECT_EQ(
      json_of(R"(pmusim report second --json | jq '.[] | select(.name == "loop") | .events.instructions')"),
      100'001);
  EXPECT_THAT(output_of("pmusim perf second report --stdio"), HasSubstr("divide"));
  for (const std::string view :
       {"score", "topdown", "callgraph", "timeline", "check", "annotate --asm", "compare run"})
    EXPECT_EQ(run(fmt::format("pmusim {} second", view)).status, 0) << view;
}

TEST_F(Stored, ARunHasNoValueForAParameterThatCameLater) {
  must_run("pmusim run run/program -m run/machine.toml -o later");
  EXPECT_THAT(output_of("pmusim compare run later"),
              testing::AllOf(testing::ContainsRegex(R"(uop_cache.entries +\(none\) +256)"),
                             testing::Not(HasSubstr("core.rob"))));
}

TEST_F(Stored, ALabKeepsItsProgressAndGoesOn) {
  const Json before = Json::parse(read("lab/progress.json"));
  must_run("pmusim lab stat lab && pmusim lab solution lab");
  Json after = Json::parse(read("lab/progress.json"));
  EXPECT_EQ(after["answers"], before["answers"]);
  EXPECT_EQ(after["checks"], before["checks"]);
  EXPECT_THAT(output_of("pmusim lab grade lab"), HasSubstr(",45"));  // a right answer, after one hint
}

TEST_F(Stored, AGateKeepsItsHistoryAndAddsToIt) {
  const std::string before = read("golden.gate/history.jsonl");
  EXPECT_EQ(json_of("pmusim gate golden.toml --label later --json")["passed"], true);
  EXPECT_THAT(read("golden.gate/history.jsonl"), testing::StartsWith(before));
  EXPECT_THAT(read("golden.gate/dashboard.html"), testing::AllOf(HasSubstr("earlier"), HasSubstr("later")));
}

}  // namespace
}  // namespace pmusim::test
