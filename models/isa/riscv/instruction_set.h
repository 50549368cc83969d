#pragma once

#include "models/isa/instruction_set.h"

namespace pmusim::riscv {

// RV64GCV with the extensions of extensions.h, in user mode. Its harts are riscv::Hart.
const InstructionSet& instruction_set();

}  // namespace pmusim::riscv
