#pragma once

// The broad phase's implicit 8-wide bounding volume hierarchy (BVH). Faces are ordered so that each aligned
// run of 8, 64 and so on is a compact patch. A patch of a surface stays compact however it moves, so the BVH
// is only ever refitted.

#include "compute/cloth/solver/solver_state.hpp"
#include "compute/cloth/solver/world.hpp"

namespace warpglass::cloth {

/// The broad phase lists pairs within this multiple of their activation distance.
inline constexpr float listing_margin = 1.5F;

WG_STEP PairList current_pairs(const Contacts& contacts, const SolverState& state) {
  return state.list == 0 ? contacts.lists[0] : contacts.lists[1];
}

/// While few pairs touch, a body's are listed this much more widely, so that the list lasts for more
/// substeps. It is too little to list a smooth surface's neighbours.
WG_STEP float extra_margin(const World& world, bool lists_widely, int i) {
  constexpr float share_of_reach = 0.22F;
  const float usual = listing_margin * world.parts[world.nodes[i].part].self_contact_offset;
  return lists_widely && i < world.body_nodes ? max(share_of_reach * world.reaches[i] - usual, 0.0F) : 0;
}

/// Whether a node has moved so far since the broad phase that unlisted pairs could collide.
WG_STEP bool has_left_margin(const World& world, const SolverState& state, int i) {
  const Vec3d drift = world.trial[i] - world.contacts.searched[i];
  return world.contacts.searches &&
         !(dot(drift, drift) <=
           square(0.9 * listing_margin * world.parts[world.nodes[i].part].self_contact_offset +
                  extra_margin(world, state.lists_widely, i)));
}

/// Positive along an axis on which the first box is below the second at both ends of the motion, and so
/// throughout it.
WG_STEP Vec3 lead_of(const MovingBox& a, const MovingBox& b) {
  return component_min(b.from.low - a.from.high, b.to.low - a.to.high);
}

WG_STEP bool may_meet(const MovingBox& a, const MovingBox& b) {
  return max_component(component_max(lead_of(a, b), lead_of(b, a))) <= 0;
}

/// Refits the BVH over the motion from the safe positions to the trial ones, in floats relative to the first
/// node.
template <class Team>
WG_STEP void refit_boxes(Team& team, const World& world, bool lists_widely) {
  const Contacts& contacts = world.contacts;
  team.each(world.all_nodes, [&](int i) {
    const Vec3 from = (world.safe[i] - world.safe[0]).as<float>();
    const Vec3 to = (world.trial[i] - world.trial[0]).as<float>();
    const Part& part = world.parts[world.nodes[i].part];
    const float extra = extra_margin(world, lists_widely, i) +
                        5e-7F * max(max_component(absolute(from)), max_component(absolute(to)));
    contacts.from[i] = {from, listing_margin * max(part.contact_offset, part.self_contact_offset) + extra};
    contacts.to[i] = {to, listing_margin * part.self_contact_offset + extra};
  });
  team.each(contacts.box_starts[1], [&](int i) {
    MovingBox box;
    for (int k = 0; k < 3 && i < contacts.faces.count; ++k) {
      const PaddedPoint from = contacts.from[contacts.faces[i].corners[k]];
      const PaddedPoint to = contacts.to[contacts.faces[i].corners[k]];
      box.from = box.from.with(Bounds<float>{from.place, from.place}.grown(from.margin));
      box.to = box.to.with(Bounds<float>{to.place, to.place}.grown(from.margin));
    }
    contacts.boxes[i] = box;
  });
  for (int level = 1; level < contacts.box_levels; ++level) {
    team.each(contacts.box_starts[level + 1] - contacts.box_starts[level], [&](int i) {
      const int first = contacts.box_starts[level - 1] + i * box_branches;
      MovingBox box;
      if (first < contacts.box_starts[level]) {
        WG_UNROLL
        for (int k = 0; k < box_branches; ++k) {
          const MovingBox child = contacts.boxes[first + k];
          box = {box.from.with(child.from), box.to.with(child.to)};
        }
      }
      contacts.boxes[contacts.box_starts[level] + i] = box;
    });
  }
}

/// Traverses the BVH for the later faces whose boxes may overlap one face's, in order, eight at a time. A
/// warp's faces are one patch, so its lanes stay coherent and read the same boxes.
class BvhTraversal {
 public:
  /// A face that is not a body's has no candidates.
  WG_STEP BvhTraversal(const Contacts& contacts, int face)
      : contacts_(contacts),
        box_(face < contacts.body_faces ? contacts.boxes[face] : MovingBox{}),
        face_(face),
        level_(contacts.box_levels),
        pending_(1) {}

  /// Moves to the next eight faces. Returns false at the end.
  WG_STEP bool advance() {
    for (;;) {
      while (pending_ == 0) {
        if (level_ >= contacts_.box_levels) {
          return false;
        }
        ++level_;
        parent_ /= box_branches;
        pending_ = static_cast<unsigned>(above_ & 0xffU);
        above_ >>= 8U;
      }
      const int child = parent_ * box_branches + lowest_bit(pending_);
      pending_ &= pending_ - 1;
      met_ = children_met(child);
      if (level_ == 1) {
        first_ = child * box_branches;
        return true;
      }
      above_ = above_ << 8U | pending_;
      --level_;
      parent_ = child;
      pending_ = in_any_lane(met_);
    }
  }

  template <class Visit>
  WG_STEP void for_each(const Visit& visit) const {
    for (unsigned left = met_; left != 0; left &= left - 1) {
      visit(first_ + lowest_bit(left));
    }
  }

 private:
  WG_STEP unsigned children_met(int parent) const {
    const int first = parent * box_branches;
    const MovingBox* children = contacts_.boxes + contacts_.box_starts[level_ - 1] + first;
    const int earliest = ((face_ + 1) >> (3 * (level_ - 1))) - first;
    unsigned met = 0;
    WG_UNROLL
    for (int half = 0; half < box_branches; half += box_branches / 2) {
      if (earliest < half + box_branches / 2) {
        WG_UNROLL
        for (int k = half; k < half + box_branches / 2; ++k) {
          met |= may_meet(box_, MovingBox(children[k])) ? 1U << k : 0;
        }
      }
    }
    return met & ~0U << clamped(earliest, 0, box_branches);
  }

  const Contacts& contacts_;
  MovingBox box_;
  int face_;
  int level_;  ///< The level of the pending boxes.
  int parent_ = 0;
  unsigned pending_;
  std::uint64_t above_ = 0;  ///< The traversal stack: a byte of pending boxes for each level above.
  int first_ = 0;
  unsigned met_ = 0;
};

}  // namespace warpglass::cloth
