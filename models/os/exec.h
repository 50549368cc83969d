#pragma once

#include <string>
#include <vector>

#include "models/os/elf_headers.h"
#include "models/os/process.h"

namespace pmusim {

struct ExecRequest {
  std::string path;  // as the caller spelt it
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
};

// A program that has been found fit to start.
struct Executable {
  struct File {
    std::shared_ptr<OpenFile> opening;
    ElfHeaders headers;
  };

  ExecRequest request;  // with the interpreter's words in front, for a script
  File program;
  std::optional<File> loader;
};

// Follows `#!` to an ELF file, and opens its loader. Throws Errno, having changed nothing.
Executable open_executable(Process& process, const ResolvedPath& place, ExecRequest request);

// Maps it into the thread's memory, which must be empty, builds the first stack, and points the thread at the
// entry. False if the memory ran out.
[[nodiscard]] bool start_executable(Thread& thread, const Executable& executable, Time now);

}  // namespace pmusim
