#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "models/base/clock.h"
#include "models/base/timed_queue.h"
#include "models/cache/l2_cache.h"
#include "models/cache/memory_request.h"
#include "models/cache/sharing_tracker.h"
#include "models/cache/stream_prefetcher.h"

namespace pmusim {

enum class Side : std::uint8_t { Code, Data, Count };

constexpr Side side_of(Purpose purpose) {
  return purpose == Purpose::Fetch || purpose == Purpose::KernelCode ? Side::Code : Side::Data;
}

struct LineRequest {
  Side side{};
  bool writes = false;
  LineAddr line{};
  Sequence owner = 0;
  CauseSet removed;
};

// What ties a core's caches to the rest of the machine.
struct CacheSurroundings {
  CoreId core{};
  const Clock& clock;
  SharingTracker& sharing;
};

// A core's L1I, L1D and the L2 that includes them. They hold tags; the data is the functional model's.
// A miss holds its MSHRs until the line is in the L1, which takes the whole latency of the level that has
// it. Only a hit takes the L1's own latency, so a slower L1 never shortens a miss.
class PrivateCaches : private L2Cache::Inner, private SharingTracker::Holder {
 public:
  PrivateCaches(const PrivateCacheConfig& config, const CacheSurroundings& surroundings,
                EventRecords& events);

  // Only a program with several threads needs to know which bytes of a line were used.
  void track_bytes(bool track) {
    tracks_bytes_ = track;
    if (track) uses_.resize(l2_lines_);
  }

  [[nodiscard]] bool read_hits(Side side, PhysAddr address, Bytes size) {
    const Line* found = l1_[side].lines.use(line_of(address));
    if (tracks_bytes_ && found) uses_[raw(found->frame)].read |= mask_of(address, size);
    return found != nullptr;
  }

  [[nodiscard]] bool write_hits(PhysAddr address, Bytes size) {
    Line* found = l1_[Side::Data].lines.use(line_of(address));
    if (!found || !(found->modified || claim(line_of(address), *found))) return false;
    if (tracks_bytes_) uses_[raw(found->frame)].written |= mask_of(address, size);
    return true;
  }

  bool hits(Side side, PhysAddr address, Bytes size, bool writes) {
    return writes ? write_hits(address, size) : read_hits(side, address, size);
  }

  // Whether an L1 has the line. This is no use of it.
  [[nodiscard]] bool holds(Side side, LineAddr line) { return l1_[side].lines.find(line) != nullptr; }

  // The request must stay in place. It appears in `served`, at once if it hits.
  void access(MemoryRequest& request, Cycles now);
  // Asks for a line that nothing waits for yet. These return false if no MSHR is free for it.
  bool prefetch(const LineRequest& request, Cycles now);
  bool request_for_store(const LineRequest& request, Cycles now);
  // Whether the access hits, or would miss only by a kind of sharing that is removed. The line then stays
  // where it is.
  bool hits_by_removal(const MemoryReference& request);

  // Makes other cores wait for a line that this one owns. One that already waits is not put off again.
  void lock(LineAddr line, Cycles until);
  [[nodiscard]] bool has_kept_locked(LineAddr line) const { return locked_ == line; }

  void receive(const Message& message, Cycles at) {
    expect(message.line);
    arrivals_.push(std::max(at, earliest_arrival_), message);
  }
  // Keeps later messages behind those that were timed by the old frequency.
  void note_frequency_change() { earliest_arrival_ = arrivals_.last(); }
  void advance(Cycles now);
  [[nodiscard]] Cycles next_event() const { return std::min(l2_hits_.next(), arrivals_.next()); }

  // For an access while fast-forwarding, when nothing is in flight. It takes no time: `settle` must deliver
  // every core's messages, through `handle_at_once`, until none is left.
  void warm(Side side, PhysAddr address, Bytes size, bool writes, const std::function<void()>& settle);
  void warm_prefetch(Side side, LineAddr line, const std::function<void()>& settle);
  void handle_at_once(const Message& message);

  // These only make the host fast, by having it prefetch the entries that an access will soon need. While
  // fast-forwarding no message travels ahead, so `expect_at_once` tells the line's home too.
  void expect(LineAddr line) const { l2_.expect(line); }
  void expect_at_once(LineAddr line);
  std::function<void(LineAddr)> expect_at_home = [](LineAddr) {};

  // Their users empty these.
  std::vector<MemoryRequest*> served;
  std::vector<Sent<Cycles>>& outbox() { return l2_.outbox; }

 private:
  struct Line {
    bool modified = false;
    L2Cache::Frame frame{};
  };
  struct Demand {
    Purpose purpose{};
    Sequence owner = 0;
  };
  struct L1Miss {
    std::optional<Demand> first_demand;  // takes the miss events; none while it is only a prefetch
    std::vector<MemoryRequest*> waiting;
    Cycles in_l2{};  // the part of the wait that `l1-miss` stands for
  };
  struct L1 {
    explicit L1(const CacheConfig& config);
    SetAssociative<LineAddr, Line> lines;
    MshrFile<L1Miss> misses;
    RingQueue<MemoryRequest*> without_mshr;
    Cycles latency;
  };
  struct L2Miss {
    // For each L1 that waits: when a hit would have reached it.
    EnumArray<Side, std::optional<Cycles>> wanted_by;
    Cycles sent{};
  };
  // How a line came to the L1.
  struct Delivery {
    Supplier source = Supplier::L2;
    Sharing sharing = Sharing::None;
    bool was_modified = false;  // in another core
    Cycles l2_miss{};           // these are the causes' parts of its time past the L2
    Cycles dram_latency{};
    Cycles dram_bandwidth{};
    Cycles remote_memory{};

    void blame(Delays& delays, Cycles wait, Cycles l1_miss) const;
  };

  // Requests, in private_caches.cpp
  bool claim(LineAddr address, Line& line);
  bool hits(const MemoryReference& request);
  [[nodiscard]] Cycles hit_time(const MemoryRequest& request) const;
  [[nodiscard]] Cycles l2_time(const LineRequest& access) const;
  bool try_access(MemoryRequest& request, Cycles now);
  L1Miss& open_l1_miss(const LineRequest& access, Cycles now);
  bool try_l2_hit(const LineRequest& access, Cycles now);
  bool try_l2_miss(const LineRequest& access, Cycles now);
  L2Miss& open_l2_miss(const LineRequest& access, Cycles at);
  bool prefetch_into_l2(const LineRequest& access, Cycles now);
  [[nodiscard]] bool is_absent_from_l2(LineAddr line);
  void for_code_after(LineAddr line, const auto& prefetch) const;
  void warm_l1(Side side, LineAddr line, bool writes, const std::function<void()>& settle);
  void warm_l2(LineAddr line, bool writes, const std::function<void()>& settle);

  // Fills and snoops, in private_cache_fills.cpp
  void take(const Message& message, Cycles now);
  void fill_from_l2(const Message& data, Cycles now);
  Delivery account_for(const Message& data, const L2Miss& miss, Cycles now);
  void place_in_l1(Side side, LineAddr line);
  void fill_l1(Side side, LineAddr line, const Delivery& delivery, Cycles now);
  void note_miss(const Demand& demand, Supplier source, Cycles now);
  void note_transfer(const MemoryRequest& request, const Delivery& delivery, Cycles now);

  LineUse use_of(LineAddr line) override;
  // That of the accesses which wait for the line.
  LineUse awaited_use_of(LineAddr line);
  bool holds(LineAddr line) override;
  void lose(LineAddr line, const L2Cache::Line& held, const Message* snoop) override;
  void lose_right_to_write(LineAddr line, const L2Cache::Line& held, const Message& snoop) override;
  [[nodiscard]] LineUse use_in(L2Cache::Frame frame) const {
    return uses_.empty() ? LineUse{} : uses_[raw(frame)];
  }
  void report_use(LineAddr line, const L2Cache::Line& held, const Message& snoop);

  CacheSurroundings surroundings_;
  EventRecords& events_;
  bool tracks_bytes_ = false;
  EnumArray<Side, L1> l1_;
  L2Cache l2_;
  Cycles l2_latency_;
  std::size_t l2_lines_;
  std::vector<LineUse> uses_;  // by frame; empty until bytes are tracked
  MshrFile<L2Miss> l2_misses_;
  RingQueue<LineRequest> without_l2_buffer_;
  StreamPrefetcher streams_;
  unsigned code_lines_;
  TimedQueue<Cycles, LineRequest> l2_hits_;
  TimedQueue<Cycles, Message> arrivals_;
  Cycles earliest_arrival_{};
  LineAddr last_expected_{};
  std::optional<LineAddr> locked_;
  Cycles locked_until_{};
  bool snoop_waits_ = false;
};

}  // namespace pmusim
