#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/subprocess.h"

namespace pmusim {

inline constexpr std::string_view kClang = "clang-19";

enum class Language : std::uint8_t { C, Cpp, Assembly, PreprocessedAssembly };

// By the file's extension. Nothing for a file that is not a source.
std::optional<Language> language_of(const std::filesystem::path& file);

// A cross compiler, with pmusim's default flags and then the user's.
class Toolchain {
 public:
  // Throws Error if the compiler is missing, or builds for another machine.
  Toolchain(const std::optional<std::string>& compiler, const std::vector<std::string>& user_flags);

  [[nodiscard]] const std::string& version() const { return version_; }
  [[nodiscard]] const std::vector<std::string>& flags() const { return flags_; }
  [[nodiscard]] const std::vector<std::string>& user_flags() const { return user_flags_; }

  // A -static of the user's stays.
  void drop_static_default();
  void add_flag(std::string flag) { flags_.push_back(std::move(flag)); }

  // The compiler alone, without any flag.
  [[nodiscard]] const Command& driver() const { return driver_; }
  // The start of a command. What it builds holds neither its working directory nor the date.
  [[nodiscard]] Command command() const;
  // The same, without a -std= that is meant for the other language.
  [[nodiscard]] Command command_for(Language language) const;

 private:
  Command driver_;
  std::string version_;
  std::vector<std::string> flags_;
  std::vector<std::string> user_flags_;
};

// GCC 12 vectorises nothing for RISC-V, and knows neither Zicond nor the intrinsics.
bool needs_clang(const std::vector<std::string>& flags);

}  // namespace pmusim
