#include "analysis/views/call_graph.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <ranges>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "models/base/id_table.h"

namespace pmusim {
namespace {

struct Chain {
  StackId caller = StackId::None;
  ModuleAddr function{};

  [[nodiscard]] std::uint64_t hash() const { return std::uint64_t{raw(caller)} << 32 ^ raw(function); }
  bool operator==(const Chain&) const = default;
};

// For each node, whether its function is also further out on its stack.
std::vector<bool> find_recursion(const std::vector<StackNode>& tree) {
  std::vector<StackId> first_callee(tree.size(), StackId::None);
  std::vector<StackId> next_callee(tree.size(), StackId::None);
  StackId at = StackId::None;
  for (std::uint32_t node = 0; node < tree.size(); ++node) {
    const StackId caller = tree[node].caller;
    next_callee[node] =
        std::exchange(caller == StackId::None ? at : first_callee[raw(caller)], StackId{node});
  }

  std::vector<bool> is_recursive(tree.size());
  std::unordered_map<ModuleAddr, unsigned> frames;
  while (at != StackId::None) {
    is_recursive[raw(at)] = frames[tree[raw(at)].function]++ != 0;
    StackId next = first_callee[raw(at)];
    for (; next == StackId::None && at != StackId::None; at = tree[raw(at)].caller) {
      --frames[tree[raw(at)].function];
      next = next_callee[raw(at)];
    }
    at = next;
  }
  return is_recursive;
}

bool is_folded(const std::vector<StackNode>& tree, const StackNode& node) {
  return node.caller != StackId::None && tree[raw(node.caller)].function == kFoldedAddress;
}

// For each node, the cycles of the folded stacks that pass through it.
std::vector<std::uint64_t> folded_cycles(const std::vector<StackNode>& tree) {
  std::vector<std::uint64_t> cycles(tree.size());
  for (std::size_t index = tree.size(); index-- > 0;) {
    const StackNode& node = tree[index];
    if (node.function == kFoldedAddress || is_folded(tree, node))
      cycles[index] = node.inclusive[Event::CpuCycles];
    if (node.caller != StackId::None) cycles[raw(node.caller)] += cycles[index];
  }
  return cycles;
}

}  // namespace

std::vector<StackNode> stack_tree(const Run& run) {
  std::vector<StackNode> nodes;
  nodes.reserve(run.truth().stacks.size());
  const auto chain_of = [&](StackId id) { return Chain{nodes[raw(id)].caller, nodes[raw(id)].function}; };
  IdTable<StackId> known;
  std::vector<StackId> node_of;
  for (const Truth::StackRow& row : run.truth().stacks) {
    const Chain chain{row.caller == StackId::None ? row.caller : node_of[raw(row.caller)], row.function};
    StackId id = known.find(chain, chain_of);
    if (id == StackId::None) {
      id = static_cast<StackId>(nodes.size());
      nodes.push_back({chain.caller, chain.function});
      known.insert(id, chain_of);
    }
    nodes[raw(id)].own += row.counts;
    nodes[raw(id)].calls += row.calls;
    node_of.push_back(id);
  }
  for (StackNode& node : std::views::reverse(nodes)) {
    node.inclusive += node.own;
    if (node.caller != StackId::None) nodes[raw(node.caller)].inclusive += node.inclusive;
  }
  return nodes;
}

std::vector<CallRow> call_graph(const Run& run, const std::vector<StackNode>& tree, Event event) {
  const std::vector<bool> is_recursive = find_recursion(tree);
  // The truth knows which functions those cycles were spent under, where the tree does not.
  const bool unfolds = event == Event::CpuCycles && !run.truth().folded.empty();
  const std::vector<std::uint64_t> folded =
      unfolds ? folded_cycles(tree) : std::vector<std::uint64_t>(tree.size());

  std::map<ModuleAddr, CallRow> functions;
  std::map<std::pair<ModuleAddr, ModuleAddr>, CallRow::Edge> edges;
  for (std::size_t index = 0; index < tree.size(); ++index) {
    const StackNode& node = tree[index];
    const std::uint64_t inclusive = node.inclusive[event];
    if (inclusive == 0) continue;
    CallRow& row = functions[node.function];
    row.inclusive += is_recursive[index] ? 0 : inclusive - folded[index];
    if (unfolds && is_folded(tree, node)) row.inclusive += node.own[event];
    row.exclusive += node.own[event];
    row.calls += node.calls;
    if (node.caller == StackId::None) continue;
    CallRow::Edge& edge = edges[{tree[raw(node.caller)].function, node.function}];
    edge.inclusive += is_recursive[index] ? 0 : inclusive;
    edge.calls += node.calls;
  }
  if (unfolds)
    for (const Truth::FoldedRow& row : run.truth().folded) functions[row.function].inclusive += row.cycles;

  for (auto& [function, row] : functions) row.name = run.places().name_at(Level::Function, function);
  for (const auto& [ends, edge] : edges) {
    CallRow& caller = functions[ends.first];
    CallRow& callee = functions[ends.second];
    caller.callees.push_back({callee.name, edge.inclusive, edge.calls});
    callee.callers.push_back({caller.name, edge.inclusive, edge.calls});
  }
  const auto comes_first = [](const auto& one, const auto& other) {
    return std::tie(other.inclusive, one.name) < std::tie(one.inclusive, other.name);
  };
  std::vector<CallRow> rows;
  for (auto& [function, row] : functions) {
    std::ranges::sort(row.callers, comes_first);
    std::ranges::sort(row.callees, comes_first);
    rows.push_back(std::move(row));
  }
  std::ranges::sort(rows, comes_first);
  return rows;
}

}  // namespace pmusim
