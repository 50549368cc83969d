// Zfa and Zfhmin. They are rare, and so stay out of the interpreter's loop.
#pragma once

#include <string>

#include "models/isa/riscv/hart.h"
#include "models/isa/riscv/op.h"

namespace pmusim::riscv {

// Any of their instructions but the load and the store.
Outcome execute_additional_float(const Instruction& instruction, Hart& hart);

// A row of fli's table, as the assembler spells it.
std::string float_constant_text(int row);

}  // namespace pmusim::riscv
