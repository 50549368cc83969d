// The 16-bit instructions, from the RVC listings of the RISC-V unprivileged specification.
#include <array>

#include "models/isa/riscv/encodings.h"
#include "models/isa/riscv/hart.h"

namespace pmusim::riscv {
namespace {

constexpr RegisterField kX0{kZero};
constexpr RegisterField kRa{kReturnAddress};
constexpr RegisterField kSp{kStackPointer};
constexpr RegisterField kHigh5{.low = 7, .width = 5};
constexpr RegisterField kLow5{.low = 2, .width = 5};
constexpr RegisterField kHigh3{.base = 8, .low = 7, .width = 3};
constexpr RegisterField kLow3{.base = 8, .low = 2, .width = 3};

// clang-format off
//                                    bit  12  11  10   9   8   7   6   5   4   3   2
constexpr ScatteredImmediate kNone       {{-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}};
constexpr ScatteredImmediate kSlot       {{ 5,  4,  9,  8,  7,  6,  2,  3, -1, -1, -1}};
constexpr ScatteredImmediate kWord       {{ 5,  4,  3, -1, -1, -1,  2,  6, -1, -1, -1}};
constexpr ScatteredImmediate kDouble     {{ 5,  4,  3, -1, -1, -1,  7,  6, -1, -1, -1}};
constexpr ScatteredImmediate kShortShift      {{ 5, -1, -1, -1, -1, -1,  4,  3,  2,  1,  0}};
constexpr ScatteredImmediate kSmall      {{ 5, -1, -1, -1, -1, -1,  4,  3,  2,  1,  0}, true};
constexpr ScatteredImmediate kFrame      {{ 9, -1, -1, -1, -1, -1,  4,  6,  8,  7,  5}, true};
constexpr ScatteredImmediate kShortUpper      {{17, -1, -1, -1, -1, -1, 16, 15, 14, 13, 12}, true};
constexpr ScatteredImmediate kShortJump       {{11,  4,  9,  8, 10,  6,  7,  3,  2,  1,  5}, true};
constexpr ScatteredImmediate kShortBranch     {{ 8,  4,  3, -1, -1, -1,  7,  6,  2,  1,  5}, true};
constexpr ScatteredImmediate kLoadWord   {{ 5, -1, -1, -1, -1, -1,  4,  3,  2,  7,  6}};
constexpr ScatteredImmediate kLoadDouble {{ 5, -1, -1, -1, -1, -1,  4,  3,  8,  7,  6}};
constexpr ScatteredImmediate kStoreWord  {{ 5,  4,  3,  2,  7,  6, -1, -1, -1, -1, -1}};
constexpr ScatteredImmediate kStoreDouble{{ 5,  4,  3,  8,  7,  6, -1, -1, -1, -1, -1}};
constexpr ScatteredImmediate kByte       {{-1, -1, -1, -1, -1, -1,  0,  1, -1, -1, -1}};
constexpr ScatteredImmediate kHalfword   {{-1, -1, -1, -1, -1, -1, -1,  1, -1, -1, -1}};
constexpr ScatteredImmediate kLowByte{.bits = kNone.bits, .implied = 0xff};
constexpr ScatteredImmediate kAllOnes{.bits = kNone.bits, .implied = -1};

constexpr auto kCompressedEncodings = std::to_array<CompressedEncoding>({
    //                                                rd      rs1     rs2
    {"000 n nnnnn nn--- 00", "c.addi4spn", Op::Addi,   kLow3,  kSp,    kX0,   kSlot},
    {"001 - ----- ----- 00", "c.fld",      Op::Fld,    kLow3,  kHigh3, kX0,   kDouble},
    {"010 - ----- ----- 00", "c.lw",       Op::Lw,     kLow3,  kHigh3, kX0,   kWord},
    {"011 - ----- ----- 00", "c.ld",       Op::Ld,     kLow3,  kHigh3, kX0,   kDouble},
    {"101 - ----- ----- 00", "c.fsd",      Op::Fsd,    kX0,    kHigh3, kLow3, kDouble},
    {"110 - ----- ----- 00", "c.sw",       Op::Sw,     kX0,    kHigh3, kLow3, kWord},
    {"111 - ----- ----- 00", "c.sd",       Op::Sd,     kX0,    kHigh3, kLow3, kDouble},

    {"000 - ----- ----- 01", "c.addi",     Op::Addi,   kHigh5, kHigh5, kX0,   kSmall},
    {"001 - nnnnn ----- 01", "c.addiw",    Op::Addiw,  kHigh5, kHigh5, kX0,   kSmall},
    {"010 - ----- ----- 01", "c.li",       Op::Addi,   kHigh5, kX0,    kX0,   kSmall},
    {"011 n 00010 nnnnn 01", "c.addi16sp", Op::Addi,   kSp,    kSp,    kX0,   kFrame},
    {"011 n ----- nnnnn 01", "c.lui",      Op::Lui,    kHigh5, kX0,    kX0,   kShortUpper},
    {"100 - 00--- ----- 01", "c.srli",     Op::Srli,   kHigh3, kHigh3, kX0,   kShortShift},
    {"100 - 01--- ----- 01", "c.srai",     Op::Srai,   kHigh3, kHigh3, kX0,   kShortShift},
    {"100 - 10--- ----- 01", "c.andi",     Op::Andi,   kHigh3, kHigh3, kX0,   kSmall},
    {"100 0 11--- 00--- 01", "c.sub",      Op::Sub,    kHigh3, kHigh3, kLow3, kNone},
    {"100 0 11--- 01--- 01", "c.xor",      Op::Xor,    kHigh3, kHigh3, kLow3, kNone},
    {"100 0 11--- 10--- 01", "c.or",       Op::Or,     kHigh3, kHigh3, kLow3, kNone},
    {"100 0 11--- 11--- 01", "c.and",      Op::And,    kHigh3, kHigh3, kLow3, kNone},
    {"100 1 11--- 00--- 01", "c.subw",     Op::Subw,   kHigh3, kHigh3, kLow3, kNone},
    {"100 1 11--- 01--- 01", "c.addw",     Op::Addw,   kHigh3, kHigh3, kLow3, kNone},
    {"101 - ----- ----- 01", "c.j",        Op::Jal,    kX0,    kX0,    kX0,   kShortJump},
    {"110 - ----- ----- 01", "c.beqz",     Op::Beq,    kX0,    kHigh3, kX0,   kShortBranch},
    {"111 - ----- ----- 01", "c.bnez",     Op::Bne,    kX0,    kHigh3, kX0,   kShortBranch},

    {"000 - ----- ----- 10", "c.slli",     Op::Slli,   kHigh5, kHigh5, kX0,   kShortShift},
    {"001 - ----- ----- 10", "c.fldsp",    Op::Fld,    kHigh5, kSp,    kX0,   kLoadDouble},
    {"010 - nnnnn ----- 10", "c.lwsp",     Op::Lw,     kHigh5, kSp,    kX0,   kLoadWord},
    {"011 - nnnnn ----- 10", "c.ldsp",     Op::Ld,     kHigh5, kSp,    kX0,   kLoadDouble},
    {"100 0 nnnnn 00000 10", "c.jr",       Op::Jalr,   kX0,    kHigh5, kX0,   kNone},
    {"100 0 ----- nnnnn 10", "c.mv",       Op::Add,    kHigh5, kX0,    kLow5, kNone},
    {"100 1 00000 00000 10", "c.ebreak",   Op::Ebreak, kX0,    kX0,    kX0,   kNone},
    {"100 1 nnnnn 00000 10", "c.jalr",     Op::Jalr,   kRa,    kHigh5, kX0,   kNone},
    {"100 1 ----- nnnnn 10", "c.add",      Op::Add,    kHigh5, kHigh5, kLow5, kNone},
    {"101 - ----- ----- 10", "c.fsdsp",    Op::Fsd,    kX0,    kSp,    kLow5, kStoreDouble},
    {"110 - ----- ----- 10", "c.swsp",     Op::Sw,     kX0,    kSp,    kLow5, kStoreWord},
    {"111 - ----- ----- 10", "c.sdsp",     Op::Sd,     kX0,    kSp,    kLow5, kStoreDouble},

    // Zcb
    {"100 0 00--- ----- 00", "c.lbu",      Op::Lbu,    kLow3,  kHigh3, kX0,   kByte},
    {"100 0 01--- 0---- 00", "c.lhu",      Op::Lhu,    kLow3,  kHigh3, kX0,   kHalfword},
    {"100 0 01--- 1---- 00", "c.lh",       Op::Lh,     kLow3,  kHigh3, kX0,   kHalfword},
    {"100 0 10--- ----- 00", "c.sb",       Op::Sb,     kX0,    kHigh3, kLow3, kByte},
    {"100 0 11--- 0---- 00", "c.sh",       Op::Sh,     kX0,    kHigh3, kLow3, kHalfword},
    {"100 1 11--- 10--- 01", "c.mul",      Op::Mul,    kHigh3, kHigh3, kLow3, kNone},
    {"100 1 11--- 11000 01", "c.zext.b",   Op::Andi,   kHigh3, kHigh3, kX0,   kLowByte},
    {"100 1 11--- 11001 01", "c.sext.b",   Op::SextB,  kHigh3, kHigh3, kX0,   kNone},
    {"100 1 11--- 11010 01", "c.zext.h",   Op::ZextH,  kHigh3, kHigh3, kX0,   kNone},
    {"100 1 11--- 11011 01", "c.sext.h",   Op::SextH,  kHigh3, kHigh3, kX0,   kNone},
    {"100 1 11--- 11100 01", "c.zext.w",   Op::AddUw,  kHigh3, kHigh3, kX0,   kNone},
    {"100 1 11--- 11101 01", "c.not",      Op::Xori,   kHigh3, kHigh3, kX0,   kAllOnes},
    // Zcmop
    {"011 0 0---1 00000 01", "c.mop",      Op::Addi,   kX0,    kX0,    kX0,   kNone},
});
// clang-format on

}  // namespace

std::span<const CompressedEncoding> compressed_encodings() { return kCompressedEncodings; }

}  // namespace pmusim::riscv
