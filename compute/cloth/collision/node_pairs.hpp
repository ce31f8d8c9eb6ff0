#pragma once

// The pairs that act on each node. A pass over the pairs enlists those that do, in any order, and a pass over
// the nodes then sorts and empties each list. So every sum has a fixed order, and idle pairs cost the nodes
// nothing.

#include "compute/cloth/solver/solver_state.hpp"
#include "compute/cloth/solver/world.hpp"

namespace warpglass::cloth {

WG_STEP void enlist_pair(const World& world, const Pair& pair, int index) {
  const Contacts& contacts = world.contacts;
  std::array<int, 4> slots{};
  WG_UNROLL
  for (int k = 0; k < 4; ++k) {
    const int node = pair.nodes[k];
    slots[k] = node < world.solved_nodes
                   ? contacts.pairs_of_nodes.starts[node] + add_atomically(contacts.enlisted[node], 1)
                   : -1;
  }
  WG_UNROLL
  for (int k = 0; k < 4; ++k) {
    if (slots[k] >= 0) {
      contacts.pairs_of_nodes.items[slots[k]] = 4 * index + k;
    }
  }
}

/// Empties a node's list, and returns its items in order as the SpringEnds that `end_of(pair, corner)` makes.
/// A whole warp must call this, since its lanes share the sorting of each long list. A node past the last has
/// no list.
template <int lanes, class EndOf>
WG_STEP Items<SpringEnd> take_enlisted_pairs(const World& world, int node, const EndOf& end_of) {
  const Contacts& contacts = world.contacts;
  const int own_count = node < world.solved_nodes ? contacts.enlisted[node] : 0;
  const int own_start = own_count > 0 ? contacts.pairs_of_nodes.starts[node] : 0;
  if (own_count > 0) {
    contacts.enlisted[node] = 0;
  }
  const auto sort_by_rank = [&](int start, int count, int first, int stride) {
    const int* const items = contacts.pairs_of_nodes.items + start;
    for (int k = first; k < count; k += stride) {
      const int item = items[k];
      const SpringEnd end = end_of(item / 4, item % 4);
      int rank = 0;
      for (int other = 0; other < count; ++other) {
        rank += items[other] < item ? 1 : 0;
      }
      contacts.spring_ends[start + rank] = end;
    }
  };
  constexpr int longest_unshared = 16;
  const bool is_shared = own_count > longest_unshared;
  sort_by_rank(own_start, is_shared ? 0 : own_count, 0, 1);
  for (unsigned left = in_any_lane(is_shared ? 1U << node % lanes : 0); left != 0; left &= left - 1) {
    sort_by_rank(from_lane(own_start, lowest_bit(left)), from_lane(own_count, lowest_bit(left)), node % lanes,
                 lanes);
  }
  wait_for_warp();
  return {contacts.spring_ends + own_start, own_count};
}

}  // namespace warpglass::cloth
