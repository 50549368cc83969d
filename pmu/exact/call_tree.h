#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <map>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "models/base/id_table.h"
#include "pmu/exact/open_accounts.h"
#include "pmu/exact/truth.h"

namespace pmusim {

// Every call stack of a run, as a tree. A program can make as many stacks as calls, so the tree has limits. A
// stack beyond them is folded: it keeps the outer frames that have rows and its last call, and
// kFoldedAddress stands for all between.
class CallTree {
 public:
  static constexpr std::size_t kMostStacks = 1 << 21;
  static constexpr unsigned kMostFrames = 1024;

  // The row for `function`, called from the row `caller`, which is None for the outermost.
  StackId row_for(StackId caller, ModuleAddr return_address, ModuleAddr function, PhaseId phase);
  void note_call(StackId id) { ++rows_[raw(id)].calls; }
  [[nodiscard]] bool is_fast_forwarding() const { return is_fast_forwarding_; }
  void set_fast_forwarding(bool fast_forwarding) { is_fast_forwarding_ = fast_forwarding; }

  const Truth::StackRow& operator[](StackId id) const { return rows_[raw(id)]; }
  // Innermost first.
  void return_addresses(StackId id, std::vector<ModuleAddr>& addresses) const;

  [[nodiscard]] unsigned most_frames_of(StackId id) const {
    return std::min<unsigned>(depths_[raw(id)], kMostFrames);
  }
  [[nodiscard]] bool has_folded() const { return has_folded_; }
  [[nodiscard]] bool is_folded(StackId id) const {
    return id != StackId::None && depths_[raw(id)] == kFolded;
  }
  // As in Truth::FoldedRow, but in shares of a cycle. The reference stays valid.
  std::uint64_t& folded_time(PhaseId phase, ModuleAddr function) { return folded_times_[{phase, function}]; }

  Counts& account_of(StackId id) { return accounts_[id]; }
  [[nodiscard]] std::size_t open_accounts() const { return accounts_.size(); }
  // Calls `take(row, counts)` with what each row was charged since the last call.
  template <class Take>
  void close_accounts(Take take) {
    accounts_.close_all([&](StackId id, const Counts& counts) {
      credit(id, counts);
      take(std::as_const(rows_[raw(id)]), counts);
    });
  }

  // The tree is empty afterwards.
  void move_into(Truth& truth);

 private:
  static constexpr std::size_t kRecentCalls = 1024;
  static constexpr std::size_t kMostUnpacked = 2048;
  // Once folded stacks have taken this many rows too, new ones keep no outer frames.
  static constexpr std::size_t kMostFoldedStacks = 1 << 18;
  static constexpr std::uint16_t kFolded = 0xffff;  // in place of a depth

  struct Call {
    StackId caller = StackId::None;
    ModuleAddr return_address{1};  // no call has this
    ModuleAddr function{};
    PhaseId phase{};

    [[nodiscard]] std::uint64_t hash() const {
      return (std::uint64_t{raw(caller)} << 32 | raw(phase)) ^ raw(return_address) * 0x9e3779b97f4a7c15 ^
             raw(function) << 12;
    }
    bool operator==(const Call&) const = default;
  };

  [[nodiscard]] auto key_of() const {
    return [this](StackId id) {
      const Truth::StackRow& row = rows_[raw(id)];
      return Call{row.caller, row.return_address, row.function, row.phase};
    };
  }
  StackId place(const Call& call);
  StackId fold(const Call& call);
  StackId add(const Call& call, std::uint16_t depth);
  void credit(StackId id, const Counts& counts);
  void pack();

  std::deque<Truth::StackRow> rows_;
  std::vector<std::uint16_t> depths_;
  IdTable<StackId> ids_;
  std::vector<std::pair<Call, StackId>> recent_{kRecentCalls};  // a cache in front of the table
  OpenAccounts<StackId> accounts_;
  // What has left `accounts_` and is not in the rows yet. The same few stacks close again and again.
  std::unordered_map<StackId, Counts> unpacked_;
  std::map<std::pair<PhaseId, ModuleAddr>, std::uint64_t> folded_times_;
  bool has_folded_ = false;
  bool is_fast_forwarding_ = false;
};

// The innermost instruction, and then each return address moved back into its call.
std::vector<ModuleAddr> stack_addresses(ModuleAddr innermost, std::span<const ModuleAddr> callers);

}  // namespace pmusim
