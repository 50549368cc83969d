// The user's compiler flags, sorted by the step that needs them.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace pmusim {

// Splits at blanks, with a shell's quotes and backslashes but none of its expansions.
std::vector<std::string> split_words(std::string_view text);

// The text that splits into this one word.
std::string quoted_word(const std::string& word);

bool is_among(const std::string& word, std::initializer_list<std::string_view> words);

// A flag that names where headers are, such as `-I DIR` or `-include FILE`.
struct HeaderFlag {
  std::string option;
  std::filesystem::path path;
  bool names_file = false;
};

struct CompilerFlags {
  std::vector<std::string> general;  // for compiling and linking
  std::vector<HeaderFlag> headers;
  std::vector<std::string> link;    // these go after the objects
  std::vector<std::string> device;  // nvcc's own
};

// Throws Error for a flag that would leave no program.
CompilerFlags parse_flags(const std::vector<std::string>& texts);

// The flag with its paths cut to their last names, for a record that others may read.
std::string without_host_paths(const std::string& flag);

}  // namespace pmusim
