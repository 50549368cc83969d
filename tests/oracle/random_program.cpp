#include "tests/oracle/random_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "models/isa/riscv/csr.h"
#include "models/isa/riscv/decoder.h"
#include "models/isa/riscv/floating_point.h"
#include "tests/isa/operands.h"
#include "tests/oracle/oracle.h"

namespace pmusim::test {
namespace {

constexpr int kRounds = 20;
constexpr int kFloatTriesPerRound = 6;
constexpr std::uint64_t kArenaSize = 64;  // loads and stores fall in these bytes, around a page boundary
constexpr std::array<std::uint32_t, 3> kEndings{0x0000'0073, 0x0010'0073, 0x9002};

// Offsets in a record.
constexpr int kFcsrBefore = 24;
constexpr int kResult = 32;
constexpr int kFcsrAfter = 40;
constexpr int kWitness = 48;

std::string name_of(Register name) {
  if (name == kNoRegister) return "x0";
  return name < kFirstFloat ? fmt::format("x{}", name) : fmt::format("f{}", name - kFirstFloat);
}

bool is_float(Register name) { return name >= kFirstFloat && name != kNoRegister; }

// The decoder only guides the set-up. If it misreads a word, the two machines do different things with it.
class Generator {
 public:
  explicit Generator(std::uint64_t seed)
      : random_(seed, RandomStream::Test),
        cursor_(static_cast<Register>(18 + random_.below(7))),
        spare_(static_cast<Register>(25 + random_.below(7))),
        ending_(kEndings[seed % kEndings.size()]) {}

  RandomProgram generate() {
    emit(".option norvc; .option norelax; .globl _start; _start:");
    emit("lla x{}, records", cursor_);
    for (Register name = 1; name < kFirstFloat; ++name) {
      if (name != cursor_) emit("li x{}, {}", name, random_.next());
    }
    for (const BitPattern& pattern : schedule()) try_instruction(pattern);
    finish();
    return {text_, words_};
  }

 private:
  template <class... Args>
  void emit(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  void place(std::uint32_t word) {
    emit("{} {:#x}", is_compressed(word) ? ".2byte" : ".4byte", is_compressed(word) ? word & 0xffff : word);
    words_.push_back(word);
  }

  void load(Register name, int offset) {
    emit("{} {}, {}(x{})", is_float(name) ? "fld" : "ld", name_of(name), offset, cursor_);
  }
  void save(Register name, int offset) {
    emit("{} {}, {}(x{})", is_float(name) ? "fsd" : "sd", name_of(name), offset, cursor_);
  }

  std::vector<BitPattern> schedule() {
    std::vector<BitPattern> patterns;
    const auto add = [&](const auto& row) {
      if (row.op == Op::Ecall || row.op == Op::Ebreak || is_unknown_to_qemu(row)) return;
      patterns.insert(patterns.end(), row.pattern.rounding != 0 ? kRounds * kFloatTriesPerRound : kRounds,
                      row.pattern);
    };
    std::ranges::for_each(encodings(), add);
    std::ranges::for_each(compressed_encodings(), add);
    for (std::size_t left = patterns.size(); left > 1; --left)
      std::swap(patterns[left - 1], patterns[random_.below(left)]);
    return patterns;
  }

  [[nodiscard]] bool can_stage(const Instruction& instruction, int reach) const {
    if (op_of(instruction) >= Op::Prefetch) return false;
    const std::array names{instruction.rd, instruction.rs1, instruction.rs2};
    if (std::ranges::count(names, cursor_) + std::ranges::count(names, spare_) != 0) return false;
    if (instruction.access_size != 0 || op_of(instruction) == Op::Jalr) return instruction.rs1 != kZero;
    if (instruction.flow != Flow::Straight)
      return std::abs(instruction.immediate) >= 8 && std::abs(instruction.immediate) < reach;
    // The values of the counters differ between machines.
    return op_of(instruction) == Op::FenceI || instruction.kind != OpClass::System;
  }

  std::uint32_t draw(const BitPattern& pattern) {
    // A jump needs padding as long as itself, so few are long.
    const int reach = random_.below(8) == 0 ? 1'000'000 : 4096;
    while (true) {
      const std::uint32_t word = random_word(random_, pattern);
      if (can_stage(decode({}, word), reach)) return word;
    }
  }

  std::array<std::uint64_t, 3> operands_for(const Instruction& instruction) {
    if (!is_float(instruction.rs1)) {
      const std::uint64_t a = random_integer(random_);
      return {a, random_.below(8) == 0 ? a : random_integer(random_), 0};
    }
    if (op_of(instruction) == Op::FcvtHS) return {random_near_halves(random_, kBinary32) | kNanBox};
    if (op_of(instruction) == Op::FcvtHD) return {random_near_halves(random_, kBinary64)};
    if (mnemonic(op_of(instruction)).ends_with(".d")) return random_floats(random_, kBinary64);
    const FloatFormat format = mnemonic(op_of(instruction)).ends_with(".h") ? kBinary16 : kBinary32;
    std::array<std::uint64_t, 3> operands = random_floats(random_, format);
    for (std::uint64_t& operand : operands)
      operand |= random_.below(32) == 0 ? random_integer(random_) & nan_box_of(format) : nan_box_of(format);
    return operands;
  }

  void try_instruction(const BitPattern& pattern) {
    const std::uint32_t word = draw(pattern);
    const Instruction instruction = decode({}, word);
    const std::uint64_t mode = random_.below(5);
    const std::uint64_t fcsr = mode << kFrmShift | (random_.below(4) == 0 ? random_.below(32) : 0);
    records_ +=
        fmt::format(".8byte {:#x}, {}, 0, 0, 0, 0\n", fmt::join(operands_for(instruction), ", "), fcsr);

    int offset = 0;
    for (const Register source : {instruction.rs1, instruction.rs2, instruction.rs3}) {
      // Some sources keep what earlier instructions left in them.
      if (source != kZero && random_.below(8) != 0) load(source, offset);
      offset += 8;
    }
    load(spare_, kFcsrBefore);
    emit("fscsr x{}", spare_);

    if (instruction.access_size != 0) {
      stage_access(instruction, word);
    } else if (instruction.flow != Flow::Straight) {
      stage_jump(instruction, word);
    } else {
      place(word);
    }

    save(instruction.rd, kResult);
    emit("frcsr x{}", spare_);
    save(spare_, kFcsrAfter);
    emit("addi x{0}, x{0}, {1}", cursor_, RandomProgram::kRecordSize);
  }

  void stage_access(const Instruction& instruction, std::uint32_t word) {
    std::uint64_t offset = random_.below(kArenaSize);
    if (instruction.kind == OpClass::Atomic) offset -= offset % instruction.access_size;
    emit("lla x{}, arena + {} - {}", instruction.rs1, offset, instruction.immediate);
    if (op_of(instruction) == Op::ScW || op_of(instruction) == Op::ScD) {
      // The reservation is for this address, for another, or used up.
      const char size = mnemonic(op_of(instruction)).back();
      emit("addi x{0}, x{1}, {2}; lr.{3} x0, (x{0})", spare_, instruction.rs1, random_.below(3) == 0 ? 64 : 0,
           size);
      if (random_.below(4) == 0) emit("sc.{1} x0, x0, (x{0})", spare_, size);
    }
    place(word);
    for (const int part : {0, 8}) {
      emit("ld x{}, arena + {}", spare_, offset / 8 * 8 + part);
      save(spare_, kWitness + part);
    }
  }

  // The witness is 1 if control went to the target. The padding is illegal to run.
  void stage_jump(const Instruction& instruction, std::uint32_t word) {
    const int distance = op_of(instruction) == Op::Jalr ? 8 : instruction.immediate;
    if (op_of(instruction) == Op::Jalr)
      emit("lla x{}, 1f + {} - {}", instruction.rs1, random_.below(2), instruction.immediate);
    emit("li x{}, 0", spare_);
    if (distance < 0) {
      emit("j 1f; li x{}, 1; j 2f; .fill {}; 1:", spare_, -distance - 8);
      place(word);
    } else {
      place(word);
      emit("j 2f; .fill {}; 1: li x{}, 1", distance - instruction.length - 4, spare_);
    }
    emit("2:");
    save(spare_, kWitness);
  }

  void finish() {
    for (Register name = 0; name < kNoRegister; ++name) save(name, name * 8);
    emit("li a0, 1; lla a1, records; lla a2, end; sub a2, a2, a1; li a7, 64; ecall");  // write
    emit("li a0, {}; li a7, 93", random_.below(100));                                  // exit
    place(ending_);
    emit(".data; .balign 4096; .skip 4096 - {}; arena:", kArenaSize / 2);
    for (std::uint64_t offset = 0; offset < 3 * kArenaSize; offset += 8)
      emit(".8byte {}", random_integer(random_));
    emit("records:\n{}.skip {}; end:", records_, kNoRegister * 8);
  }

  Random random_;
  Register cursor_;  // points at the current record
  Register spare_;
  std::uint32_t ending_;
  std::string text_;
  std::string records_;
  std::vector<std::uint32_t> words_;
};

}  // namespace

// Version 7.2 lacks Zicond, Zfa, Zimop and Zawrs, and its ctzw looks past the word.
bool is_unknown_to_qemu(const Encoding& row) {
  const Op op = row.op;
  return !qemu_is_recent() &&
         (op == Op::Ctzw || op == Op::CzeroEqz || op == Op::CzeroNez ||
          (op >= Op::FliS && op <= Op::FcvtmodWD) || (op >= Op::MopR && op <= Op::WrsSto));
}

// It lacks Zcb and Zcmop too, whose rows end the table.
bool is_unknown_to_qemu(const CompressedEncoding& row) {
  return !qemu_is_recent() &&
         &row >= &*std::ranges::find(compressed_encodings(), "c.lbu", &CompressedEncoding::mnemonic);
}

RandomProgram random_program(std::uint64_t seed) { return Generator{seed}.generate(); }

}  // namespace pmusim::test
