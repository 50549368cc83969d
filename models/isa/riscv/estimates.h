// vfrec7 and vfrsqrt7, which the specification defines to the bit. They add the flags that they raise to
// `flags`.
#pragma once

#include "models/isa/soft_float.h"

namespace pmusim::riscv {

FloatBits estimate_reciprocal(FloatFormat format, Rounding rounding, FloatFlags& flags, FloatBits a);
FloatBits estimate_reciprocal_root(FloatFormat format, Rounding rounding, FloatFlags& flags, FloatBits a);

}  // namespace pmusim::riscv
