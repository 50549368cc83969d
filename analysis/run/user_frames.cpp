#include "analysis/run/user_frames.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace pmusim {
namespace {

// Debian's static libraries have no line data, but for libgcc, and their headers lie under /usr.
bool is_users(const SourceLine& line) {
  return !line.file.starts_with("/usr/") && line.file.find("/libgcc/") == std::string::npos &&
         line.file.find("/_pmusim/") == std::string::npos && !line.file.ends_with("/pmusim.h") &&
         line.file.find("pmusim/mpi_") == std::string::npos && !line.file.starts_with("pmusim/pmusim/") &&
         !line.file.starts_with("pmusim/cu");
}

std::optional<UserFrame> as_user_frame(const Places& places, ModuleAddr address, std::string called) {
  std::optional<SourceLine> line = places.line_at(address);
  if (!line || places.is_in_system_library(address)) return std::nullopt;
  const std::vector<InlinedCall> calls = places.inlined_at(address);
  auto call = calls.begin();
  const auto function = [&] {
    return call != calls.end() ? call->callee : places.name_at(Level::Function, address);
  };
  // The stub that launches a kernel has the kernel's line, but the compiler wrote it.
  const auto is_written_by_user = [&] {
    return is_users(*line) && function().find("__device_stub__") == std::string::npos;
  };
  for (; !is_written_by_user() && call != calls.end(); ++call) {
    line = call->site;
    called = call->callee;
  }
  if (!is_written_by_user()) return std::nullopt;
  return UserFrame{address, function(), places.name_of(*line), called};
}

}  // namespace

UserFrame user_frame(const Places& places, std::span<const ModuleAddr> addresses) {
  std::string called;
  for (const ModuleAddr address : addresses) {
    if (const std::optional<UserFrame> frame = as_user_frame(places, address, called)) return *frame;
    called = places.name_at(Level::Function, address);
  }
  // Without line data, the best is the innermost frame that is in none of the system's libraries.
  auto own = std::ranges::find_if_not(
      addresses, [&](ModuleAddr address) { return places.is_in_system_library(address); });
  if (own == addresses.end()) own = addresses.begin();
  return {*own, places.name_at(Level::Function, *own), "",
          own == addresses.begin() ? "" : places.name_at(Level::Function, *std::prev(own))};
}

UserFrame user_frame(const Run& run, StackId stack, ModuleAddr address) {
  std::vector<ModuleAddr> callers;
  for (const std::deque<Truth::StackRow>& rows = run.truth().stacks; stack != StackId::None;
       stack = rows[raw(stack)].caller)
    if (rows[raw(stack)].caller != StackId::None) callers.push_back(rows[raw(stack)].return_address);
  return user_frame(run.places(), stack_addresses(address, callers));
}

UserFrame user_frame(const Run& run, StackId stack) {
  const ModuleAddr start = run.truth().stacks[raw(stack)].function;
  const UserFrame frame = user_frame(run, stack, start);
  return frame.address == start ? UserFrame{start, run.places().name_at(Level::Function, start)} : frame;
}

}  // namespace pmusim
