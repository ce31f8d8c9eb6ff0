#pragma once

// The broad phase: lists the vertex-triangle and edge-edge pairs that come close between the safe positions
// and the trial ones. The order is deterministic, and a pair that was on the last list keeps its contact
// forces.

#include "compute/cloth/collision/bvh.hpp"
#include "compute/cloth/collision/features.hpp"

namespace warpglass::cloth {

/// A face's corners at both ends of the motion.
struct MovingFace {
  Matrix3 from;
  Matrix3 to;
  float margin = 0;
  float own_margin = 0;

  WG_STEP MovingFace(const Contacts& contacts, Vec3i corners) {
    const std::array<PaddedPoint, 3> start{contacts.from[corners.x], contacts.from[corners.y],
                                           contacts.from[corners.z]};
    const std::array<PaddedPoint, 3> end{contacts.to[corners.x], contacts.to[corners.y],
                                         contacts.to[corners.z]};
    from = {start[0].place, start[1].place, start[2].place};
    to = {end[0].place, end[1].place, end[2].place};
    margin = max_component(Vec3{start[0].margin, start[1].margin, start[2].margin});
    own_margin = max_component(Vec3{end[0].margin, end[1].margin, end[2].margin});
  }
};

/// The pairs of features that a plane separates. Bit j of `corners[i]` says that it separates the first
/// face's corner i from the second's corner j.
WG_STEP unsigned features_cleared(const std::array<unsigned, 3>& corners) {
  unsigned features = (corners[0] & corners[1] & corners[2]) << 3U;
  WG_UNROLL
  for (int k = 0; k < 3; ++k) {
    const unsigned of_edge = corners[k] & corners[(k + 1) % 3];
    features |= (corners[k] == 7 ? 1U : 0U) << k | (of_edge & (of_edge >> 1U | of_edge << 2U)) << (6 + 3 * k);
  }
  return features;
}

/// The pairs of features that are `margin` apart along `direction` at both ends of the motion, and so
/// throughout it.
WG_STEP unsigned features_apart(const MovingFace& a, const MovingFace& b, Vec3 direction, float margin) {
  const Vec3 a_from = a.from * direction;
  const Vec3 a_to = a.to * direction;
  const Vec3 b_from = b.from * direction;
  const Vec3 b_to = b.to * direction;
  std::array<unsigned, 3> above{};
  std::array<unsigned, 3> below{};
  WG_UNROLL
  for (int k = 0; k < 9; ++k) {
    const float from = b_from[k % 3] - a_from[k / 3];
    const float to = b_to[k % 3] - a_to[k / 3];
    above[k / 3] |= (min(from, to) > margin ? 1U : 0U) << k % 3;
    below[k / 3] |= (max(from, to) < -margin ? 1U : 0U) << k % 3;
  }
  return features_cleared(above) | features_cleared(below);
}

WG_STEP bool comes_within(const Contacts& contacts, PairKind kind, const std::array<int, 4>& nodes,
                          float margin) {
  constexpr int max_planes = 4;
  PairPoints<float> start;
  PairPoints<float> travel;
  WG_UNROLL
  for (int k = 0; k < 4; ++k) {
    start[k] = PaddedPoint(contacts.from[nodes[k]]).place;
    travel[k] = PaddedPoint(contacts.to[nodes[k]]).place - start[k];
  }
  return conservative_advancement(kind, start, travel, closest_points(kind, start), margin, margin,
                                  max_planes)
             .time < 1;
}

/// Tests one face against a batch of others. Each test is done for the whole batch in turn, which limits warp
/// divergence.
class FaceSearch {
 public:
  static constexpr int batch = 32;

  WG_STEP FaceSearch(const World& world, int index)
      : world_(world),
        index_(index),
        face_(world.contacts.faces[index]),
        part_(world.nodes[face_.corners.x].part) {}

  WG_STEP void test(std::array<int, batch>& others, int count) {
    const Contacts& contacts = world_.contacts;
    const MovingFace own(contacts, face_.corners);
    const Matrix3 middle = own.from + own.to;
    const Vec3 normal = normalized(cross(middle.y - middle.x, middle.z - middle.x));
    const std::array<Vec3, 4> directions{normalized(cross(middle.y - middle.x, normal)),
                                         normalized(cross(middle.z - middle.y, normal)),
                                         normalized(cross(middle.x - middle.z, normal)), normal};
    std::array<unsigned, batch> doubts;
    std::array<float, batch> margins;
    int doubtful = 0;
    for (int k = 0; k < count; ++k) {
      const Face other = contacts.faces[others[k]];
      const bool is_own = world_.nodes[other.corners.x].part == part_;
      unsigned features = is_own && !contacts.within_bodies ? 0 : separate_features(face_, other);
      const MovingFace moving(contacts, other.corners);
      const float margin = is_own ? own.own_margin + moving.own_margin : own.margin + moving.margin;

      // The face's plane and its edges' planes separate nearly all of its neighbours on a smooth surface.
      if (features != 0 && !is_own) {
        features &= ~features_apart(own, moving, normal, margin);
      }
      WG_UNROLL
      for (int side = 0; side < 4; ++side) {
        if (features != 0 && (side < 3 || is_own)) {
          features &= ~features_apart(own, moving, directions[side], margin);
        }
      }
      others[doubtful] = others[k];
      doubts[doubtful] = features;
      margins[doubtful] = margin;
      doubtful += features != 0 ? 1 : 0;
    }
    for (int k = 0; k < doubtful; k += doubts[k] == 0 ? 1 : 0) {
      look_closely(others[k], lowest_bit(doubts[k]), margins[k]);
      doubts[k] &= doubts[k] - 1;
    }
  }

  WG_STEP int found() const { return found_; }

 private:
  WG_STEP void look_closely(int other, int feature, float margin) {
    const Contacts& contacts = world_.contacts;
    if (comes_within(contacts, kind_of(feature),
                     nodes_of(feature, face_.corners, contacts.faces[other].corners), margin)) {
      if (const int slot = add_atomically(contacts.counters[0], 1); slot >= 0 && slot < contacts.room) {
        contacts.candidates[slot] = {index_, found_, other * feature_pairs + feature};
      }
      ++found_;
    }
  }

  const World& world_;
  int index_;
  Face face_;
  int part_;
  int found_ = 0;
};

WG_STEP int search_from(const World& world, int face) {
  FaceSearch search(world, min(face, world.contacts.body_faces - 1));
  BvhTraversal neighbors(world.contacts, face);
  for (bool goes_on = true; goes_on;) {
    std::array<int, FaceSearch::batch> others;
    int count = 0;
    while (goes_on && in_any_lane(count + box_branches > FaceSearch::batch ? 1 : 0) == 0) {
      goes_on = neighbors.advance();
      if (goes_on) {
        neighbors.for_each([&](int other) { others[count++] = other; });
      }
    }
    search.test(others, count);
  }
  return search.found();
}

/// An exclusive prefix sum, in place.
template <class Team>
WG_STEP void exclusive_scan(Team& team, int* values, int count, int* space) {
  constexpr int run = 64;
  const int runs = divide_rounding_up(count, run);
  const int groups = divide_rounding_up(runs, run);
  const auto scan = [](int* items, int begin, int end) {
    int sum = 0;
    for (int i = begin; i < end; ++i) {
      const int item = items[i];
      items[i] = sum;
      sum += item;
    }
    return sum;
  };
  team.each(runs, [&](int i) { space[i] = scan(values, i * run, min((i + 1) * run, count)); });
  team.each(groups, [&](int i) { space[runs + i] = scan(space, i * run, min((i + 1) * run, runs)); });
  team.each(1, [&](int) { scan(space, runs, runs + groups); });
  team.each(count, [&](int i) { values[i] += space[i / run] + space[runs + i / run / run]; });
}

/// The distance at which a pair's penalty begins. It is reduced for features that start closer than their
/// thickness, so that they do not burst apart.
WG_STEP float activation_distance(const World& world, const Pair& pair) {
  const int first = world.nodes[pair.nodes[0]].part;
  const int second = world.nodes[pair.nodes[3]].part;
  const PairPoints<double> start{world.start[pair.nodes[0]], world.start[pair.nodes[1]],
                                 world.start[pair.nodes[2]], world.start[pair.nodes[3]]};
  const auto apart = static_cast<float>(length(closest_points(pair.kind, start).offset));
  return min(contact_distance(world.parts[first], world.parts[second],
                              spans_seam(pair.kind, pair.nodes, world.is_on_seam)),
             first == second ? 0.5F * apart : apart);
}

WG_STEP void list_pair(const World& world, const CandidatePair& candidate, const PairList& old,
                       const PairList& list) {
  const Contacts& contacts = world.contacts;
  int low = old.starts[candidate.face];
  const int end = old.starts[candidate.face + 1];
  for (int high = end; low < high;) {
    const int middle = (low + high) / 2;
    old.keys[middle] < candidate.key ? low = middle + 1 : high = middle;
  }
  const int index = list.starts[candidate.face] + candidate.rank;
  Pair pair;
  if (low < end && old.keys[low] == candidate.key) {
    pair = old.pairs[low];
    if (pair.has_state) {
      list.states[index] = old.states[low];
    }
  } else {
    const int feature = candidate.key % feature_pairs;
    pair.nodes = nodes_of(feature, contacts.faces[candidate.face].corners,
                          contacts.faces[candidate.key / feature_pairs].corners);
    pair.kind = kind_of(feature);
    pair.distance = activation_distance(world, pair);
  }
  list.keys[index] = candidate.key;
  list.pairs[index] = pair;
  for (const int node : pair.nodes) {
    if (node < world.solved_nodes) {
      increment_atomically(contacts.pairs_of_nodes.starts[node]);
    }
  }
}

/// Runs the broad phase. Returns false, and leaves the last list intact, if the new one exceeds the capacity.
template <class Team>
WG_STEP bool broad_phase(Team& team, const World& world, SolverState& state) {
  const Contacts& contacts = world.contacts;
  const PairList old = state.list == 0 ? contacts.lists[0] : contacts.lists[1];
  const PairList list = state.list == 0 ? contacts.lists[1] : contacts.lists[0];
  const auto search = [&](int i) {
    const int count = search_from(world, i);
    if (i < contacts.body_faces) {
      list.starts[i] = count;
    }
    return Reduction<1>{{1.0 * count}};
  };
  const double found = team.reduce_in_warps(contacts.body_faces, search).sums[0];
  const bool fits = found <= contacts.room;
  team.each(world.all_nodes + 1, [&](int i) {
    if (i == world.all_nodes) {
      contacts.counters[0] = 0;
    } else if (fits) {
      contacts.searched[i] = world.trial[i];
    }
    if (i <= world.solved_nodes) {
      contacts.pairs_of_nodes.starts[i] = contacts.spring_counts[i] = 0;
    }
  });
  if (!fits) {
    state.wanted_pair_capacity = static_cast<int>(min(found, 2e9));
    return false;
  }
  state.list = 1 - state.list;
  state.pairs = static_cast<int>(found);
  team.each(1, [&](int) { list.starts[contacts.body_faces] = 0; });
  if (state.pairs == 0) {
    return true;
  }

  exclusive_scan(team, list.starts, contacts.body_faces + 1, contacts.scan_space);
  team.each(state.pairs, [&](int i) { list_pair(world, contacts.candidates[i], old, list); });
  exclusive_scan(team, contacts.pairs_of_nodes.starts, world.solved_nodes + 1, contacts.scan_space);
  return true;
}

}  // namespace warpglass::cloth
