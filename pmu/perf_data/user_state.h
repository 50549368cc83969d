// The fields of a sample that tell of its stack.
#pragma once

#include <cstdint>
#include <vector>

#include "pmu/sampling/sample.h"

namespace pmusim {

using RecordWords = std::vector<std::uint64_t>;

// What a call chain has before its return addresses.
RecordWords chain_start(VirtAddr ip, bool has_user_part);
// For PERF_SAMPLE_REGS_USER: the ABI, and the registers whose bits are in the mask.
void add_registers(std::uint64_t mask, const Sample& sample, RecordWords& body);
// For PERF_SAMPLE_STACK_USER: the dump's size, its words, and how many bytes of them could be copied. It
// shrinks to what the record has room for, so `body` must hold all the earlier fields.
void add_stack(Bytes wanted, const Sample& sample, RecordWords& body);

}  // namespace pmusim
