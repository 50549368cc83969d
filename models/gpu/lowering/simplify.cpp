#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "models/gpu/lowering/flow.h"
#include "models/gpu/lowering/liveness.h"
#include "models/gpu/lowering/passes.h"

namespace pmusim::device {
namespace {

using Role = Operation::Role;

// A value is a register that is written once, before all of its uses. Any other is a variable.
std::vector<bool> find_values(const Routine& routine) {
  std::vector<unsigned> writes(routine.register_count());
  for_each_instruction(routine, [&](const Instruction& instruction) {
    for (const Operand result : instruction.results)
      if (result.is_register()) ++writes[result.index()];
  });
  const Liveness liveness(routine);
  std::vector<bool> values(writes.size());
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] = writes[index] == 1 && !liveness.before(0)[index];
  return values;
}

class Simplifier {
 public:
  Simplifier(Routine& routine, Constants& constants, bool folds)
      : routine_(routine),
        constants_(constants),
        folds_(folds),
        values_(find_values(routine)),
        replacements_(values_.size()),
        dominators_(immediate_dominators(successors_of(routine), 0)) {}

  void run() {
    for (const BlockId block : reverse_postorder(routine_)) {
      block_ = block;
      variables_.clear();
      for (const Instruction& instruction : std::exchange(routine_.blocks[block].code, {}))
        rewrite(instruction);
    }
  }

 private:
  struct Expression {
    const Operation* operation = nullptr;
    Operands sources;

    bool operator<(const Expression& other) const {
      return operation != other.operation ? operation < other.operation : sources < other.sources;
    }
  };

  struct Definition : Expression {
    Operands results;
    BlockId block = 0;
  };

  void emit(const Instruction& instruction) { routine_.blocks[block_].code.push_back(instruction); }

  // A variable is read into a value first, so that no expression changes its meaning as it moves.
  Operand read(Operand operand) {
    if (operand.bank() == Operand::Bank::Constant) return operand;
    if (operand.is_register() && values_[operand.index()]) return replacements_[operand.index()];
    if (const auto known = variables_.find(operand); known != variables_.end()) return known->second;
    const Operand value = routine_.add_register(routine_.is_predicate(operand));
    emit(copy_of(value, operand, pc_));
    if (operand.is_register()) variables_[operand] = value;
    return value;
  }

  void write(Operand operand, Operand value) {
    if (operand.is_register() && values_[operand.index()]) {
      replacements_[operand.index()] = value;
      return;
    }
    emit(copy_of(operand, value, pc_));
    if (operand.is_register()) variables_[operand] = value;
  }

  void rewrite(Instruction instruction) {
    pc_ = instruction.pc;
    for_each_read(instruction, [&](Operand& source) { source = read(source); });
    const Operands targets = instruction.results;
    gives_predicate_ = !targets.empty() && routine_.is_predicate(targets.front());
    if (touches_memory(instruction.action) && folds_) fold_address(instruction);
    if (instruction.action == Action::Branch) fold_negation(instruction);

    std::optional<Operands> results = constants_loaded_by(instruction);
    if (has_role(instruction, Role::Move))
      results = instruction.sources;
    else if (instruction.action == Action::Compute && folds_ && instruction.rounding == Rounding::Nearest &&
             !instruction.flushes_subnormals)
      results = compute(*instruction.operation, instruction.sources);
    if (!results) {
      for (Operand& result : instruction.results)
        result = routine_.add_register(routine_.is_predicate(result));
      emit(instruction);
      results = instruction.results;
      if (const MemoryAccess& access = instruction.access;
          instruction.action == Action::Load && access.size < 4 && !access.is_signed)
        loaded_bits_[results->front()] = (1U << 8 * access.size) - 1;
    }
    for (std::size_t index = 0; index < targets.size(); ++index) write(targets[index], (*results)[index]);
  }

  [[nodiscard]] std::optional<std::uint64_t> long_value_of(Operand low, Operand high) const {
    const auto first = constants_.value_of(low);
    const auto second = constants_.value_of(high);
    return first && second ? std::optional(joined(*first, *second)) : std::nullopt;
  }

  [[nodiscard]] const Definition* defined_by(Operand value, Role role) const {
    const auto found = definitions_.find(value);
    return found != definitions_.end() && found->second.operation->role == role ? &found->second : nullptr;
  }

  [[nodiscard]] const Definition* defined_by(Operand low, Operand high, Role role) const {
    const Definition* definition = defined_by(low, role);
    return definition && definition->results == Operands{low, high} ? definition : nullptr;
  }

  // Arguments and constant variables at known places are operands, as they are in the machine's code.
  std::optional<Operands> constants_loaded_by(const Instruction& instruction) {
    const MemoryAccess& access = instruction.access;
    const bool is_parameter = access.space == Space::Parameter;
    if (instruction.action != Action::Load || (!is_parameter && access.space != Space::Constant))
      return std::nullopt;
    const auto base = long_value_of(instruction.sources[0],
                                    is_parameter ? constants_.immediate(0) : instruction.sources[1]);
    if (!base || (*base + access.offset) % access.size != 0) return std::nullopt;
    const std::uint64_t address = *base + access.offset;
    Operands words;
    for (std::uint64_t word = address / 4 * 4; word < address + access.size; word += 4)
      words.push_back(
          constants_.operand_for({is_parameter ? Constant::Kind::Parameter : Constant::Kind::Memory, word}));
    if (access.size >= 4) return words;
    return compute(operation_named(access.is_signed ? "bfe.s32" : "bfe.u32"),
                   {words[0], constants_.immediate(address % 4 * 8), constants_.immediate(access.size * 8)});
  }

  // An offset in the machine's code has 24 bits.
  void fold_address(Instruction& instruction) const {
    constexpr std::int64_t kReach = 1 << 23;
    MemoryAccess& access = instruction.access;
    Operands& sources = instruction.sources;
    if (access.address_words() == 1) return;
    if (const Definition* sum = defined_by(sources[0], sources[1], Role::LongAdd)) {
      const auto addend = long_value_of(sum->sources[2], sum->sources[3]);
      if (addend && *addend + access.offset + kReach < 2 * kReach) {
        access.offset += static_cast<std::int32_t>(*addend);
        std::copy_n(sum->sources.begin(), 2, sources.begin());
      }
    }
    const auto window = constants_.value_of(sources[1]);
    if (access.space != Space::Generic || (window != kSharedWindow && window != kLocalWindow)) return;
    access.space = window == kSharedWindow ? Space::Shared : Space::Local;
    instruction.unit = window == kSharedWindow ? DeviceUnit::Shared : DeviceUnit::Global;
    sources.erase(sources.begin() + 1);
  }

  void fold_negation(Instruction& branch) const {
    const Definition* negation = defined_by(branch.guard, Role::Xor);
    if (negation == nullptr || constants_.value_of(negation->sources[1]) != ~0U) return;
    branch.guard = negation->sources[0];
    branch.negates_guard = !branch.negates_guard;
  }

  [[nodiscard]] bool dominates_here(BlockId block) const {
    BlockId way = block_;
    while (way != block && way != kNoNode) way = dominators_[way];
    return way == block;
  }

  Operands compute(std::string_view name, const Operands& sources) {
    return compute(operation_named(name), sources);
  }

  Operands compute(const Operation& operation, Operands sources) {
    put_constant_last(operation, sources);
    if (const std::optional<Operands> results = evaluate(operation, sources)) return *results;
    if (const std::optional<Operands> results =
            operation.result_words == 1 ? fold_word(operation, sources) : fold_long(operation, sources))
      return *results;
    const auto [first, last] = computed_.equal_range({&operation, sources});
    for (auto earlier = first; earlier != last; ++earlier)
      if (const Definition& definition = definitions_.at(earlier->second); dominates_here(definition.block))
        return definition.results;

    Operands results;
    while (results.size() < operation.result_words)
      results.push_back(routine_.add_register(gives_predicate_));
    emit(computation(operation, results, sources, pc_));
    for (const Operand result : results) definitions_[result] = {{&operation, sources}, results, block_};
    computed_.insert({{&operation, sources}, results.front()});
    return results;
  }

  void put_constant_last(const Operation& operation, Operands& sources) const {
    constexpr std::array kCommutative{Role::Add, Role::Multiply, Role::And,         Role::Or,
                                      Role::Xor, Role::LongAdd,  Role::LongMultiply};
    if (std::ranges::count(kCommutative, operation.role) == 0) return;
    const auto second = sources.begin() + operation.argument_words[0];
    const auto rank = [&](Operand operand) {
      return std::pair(constants_.value_of(operand).has_value(), operand);
    };
    if (rank(sources.front()) > rank(*second)) std::swap_ranges(sources.begin(), second, second);
  }

  std::optional<Operands> evaluate(const Operation& operation, const Operands& sources) {
    if (!std::ranges::all_of(sources,
                             [&](Operand source) { return constants_.value_of(source).has_value(); }))
      return std::nullopt;
    std::array<Row, Operands::static_capacity> rows{};
    std::array<Row*, Operands::static_capacity> places{};
    for (std::size_t index = 0; index < rows.size(); ++index) {
      places[index] = &rows[index];
      if (index < sources.size()) rows[index][0] = constants_.value_of(sources[index]).value_or(0);
    }
    operation.run({operation, places.data(), places.data(), 1});
    Operands results;
    while (results.size() < operation.result_words)
      results.push_back(constants_.immediate(rows[results.size()][0]));
    return results;
  }

  // By `1 << count`.
  std::optional<Operands> fold_division(const Operation& operation, const Operands& sources) {
    const Definition* power = defined_by(sources[1], Role::ShiftLeft);
    if (power == nullptr || constants_.value_of(power->sources[0]) != 1U) return std::nullopt;
    if (operation.name == "div.u32") return compute("shr.u32", {sources[0], power->sources[1]});
    return compute("and.b32", {sources[0], compute("add.b32", {sources[1], constants_.immediate(~0U)})[0]});
  }

  std::optional<Operands> fold_word(const Operation& operation, const Operands& sources) {
    const Role role = operation.role;
    if (role == Role::MultiplyAdd)
      return compute("add.b32", {compute("mul.lo.b32", {sources[0], sources[1]})[0], sources[2]});
    if (role == Role::Select && sources[0] == sources[1]) return Operands{sources[0]};
    if (operation.name == "rem.u32" || operation.name == "div.u32") return fold_division(operation, sources);
    const auto known = sources.size() == 2 ? constants_.value_of(sources[1]) : std::nullopt;
    if (!known) return std::nullopt;
    if (role == Role::Subtract) return compute("add.b32", {sources[0], constants_.immediate(-*known)});
    if (role == Role::ShiftLeft)
      return compute("mul.lo.b32", {sources[0], constants_.immediate(*known < 32 ? 1U << *known : 0)});
    if (role == Role::ShiftRight) return *known == 0 ? std::optional(Operands{sources[0]}) : std::nullopt;
    if (const auto loaded = loaded_bits_.find(sources[0]);
        role == Role::And && loaded != loaded_bits_.end() && (loaded->second & ~*known) == 0)
      return Operands{sources[0]};

    // What is left is associative. Each has a value that changes nothing, and some have one that decides all.
    struct Laws {
      Role role;
      std::uint32_t neutral;
      std::optional<std::uint32_t> absorbing;
    };
    constexpr std::array kLaws{Laws{Role::Add, 0}, Laws{Role::Multiply, 1, 0}, Laws{Role::And, ~0U, 0},
                               Laws{Role::Or, 0, ~0U}, Laws{Role::Xor, 0}};
    const auto* const laws = std::ranges::find(kLaws, role, &Laws::role);
    if (laws == kLaws.end()) return std::nullopt;
    if (known == laws->neutral || known == laws->absorbing)
      return Operands{sources[known == laws->neutral ? 0 : 1]};
    const Definition* inner = defined_by(sources[0], role);
    if (inner == nullptr || !constants_.value_of(inner->sources[1])) return std::nullopt;
    return compute(operation, {inner->sources[0], compute(operation, {inner->sources[1], sources[1]})[0]});
  }

  // Whether a long word is only its low word, extended in that way.
  [[nodiscard]] bool is_extended(Operand low, Operand high, bool is_signed) const {
    if (const auto value = long_value_of(low, high))
      return *value ==
             (is_signed ? static_cast<std::uint64_t>(static_cast<std::int32_t>(*value)) : low_word(*value));
    if (!is_signed) return constants_.value_of(high) == 0U;
    const Definition* sign = defined_by(high, Role::ShiftRight);
    return sign != nullptr && sign->operation->name == "shr.s32" && sign->sources[0] == low &&
           constants_.value_of(sign->sources[1]) == 31U;
  }

  std::optional<Operands> fold_long(const Operation& operation, const Operands& sources) {
    if (operation.role == Role::LongAdd) return fold_long_sum(sources);
    Operands factors = sources;
    if (operation.role == Role::LongShiftLeft) {
      const auto count = constants_.value_of(sources[2]);
      if (count == 32U) return Operands{constants_.immediate(0), sources[0]};
      if (!count || *count > 30) return std::nullopt;
      factors = {sources[0], sources[1], constants_.immediate(1U << *count), constants_.immediate(0)};
    } else if (operation.role != Role::LongMultiply) {
      const bool takes_high_word = operation.name == "shr.u64" && constants_.value_of(sources[2]) == 32U;
      return takes_high_word ? std::optional(Operands{sources[1], constants_.immediate(0)}) : std::nullopt;
    }
    for (const bool is_signed : {false, true})
      if (is_extended(factors[0], factors[1], is_signed) && is_extended(factors[2], factors[3], is_signed))
        return compute(is_signed ? "mul.wide.s32" : "mul.wide.u32", {factors[0], factors[2]});
    return std::nullopt;
  }

  std::optional<Operands> fold_long_sum(const Operands& sources) {
    const auto addend = long_value_of(sources[2], sources[3]);
    if (addend == 0U) return Operands{sources[0], sources[1]};
    if (const Definition* sum = defined_by(sources[0], sources[1], Role::LongAdd);
        sum != nullptr && addend && long_value_of(sum->sources[2], sum->sources[3])) {
      const Operands both = compute("add.b64", {sum->sources[2], sum->sources[3], sources[2], sources[3]});
      return compute("add.b64", {sum->sources[0], sum->sources[1], both[0], both[1]});
    }
    for (const std::size_t own : {0, 2}) {
      if (const Definition* product = defined_by(sources[own], sources[own + 1], Role::WideMultiply))
        return compute(product->operation->name == "mul.wide.s32" ? "mad.wide.s32" : "mad.wide.u32",
                       {product->sources[0], product->sources[1], sources[2 - own], sources[3 - own]});
    }
    return std::nullopt;
  }

  Routine& routine_;
  Constants& constants_;
  bool folds_;
  std::vector<bool> values_;
  std::vector<Operand> replacements_;
  std::vector<BlockId> dominators_;
  std::map<Operand, Definition> definitions_;
  std::multimap<Expression, Operand> computed_;
  std::map<Operand, std::uint32_t> loaded_bits_;  // of the results of narrow loads

  // Of the instruction at hand.
  BlockId block_ = 0;
  ModuleAddr pc_{};
  bool gives_predicate_ = false;
  std::map<Operand, Operand> variables_;  // what each holds, if this block has read or written it
};

}  // namespace

void simplify(Routine& routine, Constants& constants, bool folds) {
  Simplifier(routine, constants, folds).run();
}

}  // namespace pmusim::device
