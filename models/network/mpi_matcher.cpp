#include "models/network/mpi_matcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

namespace pmusim {
namespace {

using Action = MessageRequest::Action;

}  // namespace

MpiMatcher::MpiMatcher(const NetworkConfig& config, const std::vector<unsigned>& node_of_rank,
                       RankWatcher& watcher)
    : config_(config), switch_(config, node_of_rank), watcher_(watcher), ranks_(node_of_rank.size()) {}

void MpiMatcher::join(Kernel& kernel) { kernel_ = &kernel; }

void MpiMatcher::call(Call& call, VirtAddr address) {
  const unsigned rank = call.process.rank;
  auto request = call.load<MessageRequest>(address);
  if (request.action == Action::Identify) {
    call.store(address,
               MessageRequest{.peer = switch_.node_of(rank), .source = rank, .size = Bytes{ranks_.size()}});
  } else if (request.action == Action::Collective) {
    enter_collective(
        {.request = request, .rank = rank, .thread = call.thread.id, .space = call.thread.space});
  } else if (request.aborts()) {
    call.process.container.warn_once(fmt::format(
        "{} ends all ranks", place_of({.request = request, .rank = rank, .space = call.thread.space})));
    failure_ = {.status = static_cast<std::uint8_t>(request.tag), .thread = call.thread.id};
  } else {
    if (request.id == 0) post(call, rank, request);
    call.store(address, request);
    if (!failure_ && request.patience != MessageRequest::Patience::None) finish(call, ranks_[rank], request);
    call.store(address, request);
  }
  call.copied = 0_B;
}

void MpiMatcher::post(Call& call, unsigned rank, MessageRequest& request) {
  constexpr std::size_t kMostOpen = 100'000;
  Rank& own = ranks_[rank];
  request.id = ++posted_;
  const bool passes_blame = request.serves_collective() && own.waited_for != ThreadId::None;
  const Handle operation = own.open[request.id] = std::make_shared<Operation>(
      request, rank, call.thread.id, passes_blame ? own.waited_for : call.thread.id, call.now);
  operation->space = call.thread.space;
  const bool has_peer = request.peer >= (request.is_send() ? 0 : MessageRequest::kAny) &&
                        std::cmp_less(request.peer, ranks_.size());
  if (!has_peer)
    fail(*operation, fmt::format("{} names a rank that its communicator lacks", place_of(*operation)));
  else if (request.action != Action::Probe &&
           call.memory().mappings().reach(request.buffer, request.size,
                                          request.is_send() ? Access::Read : Access::Write) != request.size)
    fail(*operation,
         fmt::format("{} has a buffer of {} bytes at {:#x}, which is out of reach", place_of(*operation),
                     raw(request.size), raw(request.buffer)),
         Signal::Segmentation);
  else if (own.open.size() > kMostOpen)
    fail(*operation, fmt::format("{} has more than {} requests open", place_of(*operation), kMostOpen));
  else if (request.is_send())
    post_send(call, operation);
  else
    post_receive(operation);
}

namespace {

bool matches(const MessageRequest& send, unsigned sender, const MessageRequest& receive) {
  return send.context == receive.context &&
         (receive.peer == MessageRequest::kAny || std::cmp_equal(receive.peer, sender)) &&
         (receive.tag == MessageRequest::kAny || receive.tag == send.tag);
}

}  // namespace

// An eager message is copied and leaves at once. Any other only announces itself.
void MpiMatcher::post_send(Call& call, const Handle& send) {
  constexpr Bytes kMostInFlight = 1_GiB;
  const MessageRequest& request = send->request;
  const auto to = static_cast<unsigned>(request.peer);
  in_flight_ += request.size + Bytes{sizeof(Operation)};
  if (in_flight_ > kMostInFlight) {
    fail(*send, fmt::format("with {}, more than 1 GiB has been sent and not received", place_of(*send)));
    return;
  }
  send->data.resize(raw(request.size));
  call.copy_in(request.buffer, send->data);
  const bool is_eager = request.action == Action::Send && request.size <= config_.eager_limit;
  send->arrived = is_eager ? switch_.send(send->rank, to, request.size, call.now).arrived
                           : call.now + switch_.latency(send->rank, to);
  if (is_eager) send->done = call.now;
  ThreadScheduler& threads = call.kernel.threads;
  threads.charge(call.thread, config_.overhead, Cause::Communication, Event::Messages);
  if (request.size != 0_B)
    threads.charge(call.thread, Cycles{1 + (is_eager ? request.size / call.kernel.config.copy_per_cycle : 0)},
                   Cause::Communication, Event::MessageBytes, static_cast<std::uint32_t>(request.size));

  std::deque<Handle>& receives = ranks_[to].receives;
  for (auto receive = receives.begin(); receive != receives.end();) {
    if (!matches(request, send->rank, (*receive)->request)) {
      ++receive;
      continue;
    }
    const Handle matched = *receive;
    receive = receives.erase(receive);
    match(*send, *matched);
    if (matched->request.action == Action::Receive) return;
  }
  ranks_[to].sends_to_it.push_back(send);
}

void MpiMatcher::post_receive(const Handle& receive) {
  Rank& own = ranks_[receive->rank];
  const auto send = std::ranges::find_if(own.sends_to_it, [&](const Handle& each) {
    return matches(each->request, each->rank, receive->request);
  });
  if (send == own.sends_to_it.end()) {
    own.receives.push_back(receive);
    return;
  }
  match(**send, *receive);
  if (receive->request.action == Action::Receive) own.sends_to_it.erase(send);
}

// In a rendezvous, the receiver's answer goes back before the data leaves.
void MpiMatcher::match(Operation& send, Operation& receive) {
  const bool probes = receive.request.action == Action::Probe;
  if (!probes && send.request.size > receive.request.size)
    fail(receive,
         fmt::format("a message was truncated\n  {} sends {} bytes\n  {} has room for {}", place_of(send),
                     raw(send.request.size), place_of(receive), raw(receive.request.size)));
  receive.request.tag = send.request.tag;
  receive.request.source = send.request.source;
  receive.request.size = send.request.size;
  Time arrived = send.arrived;
  if (!probes && send.done == kNever<Time>) {
    const Switch::Flight flight =
        switch_.send(send.rank, receive.rank, send.request.size,
                     std::max(send.arrived, receive.posted) + switch_.latency(receive.rank, send.rank));
    complete(send, receive, flight.sent);
    arrived = flight.arrived;
  }
  complete(receive, send, arrived);
  if (probes) return;
  in_flight_ -= send.request.size + Bytes{sizeof(Operation)};
  receive.data = std::move(send.data);
  kernel_->program().audience.observer.sent(
      {send.thread, receive.thread, send.posted, arrived, send.request.size});
}

void MpiMatcher::complete(Operation& operation, const Operation& other, Time done) {
  operation.done = done;
  Rank& rank = ranks_[operation.rank];
  if (!kernel_->threads.all().contains(operation.waiter)) return;
  const ThreadId culprit = other.culprit == operation.waiter ? other.thread : other.culprit;
  if (operation.request.serves_collective()) rank.waited_for = culprit;
  kernel_->threads.await_transfer(kernel_->threads[operation.waiter], culprit, other.posted,
                                  watcher_.removes_transfers(operation.waiter) ? other.posted : done);
}

void MpiMatcher::finish(Call& call, Rank& rank, MessageRequest& request) {
  const auto found = rank.open.find(request.id);
  require(found != rank.open.end(), EINVAL);
  const Handle operation = found->second;
  const bool is_matched = operation->done != kNever<Time>;
  const bool is_done =
      is_matched && (operation->done <= call.now || watcher_.removes_transfers(call.thread.id));
  if (!is_done && request.patience == MessageRequest::Patience::Wait) {
    operation->waiter = call.thread.id;
    std::tie(operation->request.call_name, operation->request.return_address) =
        std::pair(request.call_name, request.return_address);
    call.copied = 0_B;
    throw WouldBlock{{is_matched ? WaitKind::Transfer : WaitKind::LatePeer, operation->done}};
  }
  if (is_done || request.action == Action::Probe) {
    rank.open.erase(found);
    std::erase(rank.receives, operation);
  }
  if (!is_done) return;
  request.is_done = 1;
  if (request.is_send()) return;
  std::tie(request.tag, request.source, request.size) =
      std::tuple(operation->request.tag, operation->request.source, operation->request.size);
  call.copy_out(request.buffer, operation->data);
  call.kernel.threads.charge(
      call.thread,
      config_.overhead + Cycles{request.size <= config_.eager_limit
                                    ? Bytes{operation->data.size()} / call.kernel.config.copy_per_cycle
                                    : 0},
      Cause::Communication);
}

}  // namespace pmusim
