// What a core's caches do when a line arrives or is taken away.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "models/cache/private_caches.h"

namespace pmusim {

void PrivateCaches::advance(Cycles now) {
  while (l2_hits_.has_due(now)) {
    const LineRequest hit = l2_hits_.pop();
    fill_l1(hit.side, hit.line, {}, now);
  }
  while (arrivals_.has_due(now)) take(arrivals_.pop(), now);
}

void PrivateCaches::take(const Message& message, Cycles now) {
  if (message.kind == MessageKind::WroteBack) {
    events_.emplace_back(Event::DramWriteBytes, message.owner, now, std::uint32_t{raw(kLineSize)});
    return;
  }
  if (message.kind == MessageKind::ForwardRead || message.kind == MessageKind::ForwardWrite) {
    if (message.line == locked_ && now < locked_until_) {
      snoop_waits_ = true;
      arrivals_.push(locked_until_, message);
      return;
    }
    if (now >= locked_until_) snoop_waits_ = false;
  }
  if (l2_.handle(message, now)) fill_from_l2(message, now);
}

void PrivateCaches::fill_from_l2(const Message& data, Cycles now) {
  const L2Miss miss = l2_misses_.release(data.line);
  streams_.observe(data);
  const Delivery delivery = account_for(data, miss, now);
  for (; !without_l2_buffer_.empty(); without_l2_buffer_.pop_front())
    if (!try_l2_hit(without_l2_buffer_.front(), now) && !try_l2_miss(without_l2_buffer_.front(), now)) break;
  for (const Side side : all_of<Side>()) {
    const std::optional<Cycles> looked_up = miss.wanted_by[side];
    if (looked_up && *looked_up > now)
      l2_hits_.push(*looked_up, {side, false, data.line, data.owner});
    else if (looked_up)
      fill_l1(side, data.line, delivery, now);
  }
}

PrivateCaches::Delivery PrivateCaches::account_for(const Message& data, const L2Miss& miss, Cycles now) {
  Delivery delivery{.source = data.source, .was_modified = data.dirty};
  const Clock& clock = surroundings_.clock;
  events_.emplace_back(Event::CacheReferences, data.owner, now);
  if (data.source == Supplier::Dram) {
    events_.emplace_back(Event::CacheMisses, data.owner, now);
    events_.emplace_back(Event::DramReadBytes, data.owner, now, std::uint32_t{raw(kLineSize)});
    if (data.between_sockets != 0_ps) events_.emplace_back(Event::RemoteDramReads, data.owner, now);
    delivery.dram_latency = clock.cycles_in(data.dram_latency);
    delivery.dram_bandwidth = clock.cycles_in(data.dram_queueing);
  }
  if (data.between_sockets != 0_ps) delivery.remote_memory = clock.cycles_in(data.between_sockets);
  const Cycles round_trip = now - miss.sent;
  delivery.l2_miss = round_trip - std::min(round_trip, delivery.dram_latency + delivery.dram_bandwidth +
                                                           delivery.remote_memory);

  if (!tracks_bytes_) return delivery;
  const LineUse wanted = awaited_use_of(data.line);
  const Sharing sharing = surroundings_.sharing.classify(data.line, surroundings_.core, wanted);
  if ((wanted.read | wanted.written) != 0) delivery.sharing = sharing;
  return delivery;
}

// Waiting for the line takes on the causes of its time, in proportion.
void PrivateCaches::Delivery::blame(Delays& delays, Cycles wait, Cycles l1_miss) const {
  Apportioner parts(raw(wait), raw(l1_miss + l2_miss + dram_latency + dram_bandwidth + remote_memory));
  const auto add = [&](Cause cause, Cycles weight) { delays.add(cause, Cycles{parts.take(raw(weight))}); };
  add(Cause::L1Miss, l1_miss);
  add(Cause::L2Miss, l2_miss);
  add(Cause::DramLatency, dram_latency);
  add(Cause::DramBandwidth, dram_bandwidth);
  add(Cause::RemoteMemory, remote_memory);
}

// The L2 may have lost the line on its way here. Loads still get it, but the L1 cannot keep it.
void PrivateCaches::place_in_l1(Side side, LineAddr line) {
  const L2Cache::Line* held = l2_.find(line, false);
  if (held && !l1_[side].lines.find(line))
    l1_[side].lines.insert(line, {held->state == L2Table::Modified, held->frame});
}

[[gnu::noinline, gnu::flatten]] void PrivateCaches::fill_l1(Side side, LineAddr line,
                                                            const Delivery& delivery, Cycles now) {
  L1& l1 = l1_[side];
  L1Miss& miss = *l1.misses.find(line);
  const Cycles in_l2 = miss.in_l2;  // needed after the MSHR has been reused
  const auto delay = [&](MemoryRequest& request, Cycles until) {
    if (until <= request.ready) return;
    const Cycles wait = until - std::exchange(request.ready, until);
    if (request.purpose == Purpose::Walk) return;  // all of a walk counts as a TLB miss
    if (side == Side::Code)
      request.delays.add(Cause::IcacheMiss, wait);
    else if (delivery.sharing != Sharing::None)
      request.delays.add(delivery.sharing == Sharing::True ? Cause::TrueSharing : Cause::FalseSharing, wait);
    else
      delivery.blame(request.delays, wait, in_l2);
  };

  place_in_l1(side, line);
  if (miss.first_demand) note_miss(*miss.first_demand, delivery.source, now);
  if (!miss.waiting.empty()) note_transfer(*miss.waiting.front(), delivery, now);
  for (MemoryRequest* request : miss.waiting) {
    delay(*request, now);
    // A write that finds the line shared, or gone, asks again.
    if (hits(*request) || !request->writes())
      served.push_back(request);
    else
      l1.without_mshr.push_front(request);
  }
  l1.misses.release(line);

  // What waited for an MSHR was held up by this miss.
  while (!l1.without_mshr.empty()) {
    MemoryRequest& request = *l1.without_mshr.front();
    delay(request, now + hit_time(request));
    if (!try_access(request, now)) break;
    l1.without_mshr.pop_front();
  }
}

void PrivateCaches::note_miss(const Demand& demand, Supplier source, Cycles now) {
  const auto note_levels = [&](Event missed_l1, Event missed_l2, Event missed_l3) {
    events_.emplace_back(missed_l1, demand.owner, now);
    if (source != Supplier::L2) events_.emplace_back(missed_l2, demand.owner, now);
    if (source == Supplier::Dram) events_.emplace_back(missed_l3, demand.owner, now);
  };
  switch (demand.purpose) {
    case Purpose::Fetch: events_.emplace_back(Event::L1iMisses, demand.owner, now); break;
    case Purpose::Load:
    case Purpose::Atomic: note_levels(Event::L1dLoadMisses, Event::LlcLoads, Event::LlcLoadMisses); break;
    case Purpose::StoreData:
      note_levels(Event::L1dStoreMisses, Event::LlcStores, Event::LlcStoreMisses);
      break;
    default: break;
  }
}

void PrivateCaches::note_transfer(const MemoryRequest& request, const Delivery& delivery, Cycles now) {
  if (request.size == 0_B) return;
  const auto record = [&](Event event) {
    events_.push_back({event,
                       request.owner,
                       now,
                       1,
                       {request.address, static_cast<std::uint32_t>(now - std::min(now, request.ready)),
                        static_cast<std::uint8_t>(request.size), request.writes()}});
  };
  if (delivery.was_modified) record(Event::Hitm);
  if (delivery.sharing == Sharing::True) record(Event::TrueSharingTransfers);
  if (delivery.sharing == Sharing::False) record(Event::FalseSharingTransfers);
}

bool PrivateCaches::holds(LineAddr line) {
  return l1_[Side::Data].lines.find(line) != nullptr || l1_[Side::Code].lines.find(line) != nullptr;
}

void PrivateCaches::lose(LineAddr line, const L2Cache::Line& held, const Message* snoop) {
  for (L1& l1 : l1_.values) l1.lines.erase(line);
  if (line == locked_) locked_.reset();
  if (snoop)
    report_use(line, held, *snoop);
  else
    surroundings_.sharing.evicted(line);
  if (!uses_.empty()) uses_[raw(held.frame)] = {};
}

void PrivateCaches::lose_right_to_write(LineAddr line, const L2Cache::Line& held, const Message& snoop) {
  if (Line* found = l1_[Side::Data].lines.find(line)) found->modified = false;
  report_use(line, held, snoop);
  if (uses_.empty()) return;
  LineUse& use = uses_[raw(held.frame)];
  use = {use.read | use.written, 0};
}

void PrivateCaches::report_use(LineAddr line, const L2Cache::Line& held, const Message& snoop) {
  LineUse use = use_in(held.frame);
  // It was written while the program had one thread, and no bytes were tracked.
  if (held.state == L2Table::Modified && use.read == 0 && use.written == 0) use.written = ~ByteMask{0};
  surroundings_.sharing.taken(line, surroundings_.core, use, snoop.requester,
                              snoop.kind != MessageKind::ForwardRead);
}

}  // namespace pmusim
