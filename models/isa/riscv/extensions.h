// Which extensions are modelled, and which are not.
#pragma once

#include <string>
#include <string_view>

#include "models/isa/riscv/hart.h"

namespace pmusim::riscv {

// As Linux spells and orders them in /proc/cpuinfo.
inline constexpr std::string_view kIsaString =
    "rv64imafdcv_zicbop_zicntr_zicond_zicsr_zifencei_zihintntl_zihintpause_zimop_zaamo_zalrsc_zawrs_"
    "zfa_zfhmin_zca_zcb_zcd_zcmop_zba_zbb_zbs_zvbb_zve32f_zve32x_zve64d_zve64f_zve64x_zvfhmin_zvkb";

// For an instruction that has just ended in Outcome::IllegalInstruction. If it is one of a ratified extension
// that is not modelled, the words name that extension.
std::string why_illegal(const Instruction& instruction, const Hart& hart);

}  // namespace pmusim::riscv
