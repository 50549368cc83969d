#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/run/run.h"

namespace pmusim {

// The truth's stacks as chains of functions, whatever their call sites and phases.
struct StackNode {
  StackId caller = StackId::None;  // an earlier node
  ModuleAddr function{};
  PackedCounts own;
  PackedCounts inclusive;
  std::uint64_t calls = 0;
};

std::vector<StackNode> stack_tree(const Run& run);

// A recursive function's time counts once.
struct CallRow {
  struct Edge {
    std::string name;
    std::uint64_t inclusive = 0;
    std::uint64_t calls = 0;
  };

  std::string name;
  std::uint64_t inclusive = 0;
  std::uint64_t exclusive = 0;
  std::uint64_t calls = 0;
  std::vector<Edge> callers;
  std::vector<Edge> callees;
};

// Rows and edges are largest first. If stacks were folded, a function's inclusive cycles are still exact, but
// its edges and its inclusive events leave out what ran while it was among the lost frames.
std::vector<CallRow> call_graph(const Run& run, const std::vector<StackNode>& tree, Event event);

}  // namespace pmusim
