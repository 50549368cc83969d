#include "workloads/build/toolchain.h"

#include <algorithm>
#include <array>
#include <regex>

#include "support/error.h"
#include "workloads/build/compiler_flags.h"

namespace pmusim {
namespace {

struct Extension {
  std::string_view text;
  Language language;
};

constexpr std::array kExtensions{
    Extension{".c", Language::C},
    Extension{".cpp", Language::Cpp},
    Extension{".cc", Language::Cpp},
    Extension{".cxx", Language::Cpp},
    Extension{".c++", Language::Cpp},
    Extension{".C", Language::Cpp},
    Extension{".cu", Language::Cpp},
    Extension{".s", Language::Assembly},
    Extension{".S", Language::PreprocessedAssembly},
};

// Under DWARF 5, binutils 2.40 (and so perf) puts some lines of a header in the file that includes it.
constexpr std::array kDefaultFlags{"-O2",     "-g",      "-gdwarf-4", "-fno-omit-frame-pointer",
                                   "-static", "-pthread"};
// GCC would sink work past the markers that bound a region of interest.
constexpr std::array kGccFlags{"-fopenmp", "-fno-tree-sink"};
// clang has no OpenMP library for this target. To version 19, RVA23 is still an experiment.
constexpr std::array kClangFlags{"--target=riscv64-linux-gnu", "-Qunused-arguments",
                                 "-Wno-ignored-optimization-argument", "-menable-experimental-extensions"};

// Compilers trust PWD if it leads to their working directory. This name always does, and unlike the real
// one it cannot hold a `=`, which a prefix map has no way to escape.
constexpr std::string_view kCompilersDirectory = "/proc/self/cwd";

std::string first_line(Command command, const std::string& question) {
  command.words.push_back(question);
  const CommandResult result = run_captured(command);
  if (result.status != 0)
    throw Error("{} is not a C compiler: it does not answer {}\n{}", command.words.front(), question,
                result.output);
  return result.output.substr(0, result.output.find('\n'));
}

}  // namespace

std::optional<Language> language_of(const std::filesystem::path& file) {
  const auto* const found = std::ranges::find(kExtensions, file.extension().native(), &Extension::text);
  return found == kExtensions.end() ? std::nullopt : std::optional(found->language);
}

Toolchain::Toolchain(const std::optional<std::string>& compiler, const std::vector<std::string>& user_flags)
    : flags_(kDefaultFlags.begin(), kDefaultFlags.end()), user_flags_(user_flags) {
  const std::string name =
      compiler.value_or(std::string(needs_clang(user_flags) ? kClang : "riscv64-linux-gnu-gcc"));
  driver_ = {
      .words = std::filesystem::exists(name) ? std::vector{name} : split_words(name),
      .environment = {{"PWD", std::string(kCompilersDirectory)}, {"SOURCE_DATE_EPOCH", "0"}},
      .if_missing = fmt::format("Install Debian's {}g++-riscv64-linux-gnu, or name another RISC-V compiler.",
                                name.starts_with("clang") ? "clang-19 and " : "")};
  if (driver_.words.empty()) throw Error("the compiler's name is empty");
  version_ = first_line(driver_, "--version");
  if (version_.find("clang") == std::string::npos)
    flags_.insert(flags_.end(), kGccFlags.begin(), kGccFlags.end());
  else
    flags_.insert(flags_.end(), kClangFlags.begin(), kClangFlags.end());
  if (const std::string target = first_line(command(), "-dumpmachine"); !target.starts_with("riscv64"))
    throw Error("{} builds for {}, and pmusim runs riscv64 programs. The default is riscv64-linux-gnu-gcc.",
                name, target);
  flags_.insert(flags_.end(), user_flags.begin(), user_flags.end());
}

void Toolchain::drop_static_default() {
  if (std::ranges::count(flags_, "-static") > std::ranges::count(user_flags_, "-static"))
    flags_.erase(std::ranges::find(flags_, "-static"));
}

Command Toolchain::command() const {
  Command command = driver_;
  command.words.insert(command.words.end(), flags_.begin(), flags_.end());
  command.words.push_back(fmt::format("-ffile-prefix-map={}=.", kCompilersDirectory));
  return command;
}

Command Toolchain::command_for(Language language) const {
  Command result = command();
  std::erase_if(result.words, [language](const std::string& word) {
    return word.starts_with("-std=") && (word.find("++") != std::string::npos) != (language == Language::Cpp);
  });
  return result;
}

bool needs_clang(const std::vector<std::string>& flags) {
  // A profile, B or V, or a longer name that GCC 12 does not know or generates no code for.
  const std::regex beyond_gcc(
      "-march=(rv[abi][0-9]{2}[us]64|rv64[a-y]*[bv]|rv64.*(_[bv]|zicond|zicbop|zihintntl|zimop|zf[ah]|z[cv]))"
      ".*");
  return std::ranges::any_of(flags,
                             [&](const std::string& flag) { return std::regex_match(flag, beyond_gcc); });
}

}  // namespace pmusim
