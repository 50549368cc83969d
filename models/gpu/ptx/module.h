// PTX as it is written: what one source file's device code declares and does. Nothing here gives it a
// meaning.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/base/addresses.h"

namespace pmusim::ptx {

enum class Space : std::uint8_t { Generic, Global, Constant, Shared, Local, Parameter };

// The state space that a word such as `shared` names.
std::optional<Space> space_named(std::string_view word);

struct Type {
  enum class Kind : std::uint8_t { Bits, Unsigned, Signed, Float, Predicate };

  std::string_view name;  // as in `f32`
  Kind kind{};
  unsigned bits = 0;

  [[nodiscard]] Bytes size() const { return Bytes{bits / 8}; }
  [[nodiscard]] unsigned words() const { return bits > 32 ? 2 : 1; }
};

std::optional<Type> type_named(std::string_view word);

struct Operand {
  enum class Kind : std::uint8_t {
    Name,  // of a register, variable, function or label
    Integer,
    Single,  // `value` has the bits of a float
    Double,
    Address,  // [name + value]
    List,     // {a, b}, (a, b) or a|b
  };

  Kind kind{};
  std::string name;
  std::uint64_t value = 0;  // also what is added to a name
  bool negated = false;     // as in !p
  std::vector<Operand> parts;
};

struct Position {
  unsigned file = 0;  // a key of Module::files
  unsigned line = 0;

  bool operator==(const Position&) const = default;
};

// An instruction.
struct Statement {
  std::optional<Operand> guard;
  std::string opcode;  // with its modifiers, as in `ld.global.f32`
  std::vector<Operand> operands;
  Position position;
  std::string text;  // on one line
};

enum class Linkage : std::uint8_t { Internal, Visible, Weak, External };

struct Variable {
  // A place in the first value that holds the address of a variable or a function.
  struct Reference {
    Bytes offset{};
    Operand target;
  };

  std::string name;
  Space space{};
  Linkage linkage{};
  Bytes size{};
  Bytes alignment{};
  std::vector<std::byte> initial;  // the rest is zero
  std::vector<Reference> references;
};

// Names that an inner scope declares are made unique within the function.
struct Function {
  std::string name;
  Linkage linkage{};
  bool is_kernel = false;
  std::vector<Variable> parameters;
  std::vector<Variable> results;
  std::vector<Variable> variables;
  // `%r<9>` declares %r0 to %r8, and is kept as `%r<`.
  std::map<std::string, Type, std::less<>> registers;
  std::vector<Statement> body;
  std::map<std::string, std::size_t, std::less<>> labels;  // each with the number of the statement after it
  Bytes code_offset{};                                     // from the start of the module's code

  // From __launch_bounds__ and its kin; 0 where unset.
  unsigned most_threads = 0;
  unsigned least_blocks = 0;
  unsigned most_registers = 0;

  [[nodiscard]] std::optional<Type> type_of_register(std::string_view register_name) const;
};

// Each statement has an address in the program, so that it can be sampled and given a line like the host's.
inline constexpr Bytes kStatementSize = 4_B;

struct Module {
  std::vector<Function> functions;  // those with a body, in order
  std::vector<std::string> external_functions;
  std::vector<Variable> variables;
  std::map<unsigned, std::string> files;  // quoted, as an assembler takes them
  // DWARF's sections by name, each as its directives: `.b8 1`, `.b64 label`.
  std::map<std::string, std::vector<std::string>> debug_sections;

  // From pmusim's own pragmas.
  unsigned most_registers = 0;  // "maxrregcount N"
  bool is_verbatim = false;     // "verbatim": no instruction is to be folded, moved or dropped
};

// Throws Error, with the source line, for text that is not PTX.
Module parse(std::string_view text);

// A module's text, as a program holds it.
struct Image {
  ModuleAddr code{};  // the address of its first statement
  std::string key;    // by which the host's code asks for it
  std::string text;
};

}  // namespace pmusim::ptx
