// Where ranks and neighbours run.
#pragma once

#include <vector>

#include "models/os/launch.h"
#include "sim/machine/machine.h"

namespace pmusim {

// The machine's nodes as one, each with sockets of its own. Throws Error if the processes do not fit.
Machine cluster_of(Machine node, unsigned ranks, std::size_t neighbours);

// For the ranks, and then the neighbours. Ranks fill the nodes in order, and share each one's cores equally.
// Neighbours share the upper half of each socket of the first node, and then no rank has those cores on any
// node.
std::vector<ProcessPlacement> placements_in(const Machine& cluster, unsigned ranks, std::size_t neighbours);

}  // namespace pmusim
