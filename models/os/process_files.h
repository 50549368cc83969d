#pragma once

namespace pmusim {

struct Container;

// Gives /proc a folder for each of the container's processes, and `self`.
void install_process_files(Container& container);

}  // namespace pmusim
