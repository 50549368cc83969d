#include "cli/program.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "cli/commands.h"
#include "cli/text/text.h"
#include "cli/values.h"
#include "sim/run/open_run_folder.h"
#include "sim/run/record.h"
#include "support/error.h"
#include "support/stop_request.h"

namespace pmusim {
namespace {

constexpr auto kCommands = std::to_array<Subcommand>({
    {"run", "Simulate a program, and show what a sampler saw beside what happened", run_command},
    {"stat", "Count events on multiplexed counters, beside the exact counts", stat_command},
    {"report", "Show the exact profile by function, line, cause, thread, cache line and more",
     report_command},
    {"score", "Measure the error of each sampler, or of another tool's profile", score_command},
    {"why", "Rank causes by the speed-up that removing each really gives", why_command},
    {"topdown", "Show where the issue slots went, to level 3", topdown_command},
    {"callgraph", "Show inclusive and exclusive shares, and calls", callgraph_command},
    {"annotate", "Show source or instructions, true beside sampled", annotate_command},
    {"timeline", "Show a run through time", timeline_command},
    {"roofline", "Set hot functions and kernels against the machine's ceilings", roofline_command},
    {"check", "Tell whether the counters' stories agree", check_command},
    {"compare", "Say what changed between two runs, and why", compare_command},
    {"export", "Write a run as folded stacks, pprof, a trace or a page", export_command},
    {"replay", "Run a run folder again, and verify it", replay_command},
    {"experiment", "Test one hypothesis, and write a memo", experiment_command},
    {"gate", "Check a golden suite against its baselines", gate_command},
    {"sweep", "Vary the machine or the workload, here or on Slurm", sweep_command},
    {"lab", "Train on hidden bottlenecks, and have the diagnosis graded", lab_command},
    {"audit", "Grade another tool on the whole catalogue", audit_command},
    {"validate", "Check the model against hardware figures and papers", validate_command},
    {"perf", "Open a run in the stock perf", perf_command},
    {"list", "Describe the workloads, machines, parameters, events, causes and samplers", list_command},
    {"cc", "Compile C for pmusim, as Make or CMake asks", cc_command},
    {"c++", "Compile C++ for pmusim, as Make or CMake asks", cxx_command},
    {"nvcc", "Compile CUDA for pmusim, as Make asks", nvcc_command},
    {"mpicc", "Compile C with MPI for pmusim, as Make or CMake asks", mpicc_command},
    {"mpicxx", "Compile C++ with MPI for pmusim, as Make or CMake asks", mpicxx_command},
});

void print_overview(std::FILE* stream) {
  fmt::print(stream, R"(Usage: pmusim COMMAND [OPTIONS]

pmusim runs a program on a simulated computer, cycle by cycle. It shows what a sampling profiler
would report, what really happened, and how far apart the two are.

Commands:
)");
  fmt::print(stream, "{}", summaries_of(kCommands));
  fmt::print(stream, R"(
`pmusim COMMAND --help` describes a command, and `pmusim --version` prints the version.

Examples:
  pmusim run workloads/examples/sort.cpp
  pmusim why
  pmusim report --by line
  pmusim perf annotate --stdio
)");
}

int dispatch(const Words& words) {
  if (words.empty()) {
    print_overview(stderr);
    return kStatusOwnFailure;
  }
  const std::string& first = words.front();
  if (first == "help" && words.size() > 1) return dispatch({words[1], "--help"});
  if (first == "help" || first == "--help" || first == "-h") {
    print_overview(stdout);
    return 0;
  }
  if (first == "version" || first == "--version") {
    fmt::print("pmusim {}\n", version());
    return 0;
  }
  std::vector<std::string_view> names = names_in(kCommands);
  names.insert(names.end(), {"help", "version"});
  return kCommands.at(parse_choice("command", first, names)).perform(Words(words.begin() + 1, words.end()));
}

// Some build systems want a compiler of one word, so `pmusim-cc` is a link that stands for `pmusim cc`.
// Many Makefiles name `nvcc` or `mpicc` outright, so a user's link may have such a name.
Words words_of(int argc, char** argv) {
  Words words(argv + 1, argv + argc);
  const std::string name = std::filesystem::path(*argv).filename();
  for (const std::string command : {"cc", "c++", "nvcc", "mpicc", "mpicxx"})
    if (name == "pmusim-" + command) words.insert(words.begin(), command);
  if (name == "nvcc" || name == "mpicc" || name == "mpicxx") words.insert(words.begin(), name);
  if (name == "mpic++") words.insert(words.begin(), "mpicxx");
  return words;
}

// Otherwise a file of the run would take a closed stream's number, and with it the stream's text.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
}

int fail(std::string_view message) {
  print_notice(message);
  return stop_requested() ? kStatusInterrupted : kStatusOwnFailure;
}

}  // namespace

std::string summaries_of(std::span<const Subcommand> commands) {
  std::string text;
  for (const Subcommand& command : commands)
    text += fmt::format("  {:12}{}\n", command.name, command.summary);
  return text;
}

int run_command_line(int argc, char** argv) {
  try {
    fill_closed_streams();
    const int status = dispatch(words_of(argc, argv));
    if (std::fflush(stdout) != 0) throw Error("cannot write standard output: {}", std::strerror(errno));
    return status;
  } catch (const std::filesystem::filesystem_error& error) {
    if (!error.path2().empty())
      return fail(fmt::format("cannot write {}: {}", error.path2().string(), error.code().message()));
    return fail(error.path1().empty() ? error.what()
                                      : error.path1().string() + ": " + error.code().message());
  } catch (const FolderHoldsRun& error) {
    return fail(fmt::format("{}; --force replaces it", error.what()));
  } catch (const std::bad_alloc&) {
    return fail(
        "this computer has no memory left for pmusim. Free some, or work on a shorter run, as `run "
        "--max-instructions` makes");
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}

}  // namespace pmusim
