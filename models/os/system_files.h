#pragma once

namespace pmusim {

struct Container;
struct Kernel;

// Makes the parts of /proc, /sys and /etc from which libraries learn about the machine and the user.
void install_system_files(Kernel& kernel, Container& container);

}  // namespace pmusim
