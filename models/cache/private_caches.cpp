#include "models/cache/private_caches.h"

#include <functional>
#include <utility>

namespace pmusim {
namespace {

// Prefetches leave this many MSHRs to the accesses that the program waits for.
constexpr std::size_t kMshrsKeptForDemand = 2;

constexpr std::uint64_t kLinesInPage = kPageSize / kLineSize;

}  // namespace

PrivateCaches::L1::L1(const CacheConfig& config)
    : lines(config.sets(), config.ways), misses(config.miss_buffers), latency(config.latency) {}

PrivateCaches::PrivateCaches(const PrivateCacheConfig& config, const CacheSurroundings& surroundings,
                             EventRecords& events)
    : surroundings_(surroundings),
      events_(events),
      l1_{{L1(config.l1i), L1(config.l1d)}},
      l2_(config, surroundings.core, *this),
      l2_latency_(config.l2.latency),
      l2_lines_(config.l2.size / kLineSize),
      l2_misses_(config.l2.miss_buffers),
      streams_(config.prefetch),
      code_lines_(config.prefetch.code_lines) {
  surroundings.sharing.enrol(*this);
}

bool PrivateCaches::claim(LineAddr address, Line& line) {
  return line.modified = l2_.find(address, true) != nullptr;
}

bool PrivateCaches::hits(const MemoryReference& request) {
  return hits(side_of(request.purpose), request.physical, request.size, request.writes());
}

bool PrivateCaches::hits_by_removal(const MemoryReference& request) {
  if (hits(request)) return true;
  const LineAddr line = line_of(request.physical);
  if (!request.removed.has_any(kSharing) || l2_.find(line, request.writes())) return false;
  LineUse wanted;
  (request.writes() ? wanted.written : wanted.read) = mask_of(request.physical, request.size);
  return surroundings_.sharing.removes_transfer(line, surroundings_.core, wanted, request.removed);
}

LineUse PrivateCaches::awaited_use_of(LineAddr line) {
  LineUse wanted;
  if (const L1Miss* demand = l1_[Side::Data].misses.find(line))
    for (const MemoryRequest* request : demand->waiting)
      (request->writes() ? wanted.written : wanted.read) |= mask_of(request->physical, request->size);
  return wanted;
}

// A line that two cores fight for may always be on its way to one of them.
LineUse PrivateCaches::use_of(LineAddr line) {
  LineUse use = awaited_use_of(line);
  if (const L2Cache::Line* held = l2_.find(line, false)) use |= use_in(held->frame);
  return use;
}

// Fetches and writes are pipelined, so that nothing waits for their hits.
Cycles PrivateCaches::hit_time(const MemoryRequest& request) const {
  if (request.writes() || side_of(request.purpose) == Side::Code) return 0_cycles;
  return request.removed.has(Cause::Dependency) ? 1_cycles : l1_[Side::Data].latency;
}

// The removal of `dependency` takes the L1's part of a load's time, and that of `l1-miss` the rest.
Cycles PrivateCaches::l2_time(const LineRequest& access) const {
  const bool loads = access.side == Side::Data && !access.writes;
  const Cycles in_l1 = loads ? l1_[Side::Data].latency : 0_cycles;
  return (loads && access.removed.has(Cause::Dependency) ? 1_cycles : in_l1) +
         (access.removed.has(Cause::L1Miss) ? 1_cycles : l2_latency_ - in_l1);
}

void PrivateCaches::for_code_after(LineAddr line, const auto& prefetch) const {
  const std::uint64_t last = std::min(raw(line) + code_lines_, raw(line) | (kLinesInPage - 1));
  for (std::uint64_t next = raw(line) + 1; next <= last; ++next) prefetch(LineAddr{next});
}

void PrivateCaches::access(MemoryRequest& request, Cycles now) {
  request.ready = now + hit_time(request);
  if (!try_access(request, now)) l1_[side_of(request.purpose)].without_mshr.push_back(&request);
}

[[gnu::noinline, gnu::flatten]] bool PrivateCaches::try_access(MemoryRequest& request, Cycles now) {
  if (hits(request)) {
    served.push_back(&request);
    return true;
  }
  const Side side = side_of(request.purpose);
  const LineAddr line = line_of(request.physical);
  L1Miss* miss = l1_[side].misses.find(line);
  if (!miss && l1_[side].misses.spare() == 0) return false;
  if (!miss) miss = &open_l1_miss({side, request.writes(), line, request.owner, request.removed}, now);
  if (!miss->first_demand) miss->first_demand = {request.purpose, request.owner};
  miss->waiting.push_back(&request);

  if (side == Side::Code)
    for_code_after(line, [&](LineAddr next) { prefetch({side, false, next, request.owner}, now); });
  return true;
}

bool PrivateCaches::prefetch(const LineRequest& request, Cycles now) {
  L1& l1 = l1_[request.side];
  if (l1.lines.find(request.line) || l1.misses.find(request.line)) return true;
  if (l1.misses.spare() <= kMshrsKeptForDemand) return false;
  events_.emplace_back(Event::Prefetches, request.owner, now);

  open_l1_miss(request, now);
  return true;
}

bool PrivateCaches::request_for_store(const LineRequest& request, Cycles now) {
  const LineAddr line = request.line;
  L1& l1 = l1_[Side::Data];
  if (Line* found = l1.lines.find(line); found && (found->modified || claim(line, *found))) return true;
  if (l1.misses.find(line)) return true;
  if (l1.misses.spare() == 0) return false;
  open_l1_miss(request, now).first_demand = {Purpose::StoreData, request.owner};
  return true;
}

[[gnu::noinline, gnu::flatten]] PrivateCaches::L1Miss& PrivateCaches::open_l1_miss(const LineRequest& access,
                                                                                   Cycles now) {
  if (access.side == Side::Data) events_.emplace_back(Event::L1dFills, access.owner, now);
  L1Miss& miss = l1_[access.side].misses.allocate(access.line);
  miss.first_demand.reset();
  miss.waiting.clear();
  miss.in_l2 = access.removed.has(Cause::L1Miss) ? 1_cycles : l2_latency_ - l1_[access.side].latency;
  bool absent = false;
  if (!try_l2_hit(access, now)) {
    absent = is_absent_from_l2(access.line);
    if (!try_l2_miss(access, now)) without_l2_buffer_.push_back(access);
  }
  streams_.train(access.line, absent, [&](LineAddr line) {
    return prefetch_into_l2({Side::Data, false, line, access.owner, access.removed}, now);
  });
  return miss;
}

bool PrivateCaches::try_l2_hit(const LineRequest& access, Cycles now) {
  if (!l2_.use(access.line, access.writes)) return false;
  l2_hits_.push(now + l2_time(access), access);
  return true;
}

bool PrivateCaches::try_l2_miss(const LineRequest& access, Cycles now) {
  const Cycles looked_up = now + l2_time(access);
  L2Miss* miss = l2_misses_.find(access.line);
  if (!miss && l2_misses_.spare() == 0) return false;
  if (!miss) miss = &open_l2_miss(access, looked_up);
  miss->wanted_by[access.side] = looked_up;
  return true;
}

[[gnu::noinline, gnu::flatten]] PrivateCaches::L2Miss& PrivateCaches::open_l2_miss(const LineRequest& access,
                                                                                   Cycles at) {
  l2_.request(access.line, access.writes, access.owner, at, access.removed);
  return l2_misses_.allocate(access.line) = {.sent = at};
}

bool PrivateCaches::is_absent_from_l2(LineAddr line) {
  return l2_.find(line, false) == nullptr && l2_misses_.find(line) == nullptr;
}

bool PrivateCaches::prefetch_into_l2(const LineRequest& access, Cycles now) {
  if (!is_absent_from_l2(access.line)) return true;
  if (l2_misses_.spare() <= kMshrsKeptForDemand) return false;
  events_.emplace_back(Event::Prefetches, access.owner, now);
  open_l2_miss(access, now + l2_time(access));
  return true;
}

void PrivateCaches::lock(LineAddr line, Cycles until) {
  locked_ = line;
  if (!snoop_waits_) locked_until_ = until;
}

void PrivateCaches::expect_at_once(LineAddr line) {
  if (line == std::exchange(last_expected_, line) || l2_.find(line, false)) return;
  expect_at_home(line);
  expect(line);
}

[[gnu::noinline, gnu::flatten]] void PrivateCaches::warm(Side side, PhysAddr address, Bytes size, bool writes,
                                                         const std::function<void()>& settle) {
  if (hits(side, address, size, writes)) return;
  const LineAddr line = line_of(address);
  warm_l1(side, line, writes, settle);
  if (side == Side::Code)
    for_code_after(line, [&](LineAddr next) { warm_prefetch(side, next, settle); });
  else
    hits(side, address, size, writes);
}

void PrivateCaches::warm_prefetch(Side side, LineAddr line, const std::function<void()>& settle) {
  if (!l1_[side].lines.find(line)) warm_l1(side, line, false, settle);
}

[[gnu::noinline, gnu::flatten]] void PrivateCaches::warm_l1(Side side, LineAddr line, bool writes,
                                                            const std::function<void()>& settle) {
  const bool misses = l2_.use(line, writes) == nullptr;
  const bool absent = misses && is_absent_from_l2(line);
  if (misses) warm_l2(line, writes, settle);
  place_in_l1(side, line);
  streams_.train(line, absent, [&](LineAddr ahead) {
    if (!is_absent_from_l2(ahead)) return true;
    // The stream will most likely want this line soon. It wraps round in the page, which is sure to exist.
    const std::uint64_t soon = (raw(ahead) + (ahead > line ? 2 : -2)) % kLinesInPage;
    expect_at_once(LineAddr{raw(ahead) / kLinesInPage * kLinesInPage + soon});
    warm_l2(ahead, false, settle);
    return true;
  });
}

[[gnu::noinline, gnu::flatten]] void PrivateCaches::warm_l2(LineAddr line, bool writes,
                                                            const std::function<void()>& settle) {
  l2_.request(line, writes, 0, 0_cycles);
  settle();
  surroundings_.sharing.classify(line, surroundings_.core, {});
}

void PrivateCaches::handle_at_once(const Message& message) {
  if (message.kind != MessageKind::WroteBack) l2_.handle(message, 0_cycles);
}

}  // namespace pmusim
