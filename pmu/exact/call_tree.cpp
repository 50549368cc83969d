#include "pmu/exact/call_tree.h"

namespace pmusim {

StackId CallTree::row_for(StackId caller, ModuleAddr return_address, ModuleAddr function, PhaseId phase) {
  const Call call{caller, return_address, function, phase};
  auto& recent = recent_[(call.hash() * 0x9e3779b97f4a7c15 >> 40) % kRecentCalls];
  if (recent.first != call) recent = {call, place(call)};
  return recent.second;
}

[[gnu::noinline]] StackId CallTree::place(const Call& call) {
  if (const StackId known = ids_.find(call, key_of()); known != StackId::None) return known;
  const unsigned depth = call.caller == StackId::None ? 0 : depths_[raw(call.caller)];
  if (depth >= kMostFrames || rows_.size() >= kMostStacks) return fold(call);
  return add(call, static_cast<std::uint16_t>(depth + 1));
}

StackId CallTree::fold(const Call& call) {
  has_folded_ = true;
  const auto below = [&](StackId caller, ModuleAddr return_address, ModuleAddr function, bool may_add) {
    const Call folded{caller, return_address, function, call.phase};
    const StackId known = ids_.find(folded, key_of());
    return known == StackId::None && may_add ? add(folded, kFolded) : known;
  };
  const auto last_call = [&](StackId gap, bool may_add) {
    return gap == StackId::None ? gap : below(gap, call.return_address, call.function, may_add);
  };

  const bool has_room = rows_.size() < kMostStacks + kMostFoldedStacks;
  const StackId gap = is_folded(call.caller)
                          ? rows_[raw(call.caller)].caller
                          : below(call.caller, call.return_address, kFoldedAddress, has_room);
  const StackId row = last_call(gap, has_room);
  return row != StackId::None ? row : last_call(below(StackId::None, {}, kFoldedAddress, true), true);
}

StackId CallTree::add(const Call& call, std::uint16_t depth) {
  const auto id = static_cast<StackId>(rows_.size());
  rows_.push_back({.caller = call.caller,
                   .phase = call.phase,
                   .return_address = call.return_address,
                   .function = call.function});
  depths_.push_back(depth);
  accounts_.add_row();
  ids_.insert(id, key_of());
  return id;
}

void CallTree::credit(StackId id, const Counts& counts) {
  if (const auto [entry, is_new] = unpacked_.try_emplace(id, counts); !is_new) entry->second += counts;
  if (unpacked_.size() == kMostUnpacked) pack();
}

void CallTree::pack() {
  for (const auto& [id, counts] : unpacked_) rows_[raw(id)].counts += PackedCounts(counts);
  unpacked_.clear();
}

void CallTree::move_into(Truth& truth) {
  close_accounts([](const Truth::StackRow&, const Counts&) {});
  pack();
  truth.stacks = std::move(rows_);
  truth.stacks_folded = has_folded_;
  for (const auto& [key, shares] : folded_times_) truth.folded.push_back({key.first, key.second, shares});
  *this = {};
}

void CallTree::return_addresses(StackId id, std::vector<ModuleAddr>& addresses) const {
  addresses.clear();
  for (; rows_[raw(id)].caller != StackId::None; id = rows_[raw(id)].caller)
    addresses.push_back(rows_[raw(id)].return_address);
}

std::vector<ModuleAddr> stack_addresses(ModuleAddr innermost, std::span<const ModuleAddr> callers) {
  std::vector<ModuleAddr> addresses{innermost};
  for (const ModuleAddr caller : callers) addresses.push_back(caller - 1_B);
  return addresses;
}

}  // namespace pmusim
