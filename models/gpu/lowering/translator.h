#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/gpu/lowering/opcode.h"
#include "models/gpu/lowering/reach.h"
#include "models/gpu/lowering/routine.h"

namespace pmusim::device {

// What the functions of one kernel have in common.
struct KernelScope {
  const Linker& linker;
  const Reach& reach;
  Kernel& kernel;
  Constants& constants;
  std::map<const ptx::Variable*, std::uint32_t> shared_addresses;
};

// Gives each of a function's statements its meaning, as instructions over words. It leaves tidying to the
// passes. A statement that cannot be run becomes an instruction that fails, if a thread ever comes to it.
class Translator {
 public:
  Translator(KernelScope& scope, const LinkedFunction& function, Frame frame);

  Routine translate();

 private:
  using Type = ptx::Type;
  using Words = std::vector<Operand>;

  // translator.cpp: blocks and calls.
  void translate(const ptx::Statement& statement);
  void dispatch(Opcode& opcode);
  void enter();
  void start_block(bool falls_through);
  void branch_on(const ptx::Operand& condition, bool negated);
  void jump(Opcode& opcode);
  void leave(Opcode& opcode);
  void trap(Opcode& opcode);
  void fail(const std::string& message, const Operands& sources = {});
  void call(Opcode& opcode);
  bool call_built_in(std::string_view name, const Words& arguments, Words& results);
  Words words_passed_in(const ptx::Operand& list);

  // translate_operands.cpp
  [[nodiscard]] const ptx::Operand& operand(std::size_t index) const;
  [[nodiscard]] bool has_operand(std::size_t index) const { return index < statement_->operands.size(); }
  Operand immediate(std::uint32_t value) { return scope_.constants.immediate(value); }
  Operands long_immediate(std::uint64_t value) {
    return {immediate(low_word(value)), immediate(high_word(value))};
  }
  const Operands* register_named(const std::string& name);
  Operands read(const ptx::Operand& source, Type type);
  Operands read(std::size_t index, Type type) { return read(operand(index), type); }
  Operand read_word(std::size_t index);
  Operands address_of(const std::string& name);
  std::optional<Operands> read_special(std::string_view name);
  void write(const ptx::Operand& target, Operands words, Type type);
  // A first operand may be `d|p`.
  void write_with_predicate(const Operands& results, Type type);
  Operand extended(Operand word, Type type);
  Operands packed(const ptx::Operand& list, Type element);
  void unpack(const ptx::Operand& list, const Operands& words, Type element, bool extends);
  Instruction& emit(Instruction instruction, unsigned result_words = 0);
  Operands compute(const Operation& operation, const Operands& sources);
  Operands compute(std::string_view name, const Operands& sources);
  Operand predicate_of(std::string_view name, const Operands& sources);

  // translate_arithmetic.cpp
  void move(Opcode& opcode);
  void logic(Opcode& opcode);
  void select(Opcode& opcode);
  void compare(Opcode& opcode);
  Operand comparison(Operands a, Operands b, Type type, unsigned outcomes);
  void classify(Opcode& opcode);
  void convert(Opcode& opcode);
  Operands convert_integer(Operands value, Type from, Type to, bool saturates);
  Operands convert_float(Operands value, Type from, Type to, std::optional<unsigned> to_integer);
  void arithmetic(Opcode& opcode);
  Operands integer_arithmetic(const std::string& name, const std::string& modifiers, Type type);
  Operands integer_operation(const std::string& name, const std::string& modifiers, Type type);
  Operands with_carry(std::string_view name, const Operands& a, const Operands& b, bool takes_carry,
                      bool sets_carry);

  // translate_memory.cpp
  void convert_address(Opcode& opcode);
  void test_address(Opcode& opcode);
  void transfer(Opcode& opcode);
  void transfer_passed(Words& words, Bytes offset, bool loads, Type element, unsigned count);
  void atomic(Opcode& opcode);
  Instruction access_at(Action action, const ptx::Operand& address, MemoryAccess access);
  void fence(Opcode& opcode);
  void hint(Opcode& opcode);

  // translate_collectives.cpp
  void barrier(Opcode& opcode);
  void shuffle(Opcode& opcode);
  void vote(Opcode& opcode);
  void match(Opcode& opcode);
  void active_mask(Opcode& opcode);
  Operands exchange(Exchange kind, const Operands& sources, std::initializer_list<bool> predicates);

  KernelScope& scope_;
  LinkedFunction function_;
  Routine routine_;
  std::map<std::string, Operands, std::less<>> registers_;
  // What a call passes, as its words; and what lies in the frame, by its offset.
  std::map<std::string, Words, std::less<>> passed_;
  std::map<std::string, std::int32_t, std::less<>> locals_;
  std::vector<std::pair<BlockId, std::size_t>> jumps_;  // each with the statement that it goes to
  Operand carry_;

  // Of the statement at hand.
  const ptx::Statement* statement_ = nullptr;
  ModuleAddr pc_{};
  Rounding rounding_{};
  bool flushes_ = false;
};

inline constexpr ptx::Type kWord{"b32", ptx::Type::Kind::Bits, 32};
inline constexpr ptx::Type kLongWord{"b64", ptx::Type::Kind::Bits, 64};
inline constexpr ptx::Type kPredicate{"pred", ptx::Type::Kind::Predicate, 1};

inline Operands operator+(Operands first, const Operands& second) {
  if (first.size() + second.size() > Operands::capacity()) throw Unsupported{};
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace pmusim::device
