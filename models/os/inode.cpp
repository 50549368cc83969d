#include "models/os/inode.h"

#include <fmt/core.h>

#include "models/os/call.h"

namespace pmusim {

// Nothing is a terminal. Linux has other requests only for what lies on a disk, and for devices.
std::uint64_t Inode::control(Call& call, std::uint32_t request, std::uint64_t /*argument*/) {
  const bool is_for_terminals = (request >> 8 & 0xff) == 'T';
  require(!is_for_terminals && !is_stream() && type != FileType::Anonymous, ENOTTY);
  constexpr std::uint32_t kClone = 0x4004'9409;  // FICLONE, which cp tries first
  require(request != kClone, EOPNOTSUPP);
  call.not_modelled(fmt::format("request {:#x}", request), ENOTTY);
}

}  // namespace pmusim
