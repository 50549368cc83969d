#include "pmu/perf_data/reader.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "pmu/dictionary/dictionary.h"
#include "pmu/exact/truth.h"
#include "pmu/perf_data/format.h"
#include "pmu/perf_data/mapped_modules.h"
#include "pmu/perf_data/user_state.h"
#include "support/error.h"
#include "workloads/elf/dwarf_unwinder.h"

namespace pmusim {
namespace {

class PerfDataReader {
 public:
  PerfDataReader(const std::filesystem::path& file, const Symbols& symbols)
      : name_(file), stream_(file, std::ios::binary), symbols_(symbols), mapped_(symbols) {
    if (!stream_) throw Error("cannot read {}: {}", name_, std::strerror(errno));
    header_ = get<PerfFileHeader>();
    require(header_.magic == kPerfMagic && header_.size == sizeof header_,
            "it is not a perf.data file, or was never finished");
    read_events();
  }

  void read_samples(const std::function<void(const StoredSample&)>& take) {
    seek(header_.data.offset);
    for (std::uint64_t left = header_.data.size; left > 0;) {
      const auto record = get<perf_event_header>();
      require(record.size >= sizeof record && record.size <= left, "a record has an impossible size");
      left -= record.size;
      const std::size_t size = record.size - sizeof record;
      if (record.type == PERF_RECORD_SAMPLE) {
        take(read_sample(size));
      } else if (record.type == PERF_RECORD_MMAP2) {
        read_mapping(size);
      } else if (record.type == PERF_RECORD_FORK) {
        read_fork(size);
      } else {
        require(record.type > 0 && record.type <= PERF_RECORD_KSYMBOL, "a record has an unknown type");
        stream_.ignore(static_cast<std::streamsize>(size));
      }
    }
  }

  [[nodiscard]] bool has_stack_dumps() const {
    return !events_.empty() && (events_.front().fields & kPerfUserStateFields) != 0;
  }

  // Overwrites the last sample in a copy of the file. Its callers go into its chain, and it keeps its size by
  // a dump of which nothing was copied.
  void store_unwound(std::ostream& copy) {
    if (!parts_.unwound_from) return;
    RecordWords chain = chain_start(*parts_.unwound_from, true);
    for (const VirtAddr caller : chain_) chain.push_back(raw(caller));
    constexpr std::size_t kOtherWords = 5;  // the chain's length, the ABI, and the least dump
    const std::size_t room = words_.size() - parts_.before_chain.size() - parts_.branches.size() -
                             parts_.behind_stack.size() - kOtherWords;
    chain.resize(std::min(chain.size(), room));
    const std::size_t dump = 1 + room - chain.size();

    RecordWords words(parts_.before_chain.begin(), parts_.before_chain.end());
    words.push_back(chain.size());
    words.insert(words.end(), chain.begin(), chain.end());
    words.insert(words.end(), parts_.branches.begin(), parts_.branches.end());
    words.insert(words.end(), {PERF_SAMPLE_REGS_ABI_NONE, 8 * dump});
    words.resize(words.size() + dump + 1);
    words.insert(words.end(), parts_.behind_stack.begin(), parts_.behind_stack.end());
    const auto size = static_cast<std::streamsize>(8 * words.size());
    copy.seekp(stream_.tellg() - size).write(reinterpret_cast<const char*>(words.data()), size);
  }

 private:
  struct SampledEvent {
    Event event;
    std::uint64_t fields;
  };

  void require(bool holds, std::string_view otherwise) const {
    if (!holds) throw Error("{} is damaged: {}", name_, otherwise);
  }

  void require_own(bool holds) const {
    require(
        holds,
        "its events are not as pmusim writes them. If a real perf wrote it, use the text of `perf script`");
  }

  void seek(std::uint64_t offset) { stream_.seekg(static_cast<std::streamoff>(offset)); }

  void read(void* bytes, std::size_t size) {
    stream_.read(static_cast<char*>(bytes), static_cast<std::streamsize>(size));
    require(stream_.good(), "it ends too soon");
  }

  template <class Value>
  Value get() {
    Value value{};
    read(&value, sizeof value);
    return value;
  }

  void seek_feature(PerfFeature feature) {
    const std::uint64_t bit = std::uint64_t{1} << raw(feature);
    require((header_.features.front() & bit) != 0, "a section of its header is missing");
    const int earlier = std::popcount(header_.features.front() & (bit - 1));
    seek(header_.data.offset + header_.data.size + earlier * sizeof(PerfSection));
    seek(get<PerfSection>().offset);
  }

  void read_events() {
    seek_feature(PerfFeature::EventNames);
    const auto count = get<std::uint32_t>();
    require_own(get<std::uint32_t>() == kPerfAttrSize);
    while (events_.size() < count) events_.push_back(read_event());
  }

  SampledEvent read_event() {
    constexpr std::uint32_t kLongestName = 256;
    perf_event_attr attributes{};
    read(&attributes, kPerfAttrSize);
    const auto id_count = get<std::uint32_t>();
    const auto name_size = get<std::uint32_t>();
    require_own((attributes.sample_type & ~(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK |
                                            kPerfMemoryFields | kPerfUserStateFields)) == kPerfSampleType &&
                id_count == 1 && name_size < kLongestName);
    std::array<char, kLongestName> name{};
    read(name.data(), name_size);
    require(get<std::uint64_t>() == events_.size() + 1, "its events are out of order");
    const std::optional<Event> event = find_event(name.data());
    if (!event) throw Error("{} has samples of `{}`, an event that this pmusim lacks", name_, name.data());
    return {*event, attributes.sample_type};
  }

  // Returns the record's bytes after the fields.
  template <class Fields>
  std::string read_fields(Fields& fields, std::size_t size) {
    require(size >= sizeof fields, "a record has an impossible size");
    fields = get<Fields>();
    std::string rest(size - sizeof fields, '\0');
    read(rest.data(), rest.size());
    return rest;
  }

  void read_mapping(std::size_t size) {
    struct {
      int process;
      int thread;
      VirtAddr begin;
      Bytes size;
      Bytes offset;
      std::array<std::uint64_t, 3> device_and_inode;
      std::uint32_t protection;
      std::uint32_t flags;
    } fields{};
    const std::string rest = read_fields(fields, size);
    if ((fields.protection & PROT_EXEC) != 0)
      mapped_.map(fields.process, fields.begin, fields.size, fields.offset, rest.substr(0, rest.find('\0')));
  }

  void read_fork(std::size_t size) {
    std::array<int, 2> processes{};
    read_fields(processes, size);
    if (processes[0] != processes[1]) mapped_.fork(processes[0], processes[1]);
  }

  std::span<std::uint64_t> take_words(std::uint64_t count) {
    require(count <= unread_.size(), "a sample has the wrong size");
    return std::exchange(unread_, unread_.subspan(count)).first(count);
  }
  std::uint64_t take_word() { return take_words(1).front(); }

  StoredSample read_sample(std::size_t size) {
    require(size % 8 == 0, "a sample has the wrong size");
    words_.resize(size / 8);
    read(words_.data(), size);
    unread_ = words_;
    const std::uint64_t id = take_word();
    const VirtAddr ip{take_word()};
    const auto [process, thread] = std::bit_cast<std::array<int, 2>>(take_word());
    require(id - 1 < events_.size() && thread >= kFirstTaskNumber, "a sample has an unknown event or thread");
    const auto [event, fields] = events_[id - 1];
    StoredSample sample{.event = event,
                        .ip = mapped_.find(process, ip),
                        .time = 1_ns * take_word(),
                        .thread = static_cast<ThreadId>(thread - kFirstTaskNumber)};
    const bool memory = (fields & kPerfMemoryFields) != 0;
    if (memory) take_word();
    sample.core = static_cast<CoreId>(take_word());
    sample.period = take_word();

    parts_ = {.before_chain = std::span(words_).first(words_.size() - unread_.size())};
    chain_.clear();
    const bool has_stack_dump = (fields & kPerfUserStateFields) != 0;
    if (has(fields, PERF_SAMPLE_CALLCHAIN)) read_chain(ip, has_stack_dump);
    if (has(fields, PERF_SAMPLE_BRANCH_STACK)) {
      const std::span<const std::uint64_t> start = unread_;
      const auto branches = static_cast<std::uint32_t>(take_word());
      parts_.branches = start.first(1 + take_words(std::uint64_t{3} * branches).size());
    }
    if (has_stack_dump) unwind(process, ip);
    parts_.behind_stack = take_words(memory ? 2 : 0);
    require(unread_.empty(), "a sample has the wrong size");

    callers_.clear();
    // A call may be the last instruction of its mapping.
    for (const VirtAddr caller : chain_) callers_.push_back(mapped_.find(process, caller - 1_B) + 1_B);
    sample.callers = callers_;
    return sample;
  }

  void read_chain(VirtAddr ip, bool has_stack_dump) {
    const std::span<const std::uint64_t> entries = take_words(take_word());
    const RecordWords start = chain_start(ip, !has_stack_dump);
    require(entries.size() >= start.size() && entries.size() < kPerfMaxFrames + start.size() &&
                std::ranges::equal(entries.first(start.size()), start),
            "a call chain is not valid");
    for (const std::uint64_t caller : entries.subspan(start.size())) chain_.push_back(VirtAddr{caller});
  }

  void unwind(int process, VirtAddr ip) {
    if (!unwinder_) unwinder_ = std::make_unique<DwarfUnwinder>(symbols_);
    require(take_word() == PERF_SAMPLE_REGS_ABI_64, "a sample has no registers");
    const std::span<const std::uint64_t> registers = take_words(unwinder_->register_count());
    const std::span<const std::uint64_t> stack = take_words(take_word() / 8);
    const std::uint64_t copied = stack.empty() ? 0 : take_word() / 8;
    require(copied <= stack.size(), "a sample has the wrong size");
    chain_ = unwinder_->frames(
        {registers, stack.first(copied)}, [&](VirtAddr address) { return mapped_.find(process, address); },
        kPerfMaxFrames - 1);
    // The first is no return address, and the kernel may have been entered at a function's first byte.
    if (ip == kKernelIp)
      chain_.front() += 1_B;
    else
      chain_.erase(chain_.begin());
    parts_.unwound_from = ip;
  }

  // The last sample's other fields.
  struct Parts {
    std::span<const std::uint64_t> before_chain;
    std::span<const std::uint64_t> branches;
    std::span<const std::uint64_t> behind_stack;
    std::optional<VirtAddr> unwound_from;
  };

  std::string name_;
  std::ifstream stream_;
  const Symbols& symbols_;
  PerfFileHeader header_;
  std::vector<SampledEvent> events_;
  MappedModules mapped_;
  std::unique_ptr<DwarfUnwinder> unwinder_;

  RecordWords words_;  // of the last sample
  std::span<std::uint64_t> unread_;
  Parts parts_;
  std::vector<VirtAddr> chain_;
  std::vector<ModuleAddr> callers_;
};

}  // namespace

void read_perf_data(const std::filesystem::path& file, const Symbols& symbols,
                    const std::function<void(const StoredSample&)>& take) {
  PerfDataReader(file, symbols).read_samples(take);
}

bool has_stack_dumps(const std::filesystem::path& file, const Symbols& symbols) {
  return PerfDataReader(file, symbols).has_stack_dumps();
}

void copy_with_call_chains(const std::filesystem::path& file, const Symbols& symbols,
                           const std::filesystem::path& copy) {
  std::filesystem::copy_file(file, copy);
  std::filesystem::permissions(copy, std::filesystem::perms::owner_write, std::filesystem::perm_options::add);
  std::fstream stream(copy, std::ios::in | std::ios::out | std::ios::binary);
  PerfDataReader reader(file, symbols);
  reader.read_samples([&](const StoredSample& /*sample*/) { reader.store_unwound(stream); });
  if (!stream.flush()) throw Error("cannot write {}: {}", copy.string(), std::strerror(errno));
}

}  // namespace pmusim
