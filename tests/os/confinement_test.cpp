#include "support/error.h"
#include "tests/os/guest.h"

namespace pmusim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void furnish(const Scratch& scratch) {
  scratch.write("cwd/in", "in");
  scratch.write("cwd/sub/deep", "deep");
  scratch.write("cwd/.hidden", "hidden");
  scratch.write("cwd/run/stdout", "own");
  scratch.write("outside/one", "one");
  scratch.write("outside/two", "two");
  scratch.write("outside/.dot", "dot");
  scratch.must_run(
      "cd cwd && ln -s sub/deep near && ln -s ../outside far && ln -s .hidden peek && ln -s run own && "
      "mkfifo fifo");
}

struct Confinement : testing::Test {
  Confinement() { furnish(scratch); }

  // Each command's output, or its error, ends in a semicolon.
  std::string shell(const std::string& commands, std::vector<std::string> arguments = {}) {
    guest.input = commands;
    last = guest.run(std::move(arguments));
    return last.out;
  }

  [[nodiscard]] std::string absolute(const char* name) const { return scratch / name; }

  Scratch scratch;
  Guest guest{scratch, guest_program("shell.c")};
  GuestRun last;
};

TEST_F(Confinement, ShowsWhatIsNotHiddenUnderTheWorkingDirectory) {
  EXPECT_EQ(shell("ls . cat in cat near cat sub/../in"), ".,..,in,near,sub,;in;deep;in;");
  std::vector<std::string> paths;
  paths.reserve(last.inputs.size());
  for (const HostInput& input : last.inputs) paths.push_back(input.path);
  // The files, the listing, and the link on the way.
  EXPECT_THAT(paths, testing::ElementsAre("in", "sub/deep", ".", "near"));
}

TEST_F(Confinement, NoLinkOrDotsLeadElsewhere) {
  for (const std::string& path :
       std::vector<std::string>{".hidden", "peek", "far/one", "../outside/one", "sub/../../outside/one",
                                "run/stdout", "own/stdout", "fifo", absolute("outside/one")}) {
    EXPECT_EQ(shell("cat " + path), "ENOENT;") << path;
    EXPECT_EQ(shell("ln " + path + " made cat made"), ";ENOENT;") << path;
  }
}

TEST_F(Confinement, ARefusalSaysOnceHowToLiftIt) {
  shell("cat ../outside/one cat ../outside/one cat missing cat run/stdout");
  EXPECT_THAT(last.warnings, ElementsAre(HasSubstr("allow ../outside/one")));
}

TEST_F(Confinement, AnArgumentGrantsItselfAlone) {
  for (const std::string& folder :
       {absolute("outside"), std::string("../outside"), std::string("far"), absolute("cwd/../outside")}) {
    const std::string commands = fmt::format("cat {0}/one cat {0}/two", folder);
    EXPECT_EQ(shell(commands, {folder + "/one"}), "one;ENOENT;") << folder;
    EXPECT_EQ(shell(commands, {"--input=" + folder + "/one"}), "one;ENOENT;") << folder;
    EXPECT_EQ(shell(fmt::format("{} cat {}/.dot", commands, folder), {folder}), "one;two;ENOENT;") << folder;
  }
  EXPECT_EQ(shell("cat .hidden cat run/stdout", {".hidden", "run/stdout"}), "hidden;ENOENT;");
  EXPECT_EQ(shell("cat " + absolute("outside/one"), {"4", "/", "2"}), "ENOENT;");
}

TEST_F(Confinement, AFifoArgumentIsExplainedAndNeverOpened) {
  EXPECT_EQ(shell("cat fifo", {"fifo"}), "ENOENT;");
  EXPECT_THAT(last.warnings, ElementsAre(HasSubstr("not a regular file")));
}

TEST_F(Confinement, AnAllowedPathIsReadUnderAnySpelling) {
  for (const char* allowed : {"outside", ""}) {
    guest.options.allowed = {scratch / allowed};
    EXPECT_EQ(shell("cat ../outside/one cat far/two cat " + absolute("outside/.dot") + " cat run/stdout"),
              "one;two;dot;ENOENT;");
  }
}

TEST_F(Confinement, AnAllowedPathMustExist) {
  guest.options.allowed = {"missing"};
  EXPECT_THAT([&] { shell(""); }, testing::ThrowsMessage<Error>(HasSubstr("allow missing")));
}

TEST_F(Confinement, TheHostsKernelFilesNeverShow) {
  guest.options.allowed = {"/proc", "/sys"};
  EXPECT_EQ(shell("ls /proc ls /sys append /proc/new"),
            ".,..,1000,cpuinfo,filesystems,loadavg,meminfo,mounts,self,stat,sys,thread-self,uptime,version,;."
            ",..,bus,"
            "devices,;EACCES;");
}

TEST_F(Confinement, ChangesGoToTheOverlayAlone) {
  const std::string survey = "find . -name run -prune -o -type f -exec md5sum {} + -o -print | sort";
  const std::string before = scratch.output_of(survey);
  EXPECT_EQ(shell("append in cat in scribble in mv sub moved append moved/deep cat sub/deep rm near ls ."),
            ";in+;;;;ENOENT;;.,..,in,moved,;");
  EXPECT_EQ(scratch.read("cwd/run/files/in"), "#n+");
  EXPECT_EQ(scratch.read("cwd/run/files/moved/deep"), "deep+");
  EXPECT_EQ(shell("rm sub rm sub/deep rm sub mkdir sub ls sub mv in sub/in cat in cat sub/in"),
            "ENOTEMPTY;;;;.,..,;;ENOENT;in;");
  EXPECT_EQ(shell("append far append .hidden cat .hidden append ../outside/one cat ../outside/one",
                  {"../outside/one"}),
            ";;+;;one+;");
  EXPECT_EQ(scratch.output_of(survey), before);
}

TEST_F(Confinement, EveryPathHasItsOwnPlaceInTheOverlay) {
  const std::string inside = absolute("cwd/new");
  const std::string outside = absolute("outside/new");
  EXPECT_EQ(shell("append /tmp/t append @root append " + inside + " append " + outside + " cat new",
                  {inside, outside}),
            ";;;;+;");
  for (const std::string& place : std::vector<std::string>{"@root/tmp/t", "@@root", "new", "@root" + outside})
    EXPECT_EQ(scratch.read("cwd/run/files/" + place), "+") << place;
}

TEST_F(Confinement, AnOverlayThatCannotBeWrittenIsTheUsersError) {
  guest.options.overlay = scratch / "cwd/run/link/files";
  scratch.must_run("ln -s nowhere cwd/run/link");
  EXPECT_THAT([&] { shell("append new"); }, testing::ThrowsMessage<Error>(HasSubstr("cannot write")));
}

TEST_F(Confinement, TheFilesPlaceDoesNotShow) {
  const Scratch elsewhere;
  furnish(elsewhere);
  elsewhere.must_run("touch -d 2001-01-01 cwd/in && chmod 600 cwd/in");
  const std::string commands = "stat in stat near stat ../outside/one ls / ls /tmp ls ..";
  Guest other(elsewhere, guest.program);
  other.input = commands;
  const GuestRun run = other.run({"../outside/one"});
  EXPECT_EQ(shell(commands, {"../outside/one"}), run.out);
  EXPECT_THAT(last.out, testing::StartsWith("/pmusim/home/guest/cwd/in "));
  EXPECT_EQ(last.elapsed, run.elapsed);
}

}  // namespace
}  // namespace pmusim::test
