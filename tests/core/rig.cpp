#include "tests/core/rig.h"

#include <algorithm>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>

#include "models/core/core.h"
#include "pmu/exact/exact_pmu.h"

namespace pmusim::test {
namespace {

constexpr Cycles kL2Latency = 12_cycles;
constexpr Cycles kMemoryLatency = Cycles{kMissLatency} - kL2Latency;
constexpr Cycles kLongestRun = 100'000_cycles;

}  // namespace

CoreConfig roomy_core() {
  CoreConfig core{.frequency = 1000_MHz,
                  .width = 4,
                  .fetch_width = 4,
                  .fetch_queue = 32,
                  .rob = 128,
                  .scheduler = 128,
                  .int_registers = 256,
                  .fp_registers = 256,
                  .load_queue = 64,
                  .store_queue = 64,
                  .mispredict_penalty = 14_cycles,
                  .recovery = 6_cycles,
                  .load_replay = 10_cycles,
                  .watchdog = 10'000_cycles,
                  .vector = {.length = 16_B, .datapath = 16_B},
                  .predictor = {.base_entries = 256,
                                .table_entries = 16,
                                .min_history = 4,
                                .max_history = 4,
                                .btb_entries = 64,
                                .btb_ways = 4,
                                .btb_miss_penalty = 3_cycles,
                                .indirect_entries = 16,
                                .return_stack = 8}};
  core.units[OpClass::Branch] = core.units[OpClass::Jump] = {PortSet{1 << 9}, 1_cycles};
  core.units[OpClass::Alu] = {PortSet{0b1111}, 1_cycles};
  core.units[OpClass::Mul] = {PortSet{1 << 4}, Cycles{kMulLatency}};
  core.units[OpClass::Div] = {PortSet{1 << 5}, Cycles{kDivLatency}, 8_cycles};
  core.units[OpClass::Load] = {PortSet{0b11 << 6}};
  core.units[OpClass::Store] = {PortSet{1 << 8}};
  return core;
}

PrivateCacheConfig plain_caches() {
  constexpr TlbConfig kTlb{.entries = 16, .ways = 4};
  return {.l1i = {32_KiB, 8, 2_cycles, 8},
          .l1d = {32_KiB, 8, Cycles{kHitLatency}, 16},
          .l2 = {256_KiB, 8, kL2Latency, 32},
          .mmu = {kTlb, kTlb, kTlb, kTlb, 8_cycles, 1, 4}};
}

class CoreRig::Machine : public Probe {
 public:
  Machine(const CoreConfig& config, const PrivateCacheConfig& caches, const InstructionSet& isa,
          const Code& code)
      : code_(isa, space),
        clock_(config.frequency),
        profile_(symbols_, config.width),
        pmu_(profile_, threads_, config.frequency),
        core_(config, caches, {CoreId{}, clock_, sharing_}, faults_, removals_, *this) {
    space.map(kEntry, kPageSize, {true, true, true});
    space.map(kWarmPage, kPageSize * 2, {.read = true, .write = true});
    if (!space.write(kEntry, std::as_bytes(std::span(code)))) throw std::length_error("too much code");
    hart.pc = kEntry;
    hart.registers[kWarm] = raw(kWarmPage);
    hart.registers[kCold] = raw(kColdPage);

    core_.memory().attach(space, false);
    for (Bytes offset{}; offset < kPageSize; offset += kLineSize) {
      warm(Side::Code, kEntry + offset);
      warm(Side::Data, kWarmPage + offset);
    }
    warm(Side::Data, kColdPage + kPageSize - kLineSize);  // for the page's translation
    faults_.take();
    threads_.created(ThreadId::Main, {}, {std::shared_ptr<void>(), &code_}, 0_ps);
  }

  void run(Cycles halt_at) {
    core_.start({ThreadId::Main, &hart, &space, &code_});
    while (core_.running() && core_.now() < halt_at) {
      if (core_.now() == kLongestRun) throw std::runtime_error("the core never reached the ecall");
      core_.run_until(std::min(halt_at, kLongestRun));
      for (const auto& [at, answer] : take_answers()) {
        core_.memory().receive(answer, at + kMemoryLatency);
        ++requests;
      }
    }
    core_.halt();
  }

  void limit_instructions(std::uint64_t count) { core_.limit_instructions(count); }

  const Truth& truth() {
    if (truth_) return *truth_;
    threads_.settle(0_ps);
    return truth_.emplace(profile_.close());
  }

  void observe(const Batch& batch) override {
    pmu_.observe(batch);
    EXPECT_EQ(batch.first_cycle, std::exchange(accounted, batch.end_cycle)) << "batches must tile the cycles";
    for (Sequence at = batch.begin; at < batch.end; ++at) {
      const Passage& passage = batch.passage(at);
      (passage.marks.squashed ? squashed : committed).push_back(passage);
      if (!passage.marks.squashed) stalls.push_back(batch.stall_record(at));
    }
  }
  void follow(ThreadId /*thread*/, std::span<const FastForwardedJump> /*jumps*/,
              InstrId /*reached*/) override {}

  AddressSpace space{64_MiB, 1, {}, 1};
  riscv::Hart hart;
  std::vector<Passage> committed;
  std::vector<StallRecord> stalls;
  std::vector<Passage> squashed;
  Cycles accounted{};
  unsigned requests = 0;

 private:
  // Memory gives the core each line to itself. An answer has the cycle of its question.
  std::vector<Sent<Cycles>> take_answers() {
    std::vector<Sent<Cycles>> answers;
    for (const auto& [at, message] : std::exchange(core_.memory().outbox(), {}))
      if (message.kind == MessageKind::Read || message.kind == MessageKind::Write)
        answers.push_back({at, message.as(MessageKind::ExclusiveData)});
    return answers;
  }

  void warm(Side side, VirtAddr address) {
    core_.memory().warm(side, address, space.locate(address, Access::Read).physical, 1_B, false, [this] {
      for (const auto& answer : take_answers()) core_.memory().caches().handle_at_once(answer.message);
    });
  }

  CodeTable code_;
  FaultMeter faults_{space};
  Clock clock_;
  Symbols symbols_{std::vector<Function>{{unrelocated(kEntry), kPageSize, "main"}}};
  Timeline timeline_;
  Time fast_forwarded_{};
  ExactProfile profile_;
  ThreadProfiles threads_{profile_, {timeline_, fast_forwarded_}};
  ExactPmu pmu_;
  std::optional<Truth> truth_;
  SharingTracker sharing_;
  Removals removals_;
  Core core_;
};

CoreRig::CoreRig() = default;
CoreRig::~CoreRig() = default;

void CoreRig::load(const Code& code) {
  machine_ = std::make_unique<Machine>(config, caches, isa, join({code, {kEcall}}));
  start_ = 0_cycles;
}

void CoreRig::run_again(VirtAddr from) {
  start_ = machine_->accounted;
  machine_->committed.clear();
  machine_->stalls.clear();
  hart().pc = from;
  resume();
}

void CoreRig::resume(Cycles halt_at) { machine_->run(halt_at); }
void CoreRig::limit_instructions(std::uint64_t count) { machine_->limit_instructions(count); }

const std::vector<Passage>& CoreRig::committed() const { return machine_->committed; }
const StallRecord& CoreRig::stalls_of(std::size_t index) const { return machine_->stalls.at(index); }
const std::vector<Passage>& CoreRig::squashed() const { return machine_->squashed; }
std::uint64_t CoreRig::cycles() const { return raw(machine_->accounted); }
unsigned CoreRig::requests() const { return machine_->requests; }
Hart& CoreRig::hart() { return machine_->hart; }

const Counts& CoreRig::total() { return machine_->truth().total; }

Counts CoreRig::counts_of(std::size_t place) {
  const auto& rows = machine_->truth().instructions;
  const auto row =
      std::ranges::find(rows, unrelocated(kEntry) + 4_B * place, &Truth::InstructionRow::address);
  return row == rows.end() ? Counts{} : row->counts.unpacked();
}

void CoreRig::expect_sums_to_hold() {
  Counts sum;
  for (const Truth::InstructionRow& row : machine_->truth().instructions) {
    const Counts counts = row.counts.unpacked();
    std::uint64_t by_cause = 0;
    for (const std::uint64_t part : counts.causes.values) {
      EXPECT_LE(part, cycles()) << "a cause has wrapped round";
      by_cause += part;
    }
    EXPECT_EQ(by_cause, counts.events[Event::CpuCycles]);
    sum += counts;
  }
  EXPECT_EQ(sum, total());
  const auto& events = total().events;
  EXPECT_EQ(events[Event::CpuCycles], cycles());
  EXPECT_EQ(events[Event::SlotsRetiring] + events[Event::SlotsBadSpeculation] + events[Event::SlotsFrontend] +
                events[Event::SlotsBackend],
            config.width * cycles());
}

std::uint64_t CoreRig::word_at(VirtAddr address) {
  std::uint64_t value = 0;
  EXPECT_TRUE(machine_->space.read(address, std::as_writable_bytes(std::span(&value, 1))));
  return value;
}

void CoreRig::set_word(VirtAddr address, std::uint64_t value) {
  EXPECT_TRUE(machine_->space.write(address, std::as_bytes(std::span(&value, 1))));
}

}  // namespace pmusim::test
