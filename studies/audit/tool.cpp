#include "studies/audit/tool.h"

#include <cstdint>
#include <filesystem>
#include <regex>
#include <string>
#include <string_view>
#include <utility>

#include "sim/run/run_folder.h"
#include "support/error.h"
#include "support/file.h"
#include "support/quantity.h"
#include "support/subprocess.h"

namespace pmusim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCountersFile = "stat.csv";

// The tool runs in another folder, so the words that name the user's files must say where those are. That
// path travels in the environment, and never through the shell's parser.
std::string anchored(const std::string& command) {
  const std::regex word(R"('[^']*'|"[^"]*"|[^\s'";|&<>()]+)");
  std::string script;
  auto copied = command.begin();
  for (std::sregex_iterator match(command.begin(), command.end(), word); match != std::sregex_iterator();
       ++match) {
    std::string name = match->str();
    if (name.front() == '\'' || name.front() == '"') name = name.substr(1, name.size() - 2);
    std::error_code unusable;
    const auto start = (*match)[0].first;
    const bool begins_word = start == command.begin() ||
                             std::string_view(" \t;|&<(").find(*std::prev(start)) != std::string_view::npos;
    if (!begins_word || name.find_first_of("./") == std::string::npos || name.starts_with('/') ||
        name == kSamplesFile || name == kCountersFile || !fs::is_regular_file(name, unusable))
      continue;
    script.append(copied, start) += R"("$PMUSIM_CWD"/)";
    copied = start;
  }
  return script.append(copied, command.end());
}

}  // namespace

Tool::Tool(const std::string& command, std::uint64_t seconds)
    : script_(anchored(command)), seconds_(seconds) {
  for (const auto& [mark, file] :
       {std::pair(R"(\{\})", kSamplesFile), std::pair(R"(\{stat\})", kCountersFile),
        std::pair(R"(\{program\})", kProgramFile)})
    script_ = std::regex_replace(script_, std::regex(mark), std::string(file));
}

void Tool::apply(const fs::path& run, const std::string& counters, const fs::path& output) const {
  constexpr int kTimedOut = 124;
  constexpr int kKilled = 137;
  const TemporaryFolder folder;
  for (const std::string_view file : {kProgramFile, kSamplesFile})
    fs::copy_file(run / file, folder.path() / file);
  if (fs::exists(run / kModulesFolder)) copy_tree(run / kModulesFolder, folder.path() / kModulesFolder);
  write_file(folder.path() / kCountersFile, counters);
  const CommandResult result = run_captured({.words = {"timeout", "--kill-after=1", std::to_string(seconds_),
                                                       "prlimit", "--fsize=1073741824", "sh", "-c", script_},
                                             .directory = folder.path(),
                                             .environment = {{"PMUSIM_CWD", fs::current_path()}},
                                             .output = output});
  if (result.status == kTimedOut || result.status == kKilled)
    throw Error("the tool did not end within {} s", seconds_);
  const std::string_view said =
      trimmed(std::string_view(result.output).substr(0, result.output.find_last_not_of('\n') + 1));
  if (result.status != 0)
    throw Error("the tool exited with status {}{}{}", result.status, said.empty() ? "" : ": ",
                said.substr(said.rfind('\n') + 1, 200));
}

}  // namespace pmusim
