// The parts of the perf.data format that <linux/perf_event.h> leaves out, and pmusim's choices within it.
// perf describes the format in tools/perf/Documentation/perf.data-file-format.txt.
#pragma once

#include <linux/perf_event.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace pmusim {

static_assert(std::endian::native == std::endian::little, "perf.data is written as it lies in memory");

inline constexpr std::array kPerfMagic{'P', 'E', 'R', 'F', 'I', 'L', 'E', '2'};

struct PerfSection {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

// perf refuses an attribute larger than its own, and the host's header may be newer than its perf.
inline constexpr std::uint32_t kPerfAttrSize = PERF_ATTR_SIZE_VER7;

struct PerfFileHeader {
  std::array<char, 8> magic = kPerfMagic;
  std::uint64_t size = sizeof(PerfFileHeader);
  std::uint64_t attr_entry_size = kPerfAttrSize + sizeof(PerfSection);
  PerfSection attrs;
  PerfSection data;
  PerfSection event_types;
  std::array<std::uint64_t, 4> features{};
};

// Bits of PerfFileHeader::features. After the data comes a PerfSection for each, in this order.
enum class PerfFeature : std::uint8_t {
  BuildId = 2,
  Host = 3,
  OsRelease = 4,
  PerfVersion = 5,
  Arch = 6,
  CpuCount = 7,
  CpuDescription = 8,
  CpuId = 9,
  CommandLine = 11,
  EventNames = 12,
  NumaTopology = 14,
  BranchStack = 15,
  MemoryTopology = 22
};

inline constexpr std::uint64_t kPerfSampleType = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                                 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;

inline constexpr std::uint64_t kPerfMemoryFields =
    PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;

inline constexpr std::uint64_t kPerfUserStateFields = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;

// A chain keeps its innermost frames. With no limit, the truth of a deep recursion would grow as its square.
inline constexpr std::size_t kPerfMaxFrames = 1024;

}  // namespace pmusim
