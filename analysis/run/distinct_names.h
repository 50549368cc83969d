// Names that are as short as they can be without two things looking the same.
#pragma once

#include <string>
#include <vector>

#include "models/base/addresses.h"

namespace pmusim {

struct FunctionIdentity {
  std::string symbol;
  std::string file;  // empty without line data
  ModuleAddr start{};
  std::string module;
};

// One name for each function, in order.
std::vector<std::string> distinct_function_names(const std::vector<FunctionIdentity>& functions);

// The base name of `file`, with as many folders as tell it from the rest of `files`.
std::string distinct_file_name(const std::string& file, const std::vector<std::string>& files);

}  // namespace pmusim
