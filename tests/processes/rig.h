#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tests/support/session.h"

namespace pmusim::test {

// Has the files of tests/processes/programs. libmix.so and app, which needs it, are built as gcc does by
// default.
class Processes : public Session {
 protected:
  Processes() {
    must_run("cp " + quoted(source_root() / "tests/processes/programs") + "/* .");
    cross("-shared -fPIC mix.c -o libmix.so");
    cross("app.c -L. -lmix -lm '-Wl,-rpath,$ORIGIN' -o app");
  }

  void cross(const std::string& arguments) const { must_run("riscv64-linux-gnu-gcc -O2 -g -w " + arguments); }

  // The events of each row of a report, by its name.
  [[nodiscard]] std::map<std::string, Json> rows_of(const std::string& arguments) const {
    std::map<std::string, Json> rows;
    for (const Json& row : json_of("pmusim report -n 0 --json " + arguments))
      rows[row["name"]] = row["events"];
    return rows;
  }

  [[nodiscard]] std::string on_qemu(const std::string& command) const {
    return output_of("qemu-riscv64 -L /usr/riscv64-linux-gnu " + command);
  }
};

}  // namespace pmusim::test
