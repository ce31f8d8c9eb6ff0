#pragma once

// Collapses the binary BVH to 8-wide nodes, one level at a time.

#include "compute/raytracer/bvh/clustering.hpp"

namespace warpglass::raytracer {

struct WideCounts {
  int nodes;
  int primitives;
};

struct WidenLevel {
  BinaryTree tree;
  int first_node;
  int* sources;  ///< For each wide node, the binary node that it stands for.
  Node* nodes;
  Primitive* primitives;
  WideCounts* counts;

  struct Child {
    Bounds<float> bounds;
    int id = -1;
    int primitives = 0;
  };
  using Children = std::array<Child, node_width>;

  WG_HOST_DEVICE void operator()(int place) const {
    const int source = sources[first_node + place];
    const Bounds<float> bounds = tree.at(source).bounds;
    const Children children = in_slots(gather(source), bounds.center());
    Node node = quantized(bounds, children);
    int next_node = node.first_child = add_atomically(counts->nodes, bits_set(node.contents & node_bits));
    int next_primitive = node.first_primitive =
        add_atomically(counts->primitives, bits_set(node.contents & primitive_bits));
    for (const Child& child : children) {
      if (child.primitives > max_leaf_primitives) {
        sources[next_node++] = child.id;
      } else if (child.primitives > 0) {
        copy_leaf(child.id, next_primitive);
      }
    }
    nodes[first_node + place] = node;
  }

 private:
  /// Chooses a wide node's children, by retracing the distribution of slots with the lowest SAH cost.
  WG_HOST_DEVICE Children gather(int source) const {
    struct Task {
      int id;
      int slots;
    };
    std::array<Task, node_width> tasks{{{source, source < tree.count ? 1 : node_width}}};
    Children children;
    for (int waiting = 1, found = 0; waiting > 0;) {
      const Task task = tasks[--waiting];
      const Branch branch = tree.at(task.id);
      if (task.slots < node_width && branch.costs[task.slots - 1] >= branch.costs[0]) {
        children[found++] = {branch.bounds, task.id, branch.primitives};
      } else {
        const int left_slots = best_split(tree.at(branch.left), tree.at(branch.right), task.slots).left_slots;
        tasks[waiting++] = {branch.left, left_slots};
        tasks[waiting++] = {branch.right, task.slots - left_slots};
      }
    }
    return children;
  }

  /// Assigns children to octant slots, greedily by best fit.
  WG_HOST_DEVICE static Children in_slots(Children children, Vec3 center) {
    Children slots;
    for (int round = 0; round < node_width; ++round) {
      int best_child = -1;
      int best_slot = 0;
      float best_fit = 0;
      for (int child = 0; child < node_width; ++child) {
        const Vec3 offset = children[child].bounds.center() - center;
        for (int slot = 0; slot < node_width && children[child].id >= 0; ++slot) {
          const float fit =
              dot(offset, Vec3i{slot & 1, slot >> 1 & 1, slot >> 2}.as<float>() - Vec3{0.5F, 0.5F, 0.5F});
          if (slots[slot].id < 0 && (best_child < 0 || fit > best_fit)) {
            best_child = child;
            best_slot = slot;
            best_fit = fit;
          }
        }
      }
      if (best_child >= 0) {
        slots[best_slot] = children[best_child];
        children[best_child].id = -1;
      }
    }
    return slots;
  }

  WG_HOST_DEVICE static Node quantized(const Bounds<float>& bounds, const Children& children) {
    constexpr float last_step = 255;
    const auto upper_half = [&](float size) {
      return (bits_of_float(max(size / last_step, 1e-30F)) >> 16) + 1;
    };
    const Vector3<std::uint32_t> cells{upper_half(bounds.size().x), upper_half(bounds.size().y),
                                       upper_half(bounds.size().z)};
    Node node{bounds.low, 0, cells.x << 16 | cells.y, cells.z << 16 | max_component(cells), 0, 0, {}};
    for (int slot = 0; slot < node_width; ++slot) {
      const Child& child = children[slot];
      node.contents |= (child.primitives > max_leaf_primitives ? 8U : (1U << child.primitives) - 1)
                       << 4 * slot;
      for (int axis = 0; axis < 3; ++axis) {
        const auto steps = [&](float plane) {
          return clamped((plane - bounds.low[axis]) / float_of_bits(cells[axis] << 16), 0.0F, last_step);
        };
        node.planes[axis].low[slot / 4] |=
            static_cast<std::uint32_t>(std::floor(steps(child.bounds.low[axis]))) << 8 * (slot % 4);
        node.planes[axis].high[slot / 4] |=
            static_cast<std::uint32_t>(std::ceil(steps(child.bounds.high[axis]))) << 8 * (slot % 4);
      }
    }
    return node;
  }

  WG_HOST_DEVICE void copy_leaf(int id, int& next) const {
    std::array<int, max_leaf_primitives> ids{id};
    for (int waiting = 1; waiting > 0;) {
      const int top = ids[--waiting];
      if (top < tree.count) {
        primitives[next++] = tree.primitives[top];
      } else {
        ids[waiting++] = tree.branches[top - tree.count].left;
        ids[waiting++] = tree.branches[top - tree.count].right;
      }
    }
  }
};

struct CopyNodes {
  const Node* from;
  Node* to;

  WG_HOST_DEVICE void operator()(int index) const { to[index] = from[index]; }
};

}  // namespace warpglass::raytracer
