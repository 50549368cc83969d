#include "models/os/thread.h"

#include "models/os/user_space.h"

namespace pmusim {

ModuleAddr Thread::place(Bytes back) const { return space->modules.find(hart.pc - back); }

}  // namespace pmusim
