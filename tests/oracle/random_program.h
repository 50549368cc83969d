#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "models/isa/riscv/encodings.h"

namespace pmusim::test {

using namespace riscv;  // NOLINT(google-build-using-namespace)

bool is_unknown_to_qemu(const Encoding& row);
bool is_unknown_to_qemu(const CompressedEncoding& row);

// A freestanding program that tries random instructions on random operands. It prints a record for each:
// three operands and fcsr before; the result, fcsr and two words that show a store or a branch after. Then it
// prints all registers, and ends with exit, ebreak or c.ebreak, as seed % 3 says.
struct RandomProgram {
  static constexpr std::size_t kRecordSize = 64;

  std::string assembly;
  std::vector<std::uint32_t> words;  // the instruction of each record, and the one that ends the program
};

RandomProgram random_program(std::uint64_t seed);

}  // namespace pmusim::test
