// The 32-bit instructions, from the listings of the RISC-V unprivileged specification.
#include "models/isa/riscv/encodings.h"

#include <algorithm>
#include <array>

namespace pmusim::riscv {
namespace {

using enum RegisterFile;
using enum OpClass;

constexpr Format kBare{};
constexpr Format kUnary{Integer, Integer};
constexpr Format kBinary{Integer, Integer, Integer};
constexpr Format kImmediate{.rd = Integer, .rs1 = Integer, .immediate = Immediate::I};
constexpr Format kShift{.rd = Integer, .rs1 = Integer, .immediate = Immediate::Shift};
constexpr Format kStore{.rs1 = Integer, .rs2 = Integer, .immediate = Immediate::S};
constexpr Format kBranch{.rs1 = Integer, .rs2 = Integer, .immediate = Immediate::B};
constexpr Format kUpper{.rd = Integer, .immediate = Immediate::U};
constexpr Format kJump{.rd = Integer, .immediate = Immediate::J};
constexpr Format kCsr{.rd = Integer, .rs1 = Integer, .immediate = Immediate::Csr};
constexpr Format kCsrImmediate{.rd = Integer, .immediate = Immediate::CsrAndValue};
constexpr Format kFloatLoad{.rd = Float, .rs1 = Integer, .immediate = Immediate::I};
constexpr Format kFloatStore{.rs1 = Integer, .rs2 = Float, .immediate = Immediate::S};
constexpr Format kFloatUnary{Float, Float};
constexpr Format kFloatBinary{Float, Float, Float};
constexpr Format kFloatTernary{Float, Float, Float, Float};
constexpr Format kFloatCompare{Integer, Float, Float};
constexpr Format kFromFloat{Integer, Float};
constexpr Format kToFloat{Float, Integer};
constexpr Format kFloatConstant{.rd = Float, .immediate = Immediate::Constant};
constexpr Format kUnaryMop{.rd = Integer, .rs1 = Integer, .immediate = Immediate::MopR};
constexpr Format kBinaryMop{.rd = Integer, .rs1 = Integer, .rs2 = Integer, .immediate = Immediate::MopRr};

// clang-format off
constexpr auto kEncodings = std::to_array<Encoding>({
    // funct7 rs2  rs1  funct3 rd   opcode
    // RV64I
    {"------- ----- ----- --- ----- 0110111", Op::Lui,      "lui",       kUpper, Alu},
    {"------- ----- ----- --- ----- 0010111", Op::Auipc,    "auipc",     kUpper, Alu},
    {"------- ----- ----- --- ----- 1101111", Op::Jal,      "jal",       kJump, Jump},
    {"------- ----- ----- 000 ----- 1100111", Op::Jalr,     "jalr",      kImmediate, Jump},
    {"------- ----- ----- 000 ----- 1100011", Op::Beq,      "beq",       kBranch, Branch},
    {"------- ----- ----- 001 ----- 1100011", Op::Bne,      "bne",       kBranch, Branch},
    {"------- ----- ----- 100 ----- 1100011", Op::Blt,      "blt",       kBranch, Branch},
    {"------- ----- ----- 101 ----- 1100011", Op::Bge,      "bge",       kBranch, Branch},
    {"------- ----- ----- 110 ----- 1100011", Op::Bltu,     "bltu",      kBranch, Branch},
    {"------- ----- ----- 111 ----- 1100011", Op::Bgeu,     "bgeu",      kBranch, Branch},
    {"------- ----- ----- 000 ----- 0000011", Op::Lb,       "lb",        kImmediate, Load, 1},
    {"------- ----- ----- 001 ----- 0000011", Op::Lh,       "lh",        kImmediate, Load, 2},
    {"------- ----- ----- 010 ----- 0000011", Op::Lw,       "lw",        kImmediate, Load, 4},
    {"------- ----- ----- 011 ----- 0000011", Op::Ld,       "ld",        kImmediate, Load, 8},
    {"------- ----- ----- 100 ----- 0000011", Op::Lbu,      "lbu",       kImmediate, Load, 1},
    {"------- ----- ----- 101 ----- 0000011", Op::Lhu,      "lhu",       kImmediate, Load, 2},
    {"------- ----- ----- 110 ----- 0000011", Op::Lwu,      "lwu",       kImmediate, Load, 4},
    {"------- ----- ----- 000 ----- 0100011", Op::Sb,       "sb",        kStore, Store, 1},
    {"------- ----- ----- 001 ----- 0100011", Op::Sh,       "sh",        kStore, Store, 2},
    {"------- ----- ----- 010 ----- 0100011", Op::Sw,       "sw",        kStore, Store, 4},
    {"------- ----- ----- 011 ----- 0100011", Op::Sd,       "sd",        kStore, Store, 8},
    {"------- ----- ----- 000 ----- 0010011", Op::Addi,     "addi",      kImmediate, Alu},
    {"------- ----- ----- 010 ----- 0010011", Op::Slti,     "slti",      kImmediate, Alu},
    {"------- ----- ----- 011 ----- 0010011", Op::Sltiu,    "sltiu",     kImmediate, Alu},
    {"------- ----- ----- 100 ----- 0010011", Op::Xori,     "xori",      kImmediate, Alu},
    {"------- ----- ----- 110 ----- 0010011", Op::Ori,      "ori",       kImmediate, Alu},
    {"------- ----- ----- 111 ----- 0010011", Op::Andi,     "andi",      kImmediate, Alu},
    {"000000- ----- ----- 001 ----- 0010011", Op::Slli,     "slli",      kShift, Alu},
    {"000000- ----- ----- 101 ----- 0010011", Op::Srli,     "srli",      kShift, Alu},
    {"010000- ----- ----- 101 ----- 0010011", Op::Srai,     "srai",      kShift, Alu},
    {"0000000 ----- ----- 000 ----- 0110011", Op::Add,      "add",       kBinary, Alu},
    {"0100000 ----- ----- 000 ----- 0110011", Op::Sub,      "sub",       kBinary, Alu},
    {"0000000 ----- ----- 001 ----- 0110011", Op::Sll,      "sll",       kBinary, Alu},
    {"0000000 ----- ----- 010 ----- 0110011", Op::Slt,      "slt",       kBinary, Alu},
    {"0000000 ----- ----- 011 ----- 0110011", Op::Sltu,     "sltu",      kBinary, Alu},
    {"0000000 ----- ----- 100 ----- 0110011", Op::Xor,      "xor",       kBinary, Alu},
    {"0000000 ----- ----- 101 ----- 0110011", Op::Srl,      "srl",       kBinary, Alu},
    {"0100000 ----- ----- 101 ----- 0110011", Op::Sra,      "sra",       kBinary, Alu},
    {"0000000 ----- ----- 110 ----- 0110011", Op::Or,       "or",        kBinary, Alu},
    {"0000000 ----- ----- 111 ----- 0110011", Op::And,      "and",       kBinary, Alu},
    {"------- ----- ----- 000 ----- 0011011", Op::Addiw,    "addiw",     kImmediate, Alu},
    {"0000000 ----- ----- 001 ----- 0011011", Op::Slliw,    "slliw",     kShift, Alu},
    {"0000000 ----- ----- 101 ----- 0011011", Op::Srliw,    "srliw",     kShift, Alu},
    {"0100000 ----- ----- 101 ----- 0011011", Op::Sraiw,    "sraiw",     kShift, Alu},
    {"0000000 ----- ----- 000 ----- 0111011", Op::Addw,     "addw",      kBinary, Alu},
    {"0100000 ----- ----- 000 ----- 0111011", Op::Subw,     "subw",      kBinary, Alu},
    {"0000000 ----- ----- 001 ----- 0111011", Op::Sllw,     "sllw",      kBinary, Alu},
    {"0000000 ----- ----- 101 ----- 0111011", Op::Srlw,     "srlw",      kBinary, Alu},
    {"0100000 ----- ----- 101 ----- 0111011", Op::Sraw,     "sraw",      kBinary, Alu},
    {"------- ----- ----- 000 ----- 0001111", Op::Fence,    "fence",     kBare, Fence},
    {"0000000 00000 00000 000 00000 1110011", Op::Ecall,    "ecall",     kBare, System},
    {"0000000 00001 00000 000 00000 1110011", Op::Ebreak,   "ebreak",    kBare, System},
    // Zifencei and Zicsr
    {"------- ----- ----- 001 ----- 0001111", Op::FenceI,   "fence.i",   kBare, System},
    {"------- ----- ----- 001 ----- 1110011", Op::Csrrw,    "csrrw",     kCsr, Alu},
    {"------- ----- ----- 010 ----- 1110011", Op::Csrrs,    "csrrs",     kCsr, Alu},
    {"------- ----- ----- 011 ----- 1110011", Op::Csrrc,    "csrrc",     kCsr, Alu},
    {"------- ----- ----- 101 ----- 1110011", Op::Csrrwi,   "csrrwi",    kCsrImmediate, Alu},
    {"------- ----- ----- 110 ----- 1110011", Op::Csrrsi,   "csrrsi",    kCsrImmediate, Alu},
    {"------- ----- ----- 111 ----- 1110011", Op::Csrrci,   "csrrci",    kCsrImmediate, Alu},
    // M
    {"0000001 ----- ----- 000 ----- 0110011", Op::Mul,      "mul",       kBinary, Mul},
    {"0000001 ----- ----- 001 ----- 0110011", Op::Mulh,     "mulh",      kBinary, Mul},
    {"0000001 ----- ----- 010 ----- 0110011", Op::Mulhsu,   "mulhsu",    kBinary, Mul},
    {"0000001 ----- ----- 011 ----- 0110011", Op::Mulhu,    "mulhu",     kBinary, Mul},
    {"0000001 ----- ----- 100 ----- 0110011", Op::Div,      "div",       kBinary, Div},
    {"0000001 ----- ----- 101 ----- 0110011", Op::Divu,     "divu",      kBinary, Div},
    {"0000001 ----- ----- 110 ----- 0110011", Op::Rem,      "rem",       kBinary, Div},
    {"0000001 ----- ----- 111 ----- 0110011", Op::Remu,     "remu",      kBinary, Div},
    {"0000001 ----- ----- 000 ----- 0111011", Op::Mulw,     "mulw",      kBinary, Mul},
    {"0000001 ----- ----- 100 ----- 0111011", Op::Divw,     "divw",      kBinary, Div},
    {"0000001 ----- ----- 101 ----- 0111011", Op::Divuw,    "divuw",     kBinary, Div},
    {"0000001 ----- ----- 110 ----- 0111011", Op::Remw,     "remw",      kBinary, Div},
    {"0000001 ----- ----- 111 ----- 0111011", Op::Remuw,    "remuw",     kBinary, Div},
    // A
    {"00010-- 00000 ----- 010 ----- 0101111", Op::LrW,      "lr.w",      kUnary, Atomic, 4},
    {"00011-- ----- ----- 010 ----- 0101111", Op::ScW,      "sc.w",      kBinary, Atomic, 4},
    {"00001-- ----- ----- 010 ----- 0101111", Op::AmoswapW, "amoswap.w", kBinary, Atomic, 4},
    {"00000-- ----- ----- 010 ----- 0101111", Op::AmoaddW,  "amoadd.w",  kBinary, Atomic, 4},
    {"00100-- ----- ----- 010 ----- 0101111", Op::AmoxorW,  "amoxor.w",  kBinary, Atomic, 4},
    {"01100-- ----- ----- 010 ----- 0101111", Op::AmoandW,  "amoand.w",  kBinary, Atomic, 4},
    {"01000-- ----- ----- 010 ----- 0101111", Op::AmoorW,   "amoor.w",   kBinary, Atomic, 4},
    {"10000-- ----- ----- 010 ----- 0101111", Op::AmominW,  "amomin.w",  kBinary, Atomic, 4},
    {"10100-- ----- ----- 010 ----- 0101111", Op::AmomaxW,  "amomax.w",  kBinary, Atomic, 4},
    {"11000-- ----- ----- 010 ----- 0101111", Op::AmominuW, "amominu.w", kBinary, Atomic, 4},
    {"11100-- ----- ----- 010 ----- 0101111", Op::AmomaxuW, "amomaxu.w", kBinary, Atomic, 4},
    {"00010-- 00000 ----- 011 ----- 0101111", Op::LrD,      "lr.d",      kUnary, Atomic, 8},
    {"00011-- ----- ----- 011 ----- 0101111", Op::ScD,      "sc.d",      kBinary, Atomic, 8},
    {"00001-- ----- ----- 011 ----- 0101111", Op::AmoswapD, "amoswap.d", kBinary, Atomic, 8},
    {"00000-- ----- ----- 011 ----- 0101111", Op::AmoaddD,  "amoadd.d",  kBinary, Atomic, 8},
    {"00100-- ----- ----- 011 ----- 0101111", Op::AmoxorD,  "amoxor.d",  kBinary, Atomic, 8},
    {"01100-- ----- ----- 011 ----- 0101111", Op::AmoandD,  "amoand.d",  kBinary, Atomic, 8},
    {"01000-- ----- ----- 011 ----- 0101111", Op::AmoorD,   "amoor.d",   kBinary, Atomic, 8},
    {"10000-- ----- ----- 011 ----- 0101111", Op::AmominD,  "amomin.d",  kBinary, Atomic, 8},
    {"10100-- ----- ----- 011 ----- 0101111", Op::AmomaxD,  "amomax.d",  kBinary, Atomic, 8},
    {"11000-- ----- ----- 011 ----- 0101111", Op::AmominuD, "amominu.d", kBinary, Atomic, 8},
    {"11100-- ----- ----- 011 ----- 0101111", Op::AmomaxuD, "amomaxu.d", kBinary, Atomic, 8},
    // F
    {"------- ----- ----- 010 ----- 0000111", Op::Flw,      "flw",       kFloatLoad, Load, 4},
    {"------- ----- ----- 010 ----- 0100111", Op::Fsw,      "fsw",       kFloatStore, Store, 4},
    {"-----00 ----- ----- rrr ----- 1000011", Op::FmaddS,   "fmadd.s",   kFloatTernary, FpFma},
    {"-----00 ----- ----- rrr ----- 1000111", Op::FmsubS,   "fmsub.s",   kFloatTernary, FpFma},
    {"-----00 ----- ----- rrr ----- 1001011", Op::FnmsubS,  "fnmsub.s",  kFloatTernary, FpFma},
    {"-----00 ----- ----- rrr ----- 1001111", Op::FnmaddS,  "fnmadd.s",  kFloatTernary, FpFma},
    {"0000000 ----- ----- rrr ----- 1010011", Op::FaddS,    "fadd.s",    kFloatBinary, FpAdd},
    {"0000100 ----- ----- rrr ----- 1010011", Op::FsubS,    "fsub.s",    kFloatBinary, FpAdd},
    {"0001000 ----- ----- rrr ----- 1010011", Op::FmulS,    "fmul.s",    kFloatBinary, FpMul},
    {"0001100 ----- ----- rrr ----- 1010011", Op::FdivS,    "fdiv.s",    kFloatBinary, FpDiv},
    {"0101100 00000 ----- rrr ----- 1010011", Op::FsqrtS,   "fsqrt.s",   kFloatUnary, FpSqrt},
    {"0010000 ----- ----- 000 ----- 1010011", Op::FsgnjS,   "fsgnj.s",   kFloatBinary, FpMove},
    {"0010000 ----- ----- 001 ----- 1010011", Op::FsgnjnS,  "fsgnjn.s",  kFloatBinary, FpMove},
    {"0010000 ----- ----- 010 ----- 1010011", Op::FsgnjxS,  "fsgnjx.s",  kFloatBinary, FpMove},
    {"0010100 ----- ----- 000 ----- 1010011", Op::FminS,    "fmin.s",    kFloatBinary, FpConvert},
    {"0010100 ----- ----- 001 ----- 1010011", Op::FmaxS,    "fmax.s",    kFloatBinary, FpConvert},
    {"1010000 ----- ----- 000 ----- 1010011", Op::FleS,     "fle.s",     kFloatCompare, FpConvert},
    {"1010000 ----- ----- 001 ----- 1010011", Op::FltS,     "flt.s",     kFloatCompare, FpConvert},
    {"1010000 ----- ----- 010 ----- 1010011", Op::FeqS,     "feq.s",     kFloatCompare, FpConvert},
    {"1110000 00000 ----- 001 ----- 1010011", Op::FclassS,  "fclass.s",  kFromFloat, FpMove},
    {"1100000 00000 ----- rrr ----- 1010011", Op::FcvtWS,   "fcvt.w.s",  kFromFloat, FpConvert},
    {"1100000 00001 ----- rrr ----- 1010011", Op::FcvtWuS,  "fcvt.wu.s", kFromFloat, FpConvert},
    {"1100000 00010 ----- rrr ----- 1010011", Op::FcvtLS,   "fcvt.l.s",  kFromFloat, FpConvert},
    {"1100000 00011 ----- rrr ----- 1010011", Op::FcvtLuS,  "fcvt.lu.s", kFromFloat, FpConvert},
    {"1101000 00000 ----- rrr ----- 1010011", Op::FcvtSW,   "fcvt.s.w",  kToFloat, FpConvert},
    {"1101000 00001 ----- rrr ----- 1010011", Op::FcvtSWu,  "fcvt.s.wu", kToFloat, FpConvert},
    {"1101000 00010 ----- rrr ----- 1010011", Op::FcvtSL,   "fcvt.s.l",  kToFloat, FpConvert},
    {"1101000 00011 ----- rrr ----- 1010011", Op::FcvtSLu,  "fcvt.s.lu", kToFloat, FpConvert},
    {"0100000 00001 ----- rrr ----- 1010011", Op::FcvtSD,   "fcvt.s.d",  kFloatUnary, FpConvert},
    {"1110000 00000 ----- 000 ----- 1010011", Op::FmvXW,    "fmv.x.w",   kFromFloat, FpMove},
    {"1111000 00000 ----- 000 ----- 1010011", Op::FmvWX,    "fmv.w.x",   kToFloat, FpMove},
    // D
    {"------- ----- ----- 011 ----- 0000111", Op::Fld,      "fld",       kFloatLoad, Load, 8},
    {"------- ----- ----- 011 ----- 0100111", Op::Fsd,      "fsd",       kFloatStore, Store, 8},
    {"-----01 ----- ----- rrr ----- 1000011", Op::FmaddD,   "fmadd.d",   kFloatTernary, FpFma},
    {"-----01 ----- ----- rrr ----- 1000111", Op::FmsubD,   "fmsub.d",   kFloatTernary, FpFma},
    {"-----01 ----- ----- rrr ----- 1001011", Op::FnmsubD,  "fnmsub.d",  kFloatTernary, FpFma},
    {"-----01 ----- ----- rrr ----- 1001111", Op::FnmaddD,  "fnmadd.d",  kFloatTernary, FpFma},
    {"0000001 ----- ----- rrr ----- 1010011", Op::FaddD,    "fadd.d",    kFloatBinary, FpAdd},
    {"0000101 ----- ----- rrr ----- 1010011", Op::FsubD,    "fsub.d",    kFloatBinary, FpAdd},
    {"0001001 ----- ----- rrr ----- 1010011", Op::FmulD,    "fmul.d",    kFloatBinary, FpMul},
    {"0001101 ----- ----- rrr ----- 1010011", Op::FdivD,    "fdiv.d",    kFloatBinary, FpDiv},
    {"0101101 00000 ----- rrr ----- 1010011", Op::FsqrtD,   "fsqrt.d",   kFloatUnary, FpSqrt},
    {"0010001 ----- ----- 000 ----- 1010011", Op::FsgnjD,   "fsgnj.d",   kFloatBinary, FpMove},
    {"0010001 ----- ----- 001 ----- 1010011", Op::FsgnjnD,  "fsgnjn.d",  kFloatBinary, FpMove},
    {"0010001 ----- ----- 010 ----- 1010011", Op::FsgnjxD,  "fsgnjx.d",  kFloatBinary, FpMove},
    {"0010101 ----- ----- 000 ----- 1010011", Op::FminD,    "fmin.d",    kFloatBinary, FpConvert},
    {"0010101 ----- ----- 001 ----- 1010011", Op::FmaxD,    "fmax.d",    kFloatBinary, FpConvert},
    {"1010001 ----- ----- 000 ----- 1010011", Op::FleD,     "fle.d",     kFloatCompare, FpConvert},
    {"1010001 ----- ----- 001 ----- 1010011", Op::FltD,     "flt.d",     kFloatCompare, FpConvert},
    {"1010001 ----- ----- 010 ----- 1010011", Op::FeqD,     "feq.d",     kFloatCompare, FpConvert},
    {"1110001 00000 ----- 001 ----- 1010011", Op::FclassD,  "fclass.d",  kFromFloat, FpMove},
    {"1100001 00000 ----- rrr ----- 1010011", Op::FcvtWD,   "fcvt.w.d",  kFromFloat, FpConvert},
    {"1100001 00001 ----- rrr ----- 1010011", Op::FcvtWuD,  "fcvt.wu.d", kFromFloat, FpConvert},
    {"1100001 00010 ----- rrr ----- 1010011", Op::FcvtLD,   "fcvt.l.d",  kFromFloat, FpConvert},
    {"1100001 00011 ----- rrr ----- 1010011", Op::FcvtLuD,  "fcvt.lu.d", kFromFloat, FpConvert},
    {"1101001 00000 ----- rrr ----- 1010011", Op::FcvtDW,   "fcvt.d.w",  kToFloat, FpConvert},
    {"1101001 00001 ----- rrr ----- 1010011", Op::FcvtDWu,  "fcvt.d.wu", kToFloat, FpConvert},
    {"1101001 00010 ----- rrr ----- 1010011", Op::FcvtDL,   "fcvt.d.l",  kToFloat, FpConvert},
    {"1101001 00011 ----- rrr ----- 1010011", Op::FcvtDLu,  "fcvt.d.lu", kToFloat, FpConvert},
    {"0100001 00000 ----- rrr ----- 1010011", Op::FcvtDS,   "fcvt.d.s",  kFloatUnary, FpConvert},
    {"1110001 00000 ----- 000 ----- 1010011", Op::FmvXD,    "fmv.x.d",   kFromFloat, FpMove},
    {"1111001 00000 ----- 000 ----- 1010011", Op::FmvDX,    "fmv.d.x",   kToFloat, FpMove},
    // Zfa
    {"1111000 00001 ----- 000 ----- 1010011", Op::FliS,     "fli.s",     kFloatConstant, FpMove},
    {"0010100 ----- ----- 010 ----- 1010011", Op::FminmS,   "fminm.s",   kFloatBinary, FpConvert},
    {"0010100 ----- ----- 011 ----- 1010011", Op::FmaxmS,   "fmaxm.s",   kFloatBinary, FpConvert},
    {"0100000 00100 ----- rrr ----- 1010011", Op::FroundS,  "fround.s",  kFloatUnary, FpConvert},
    {"0100000 00101 ----- rrr ----- 1010011", Op::FroundnxS, "froundnx.s", kFloatUnary, FpConvert},
    {"1010000 ----- ----- 100 ----- 1010011", Op::FleqS,    "fleq.s",    kFloatCompare, FpConvert},
    {"1010000 ----- ----- 101 ----- 1010011", Op::FltqS,    "fltq.s",    kFloatCompare, FpConvert},
    {"1111001 00001 ----- 000 ----- 1010011", Op::FliD,     "fli.d",     kFloatConstant, FpMove},
    {"0010101 ----- ----- 010 ----- 1010011", Op::FminmD,   "fminm.d",   kFloatBinary, FpConvert},
    {"0010101 ----- ----- 011 ----- 1010011", Op::FmaxmD,   "fmaxm.d",   kFloatBinary, FpConvert},
    {"0100001 00100 ----- rrr ----- 1010011", Op::FroundD,  "fround.d",  kFloatUnary, FpConvert},
    {"0100001 00101 ----- rrr ----- 1010011", Op::FroundnxD, "froundnx.d", kFloatUnary, FpConvert},
    {"1010001 ----- ----- 100 ----- 1010011", Op::FleqD,    "fleq.d",    kFloatCompare, FpConvert},
    {"1010001 ----- ----- 101 ----- 1010011", Op::FltqD,    "fltq.d",    kFloatCompare, FpConvert},
    {"1100001 01000 ----- 001 ----- 1010011", Op::FcvtmodWD, "fcvtmod.w.d", kFromFloat, FpConvert},
    // Zfhmin
    {"------- ----- ----- 001 ----- 0000111", Op::Flh,      "flh",       kFloatLoad, Load, 2},
    {"------- ----- ----- 001 ----- 0100111", Op::Fsh,      "fsh",       kFloatStore, Store, 2},
    {"0100000 00010 ----- rrr ----- 1010011", Op::FcvtSH,   "fcvt.s.h",  kFloatUnary, FpConvert},
    {"0100001 00010 ----- rrr ----- 1010011", Op::FcvtDH,   "fcvt.d.h",  kFloatUnary, FpConvert},
    {"0100010 00000 ----- rrr ----- 1010011", Op::FcvtHS,   "fcvt.h.s",  kFloatUnary, FpConvert},
    {"0100010 00001 ----- rrr ----- 1010011", Op::FcvtHD,   "fcvt.h.d",  kFloatUnary, FpConvert},
    {"1110010 00000 ----- 000 ----- 1010011", Op::FmvXH,    "fmv.x.h",   kFromFloat, FpMove},
    {"1111010 00000 ----- 000 ----- 1010011", Op::FmvHX,    "fmv.h.x",   kToFloat, FpMove},
    // Zba, Zbb, Zbs and Zicond. As on x86, counting bits takes the multiplier.
    {"0000100 ----- ----- 000 ----- 0111011", Op::AddUw,    "add.uw",    kBinary, Alu},
    {"0010000 ----- ----- 010 ----- 0110011", Op::Sh1add,   "sh1add",    kBinary, Alu},
    {"0010000 ----- ----- 100 ----- 0110011", Op::Sh2add,   "sh2add",    kBinary, Alu},
    {"0010000 ----- ----- 110 ----- 0110011", Op::Sh3add,   "sh3add",    kBinary, Alu},
    {"0010000 ----- ----- 010 ----- 0111011", Op::Sh1addUw, "sh1add.uw", kBinary, Alu},
    {"0010000 ----- ----- 100 ----- 0111011", Op::Sh2addUw, "sh2add.uw", kBinary, Alu},
    {"0010000 ----- ----- 110 ----- 0111011", Op::Sh3addUw, "sh3add.uw", kBinary, Alu},
    {"0100000 ----- ----- 111 ----- 0110011", Op::Andn,     "andn",      kBinary, Alu},
    {"0100000 ----- ----- 110 ----- 0110011", Op::Orn,      "orn",       kBinary, Alu},
    {"0100000 ----- ----- 100 ----- 0110011", Op::Xnor,     "xnor",      kBinary, Alu},
    {"0000101 ----- ----- 110 ----- 0110011", Op::Max,      "max",       kBinary, Alu},
    {"0000101 ----- ----- 111 ----- 0110011", Op::Maxu,     "maxu",      kBinary, Alu},
    {"0000101 ----- ----- 100 ----- 0110011", Op::Min,      "min",       kBinary, Alu},
    {"0000101 ----- ----- 101 ----- 0110011", Op::Minu,     "minu",      kBinary, Alu},
    {"0110000 ----- ----- 001 ----- 0110011", Op::Rol,      "rol",       kBinary, Alu},
    {"0110000 ----- ----- 001 ----- 0111011", Op::Rolw,     "rolw",      kBinary, Alu},
    {"0110000 ----- ----- 101 ----- 0110011", Op::Ror,      "ror",       kBinary, Alu},
    {"0110000 ----- ----- 101 ----- 0111011", Op::Rorw,     "rorw",      kBinary, Alu},
    {"0100100 ----- ----- 001 ----- 0110011", Op::Bclr,     "bclr",      kBinary, Alu},
    {"0100100 ----- ----- 101 ----- 0110011", Op::Bext,     "bext",      kBinary, Alu},
    {"0110100 ----- ----- 001 ----- 0110011", Op::Binv,     "binv",      kBinary, Alu},
    {"0010100 ----- ----- 001 ----- 0110011", Op::Bset,     "bset",      kBinary, Alu},
    {"0000111 ----- ----- 101 ----- 0110011", Op::CzeroEqz, "czero.eqz", kBinary, Alu},
    {"0000111 ----- ----- 111 ----- 0110011", Op::CzeroNez, "czero.nez", kBinary, Alu},
    {"0110000 00000 ----- 001 ----- 0010011", Op::Clz,      "clz",       kUnary, Mul},
    {"0110000 00000 ----- 001 ----- 0011011", Op::Clzw,     "clzw",      kUnary, Mul},
    {"0110000 00001 ----- 001 ----- 0010011", Op::Ctz,      "ctz",       kUnary, Mul},
    {"0110000 00001 ----- 001 ----- 0011011", Op::Ctzw,     "ctzw",      kUnary, Mul},
    {"0110000 00010 ----- 001 ----- 0010011", Op::Cpop,     "cpop",      kUnary, Mul},
    {"0110000 00010 ----- 001 ----- 0011011", Op::Cpopw,    "cpopw",     kUnary, Mul},
    {"0110000 00100 ----- 001 ----- 0010011", Op::SextB,    "sext.b",    kUnary, Alu},
    {"0110000 00101 ----- 001 ----- 0010011", Op::SextH,    "sext.h",    kUnary, Alu},
    {"0000100 00000 ----- 100 ----- 0111011", Op::ZextH,    "zext.h",    kUnary, Alu},
    {"0010100 00111 ----- 101 ----- 0010011", Op::OrcB,     "orc.b",     kUnary, Alu},
    {"0110101 11000 ----- 101 ----- 0010011", Op::Rev8,     "rev8",      kUnary, Alu},
    {"000010- ----- ----- 001 ----- 0011011", Op::SlliUw,   "slli.uw",   kShift, Alu},
    {"011000- ----- ----- 101 ----- 0010011", Op::Rori,     "rori",      kShift, Alu},
    {"0110000 ----- ----- 101 ----- 0011011", Op::Roriw,    "roriw",     kShift, Alu},
    {"010010- ----- ----- 001 ----- 0010011", Op::Bclri,    "bclri",     kShift, Alu},
    {"010010- ----- ----- 101 ----- 0010011", Op::Bexti,    "bexti",     kShift, Alu},
    {"011010- ----- ----- 001 ----- 0010011", Op::Binvi,    "binvi",     kShift, Alu},
    {"001010- ----- ----- 001 ----- 0010011", Op::Bseti,    "bseti",     kShift, Alu},
    // Zimop and Zawrs
    {"1-00--0 111-- ----- 100 ----- 1110011", Op::MopR,     "mop.r",     kUnaryMop, Alu},
    {"1-00--1 ----- ----- 100 ----- 1110011", Op::MopRr,    "mop.rr",    kBinaryMop, Alu},
    {"0000000 01101 00000 000 00000 1110011", Op::WrsNto,   "wrs.nto",   kBare, Alu},
    {"0000000 11101 00000 000 00000 1110011", Op::WrsSto,   "wrs.sto",   kBare, Alu},
});
// clang-format on

}  // namespace

std::span<const Encoding> encodings() { return kEncodings; }

const Encoding* encoding_of(Op op) {
  const auto* row = std::ranges::find(kEncodings, op, &Encoding::op);
  return row == kEncodings.end() ? nullptr : row;
}

std::string_view mnemonic(Op op) {
  if (const Encoding* row = encoding_of(op)) return row->mnemonic;
  if (op == Op::Prefetch) return "prefetch";
  if (op == Op::Mark) return "slti";
  return op == Op::Unfetchable ? "(unfetchable)" : "(illegal)";
}

}  // namespace pmusim::riscv
