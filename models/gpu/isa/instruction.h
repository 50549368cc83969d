// What an SM issues: PTX, after the lowering has done to it what NVIDIA's assembler would.
#pragma once

#include <boost/container/static_vector.hpp>
#include <compare>
#include <cstdint>

#include "models/gpu/isa/operation.h"
#include "models/gpu/ptx/module.h"

namespace pmusim::device {

using ptx::Space;

// A word that an instruction reads or writes.
class Operand {
 public:
  enum class Bank : std::uint8_t {
    None,
    Register,
    Constant,  // the same for a whole launch, and free to read
    Fixed,     // until registers are allocated: the stack pointer, and what a call passes
  };

  constexpr Operand() = default;
  constexpr Operand(Bank bank, std::size_t index)
      : bits_(static_cast<std::uint32_t>(index << 2 | raw(bank))) {}

  [[nodiscard]] Bank bank() const { return static_cast<Bank>(bits_ & 3); }
  [[nodiscard]] std::uint32_t index() const { return bits_ >> 2; }
  [[nodiscard]] bool is_register() const { return bank() == Bank::Register; }
  explicit operator bool() const { return bits_ != 0; }
  auto operator<=>(const Operand&) const = default;

 private:
  std::uint32_t bits_ = 0;
};

using Operands = boost::container::static_vector<Operand, 8>;

enum class Action : std::uint8_t {
  Compute,
  Helper,  // takes an issue slot, as a part of the instruction before it
  ReadSpecial,
  Load,    // its sources are the address
  Store,   // the address, then the data
  Atomic,  // the address, the operand, and for a compare-and-swap the new value
  Fence,
  Exchange,  // the mask of members, the value, and what else its kind takes
  Barrier,   // its number, its count of threads or 0, and a vote
  Print,
  Allocate,
  Free,
  Call,
  IndirectCall,
  Branch,
  Return,
  Exit,
  Fail,  // with one of the kernel's messages; its sources, if any, point to the text of an assertion
};

// These depend on the order above.
constexpr bool touches_memory(Action action) { return action >= Action::Load && action <= Action::Atomic; }
constexpr bool ends_block(Action action) { return action >= Action::Branch; }

enum class Special : std::uint8_t {
  ThreadX,
  ThreadY,
  ThreadZ,
  BlockX,
  BlockY,
  BlockZ,
  Lane,
  LanesEqual,
  LanesBelow,
  LanesUpTo,
  LanesAbove,
  LanesFrom,
  Warp,
  Sm,
  // Those from here on change as a thread runs.
  ActiveMask,
  Clock,
  Timer,
};

enum class Exchange : std::uint8_t {
  Index,
  Up,
  Down,
  Butterfly,
  Ballot,
  All,
  Any,
  Uniform,
  MatchAny,
  MatchAll,
  Meet
};

constexpr bool is_shuffle(Exchange kind) { return kind <= Exchange::Butterfly; }

enum class BarrierKind : std::uint8_t { Wait, Arrive, Count, All, Any };

// What an atomic does.
enum class Update : std::uint8_t {
  Add,
  And,
  Or,
  Xor,
  Exchange,
  CompareSwap,
  Min,
  Max,
  Increment,
  Decrement,
  AddFloat,
  AddHalves
};

// How one lane adds for its whole warp.
enum class Aggregation : std::uint8_t {
  None,
  Count,  // all add the same, so it counts them
  Ranks,  // and each lane's result follows from its rank
  Sum,    // if no lane is missing, shuffles sum their addends
};

struct MemoryAccess {
  Space space{};
  std::uint8_t size = 0;  // for each lane, in bytes
  Update update{};
  Aggregation aggregation{};
  bool is_signed = false;
  bool is_volatile = false;
  bool is_read_only = false;  // nothing writes there while the kernel runs
  bool skips_l1 = false;
  bool is_spill = false;
  std::int32_t offset = 0;

  // An address in shared or local memory, or among the parameters, is one word.
  [[nodiscard]] unsigned address_words() const { return space <= Space::Constant ? 2 : 1; }
};

struct Instruction {
  Action action{};
  DeviceUnit unit{};
  std::uint8_t flops = 0;  // of each lane
  // Only lanes in which the guard is true, or else false, take part.
  Operand guard;
  bool negates_guard = false;
  // The results' earlier values are still wanted in the other lanes.
  bool merges = false;
  Operands results{};
  Operands sources{};

  const Operation* operation = nullptr;
  // Computed within the same instruction, as a negation or a third addend is. Its sources come first, and its
  // result is put among the others at `inner_place`.
  const Operation* inner = nullptr;
  std::uint8_t inner_place = 0;
  Rounding rounding{};
  bool flushes_subnormals = false;

  MemoryAccess access;
  Special special{};
  Exchange exchange{};
  BarrierKind barrier{};

  // Of a branch or a call. Until the code is laid out, a call's is the number of a function; a failure's is
  // always that of a message.
  InstrId target = InstrId::None;
  InstrId join = InstrId::None;  // where a branch's lanes meet again, if they do
  // The statement that it comes from: its address, and its number among all that the kernel can reach.
  ModuleAddr pc{};
  InstrId statement = InstrId::None;
};

}  // namespace pmusim::device
