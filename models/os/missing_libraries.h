#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace pmusim {

// Whether the name is like libm.so or libm.so.6.
bool is_library_name(const std::string& name);

// Follows a process's search for shared libraries, since the loader names one that it misses but not where it
// looked.
class MissingLibraries {
 public:
  void note_open(const std::filesystem::path& path, bool found);
  // A sentence for each that was never found.
  [[nodiscard]] std::vector<std::string> describe() const;

 private:
  std::map<std::string, std::vector<std::string>> folders_;  // by the library's name
};

}  // namespace pmusim
