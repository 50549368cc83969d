#pragma once

#include <cstdint>

#include "models/os/call.h"

namespace pmusim {

// What <mpi.h> reaches by one system call of pmusim's own. A real library needs no kernel, so the call has no
// cost but the driver's.
class MessageDriver {
 public:
  static constexpr std::uint64_t kCallNumber = 251;

  virtual ~MessageDriver() = default;
  virtual void join(Kernel& kernel) = 0;
  virtual void call(Call& call, VirtAddr request) = 0;
};

}  // namespace pmusim
