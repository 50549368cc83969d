#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "models/network/switch.h"
#include "models/os/message_driver.h"

namespace pmusim {

// As <mpi.h> lays it out.
struct MessageRequest {
  enum class Action : std::uint64_t { Identify, Send, SendSynchronously, Receive, Probe, Collective, Abort };
  enum class Patience : std::uint64_t { None, Test, Wait };
  static constexpr std::int64_t kAny = -1;

  Action action{};
  Patience patience{};
  std::int64_t peer = 0;  // in the world
  std::int64_t tag = 0;
  std::int64_t context = 0;  // odd for a collective's messages
  std::int64_t source = 0;   // the sender's rank in the communicator
  VirtAddr buffer{};
  Bytes size{};
  VirtAddr call_name{};
  VirtAddr return_address{};
  std::uint64_t id = 0;  // 0 until it has been posted
  std::uint64_t is_done = 0;

  [[nodiscard]] bool is_send() const { return action == Action::Send || action == Action::SendSynchronously; }
  // The guest wrote the action, so it may be none of those above.
  [[nodiscard]] bool aborts() const { return action >= Action::Abort; }
  [[nodiscard]] bool serves_collective() const { return context % 2 != 0; }
};

// What the MPI matcher needs to know of the program.
class RankWatcher {
 public:
  virtual ~RankWatcher() = default;
  [[nodiscard]] virtual std::string place_of(ModuleAddr address) const = 0;
  virtual bool removes_transfers(ThreadId thread) = 0;
};

// Matches the ranks' messages as the MPI standard says, and times them. A wait is first for a late peer, and
// then for the transfer.
class MpiMatcher : public MessageDriver {
 public:
  MpiMatcher(const NetworkConfig& config, const std::vector<unsigned>& node_of_rank, RankWatcher& watcher);

  void join(Kernel& kernel) override;
  void call(Call& call, VirtAddr address) override;

  // A mistake or an abort, which ends all the ranks.
  [[nodiscard]] const std::optional<Termination>& failure() const { return failure_; }
  void fail_if_deadlocked();

 private:
  // A send or a receive, from its posting until the program has seen it done.
  struct Operation {
    MessageRequest request;
    unsigned rank = 0;
    ThreadId thread{};
    ThreadId culprit{};  // the thread to blame if it is posted late
    Time posted{};
    Time done = kNever<Time>;
    Time arrived{};  // of a send: its data if it is eager, and else its header
    std::vector<std::byte> data;
    ThreadId waiter = ThreadId::None;
    std::shared_ptr<UserSpace> space;  // in which its addresses are
  };
  using Handle = std::shared_ptr<Operation>;

  struct Rank {
    std::deque<Handle> receives;  // not yet matched, as are sends_to_it
    std::deque<Handle> sends_to_it;
    std::map<std::uint64_t, Handle> open;
    std::map<std::int64_t, std::uint64_t> collectives;  // how many it has entered, by context
    ThreadId waited_for = ThreadId::None;               // within the present collective
  };

  struct Collective {
    Operation first;
    std::string name;
    std::int64_t ranks_to_come = 0;
  };

  void post(Call& call, unsigned rank, MessageRequest& request);
  void post_send(Call& call, const Handle& send);
  void post_receive(const Handle& receive);
  void match(Operation& send, Operation& receive);
  void complete(Operation& operation, const Operation& other, Time done);
  void finish(Call& call, Rank& rank, MessageRequest& request);
  void enter_collective(const Operation& entry);
  [[nodiscard]] static std::string name_of(const Operation& operation);
  [[nodiscard]] std::string place_of(const Operation& operation) const;
  [[nodiscard]] static std::string describe_wait(const Operation& operation);
  void fail(const Operation& at, const std::string& reason, Signal signal = Signal::Abort);

  NetworkConfig config_;
  Switch switch_;
  RankWatcher& watcher_;
  Kernel* kernel_ = nullptr;
  std::vector<Rank> ranks_;
  std::map<std::pair<std::int64_t, std::uint64_t>, Collective> collectives_;
  std::uint64_t posted_ = 0;
  Bytes in_flight_{};
  std::optional<Termination> failure_;
};

}  // namespace pmusim
