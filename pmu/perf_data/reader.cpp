#include "pmu/perf_data/reader.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

#include "pmu/dictionary/dictionary.h"
#include "pmu/exact/truth.h"
#include "pmu/perf_data/format.h"
#include "pmu/perf_data/mapped_modules.h"
#include "support/error.h"

namespace pmusim {
namespace {

class PerfDataReader {
 public:
  PerfDataReader(const std::filesystem::path& file, const Symbols& symbols)
      : name_(file), stream_(file, std::ios::binary), mapped_(symbols) {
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

 private:
  struct SampledEvent {
    Event event;
    std::uint64_t fields;
  };

  void require(bool holds, std::string_view otherwise) const {
    if (!holds) throw Error("{} is damaged: {}", name_, otherwise);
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
    require(get<std::uint32_t>() == kPerfAttrSize, "its events are not as pmusim writes them");
    while (events_.size() < count) events_.push_back(read_event());
  }

  SampledEvent read_event() {
    constexpr std::uint32_t kLongestName = 256;
    perf_event_attr attributes{};
    read(&attributes, kPerfAttrSize);
    const auto id_count = get<std::uint32_t>();
    const auto name_size = get<std::uint32_t>();
    require((attributes.sample_type &
             ~(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK | kPerfMemoryFields)) == kPerfSampleType &&
                id_count == 1 && name_size < kLongestName,
            "its events are not as pmusim writes them");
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

  StoredSample read_sample(std::size_t size) {
    const auto fields = get<PerfSampleStart>();
    require(fields.id - 1 < events_.size() && fields.tid >= kFirstTaskNumber,
            "a sample has an unknown event or thread");
    const SampledEvent& event = events_[fields.id - 1];
    callers_.clear();
    const bool memory = (event.fields & kPerfMemoryFields) != 0;
    if (memory) get<VirtAddr>();
    const auto rest = get<PerfSampleRest>();
    std::size_t expected_size = sizeof fields + sizeof rest + (memory ? 3 * sizeof(std::uint64_t) : 0);
    if ((event.fields & PERF_SAMPLE_CALLCHAIN) != 0) {
      const auto entries = get<std::uint64_t>();
      const std::vector<std::uint64_t> start =
          VirtAddr{fields.ip} == kKernelIp
              ? std::vector<std::uint64_t>{PERF_CONTEXT_KERNEL, fields.ip, PERF_CONTEXT_USER}
              : std::vector<std::uint64_t>{PERF_CONTEXT_USER, fields.ip};
      require(entries >= start.size() && entries < kPerfMaxFrames + start.size(),
              "a call chain is not valid");
      for (const std::uint64_t expected : start)
        require(get<std::uint64_t>() == expected, "a call chain is not valid");
      chain_.resize(entries - start.size());
      read(chain_.data(), chain_.size() * sizeof(VirtAddr));
      // A call may be the last instruction of its mapping.
      for (const VirtAddr caller : chain_) callers_.push_back(mapped_.find(fields.pid, caller - 1_B) + 1_B);
      expected_size += (1 + entries) * sizeof(std::uint64_t);
    }
    std::size_t unread = memory ? 2 * sizeof(std::uint64_t) : 0;
    if ((event.fields & PERF_SAMPLE_BRANCH_STACK) != 0) {
      const std::size_t branches = get<std::uint64_t>() * sizeof(perf_branch_entry);
      expected_size += sizeof(std::uint64_t) + branches;
      unread += branches;
    }
    require(size == expected_size, "a sample has the wrong size");
    stream_.ignore(static_cast<std::streamsize>(unread));
    return {.event = event.event,
            .ip = mapped_.find(fields.pid, VirtAddr{fields.ip}),
            .period = rest.period,
            .time = 1_ns * fields.nanoseconds,
            .core = static_cast<CoreId>(rest.cpu),
            .thread = static_cast<ThreadId>(fields.tid - kFirstTaskNumber),
            .callers = callers_};
  }

  std::string name_;
  std::ifstream stream_;
  PerfFileHeader header_;
  std::vector<SampledEvent> events_;
  MappedModules mapped_;
  std::vector<VirtAddr> chain_;
  std::vector<ModuleAddr> callers_;
};

}  // namespace

void read_perf_data(const std::filesystem::path& file, const Symbols& symbols,
                    const std::function<void(const StoredSample&)>& take) {
  PerfDataReader(file, symbols).read_samples(take);
}

}  // namespace pmusim
