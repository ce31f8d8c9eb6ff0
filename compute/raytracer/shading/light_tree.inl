// A light tree (Conty Estevez and Kulla, 2018): a light is chosen by walking down a binary tree, towards the
// child that seems to light a point more.

/// A point that is being lit.
struct Receiver {
  Vec3 place;
  Vec3 normal;  ///< Zero if light from both sides counts.
};

/// The lights under one child of a node.
struct LightCluster {
  alignas(16) Vec3 center;
  Real power = 0;
  Vec3 half_size;
  Real spread = 0;  ///< The mean squared distance of its light from its centre.
  /// The normal of its emitters. It is shorter the more they differ, and zero if they shine all round.
  Vec3 axis;
  Whole link = 0;  ///< A node's index, or -1 − i for leaf i.

  WG_HOST_DEVICE Real importance(const Receiver& receiver) const {
    constexpr float normal_error = 0.02F;
    const Vec3 offset = center - receiver.place;
    const Real inverse = 1 / sqrt(max(dot(offset, offset) + spread, 1e-30F));
    const Real height = inverse * dot(offset, receiver.normal);
    const Real top = height + inverse * dot(half_size, absolute(receiver.normal)) + normal_error;
    const Real arriving = min(0.5F * (max(height, 0.0F) + max(top, 0.0F)), 1.0F);
    const Real leaving = 0.5F - 0.45F * dot(axis, axis) + 0.9F * abs(dot(axis, offset)) * inverse;
    return (power * arriving * leaving) * square(inverse);
  }
};

/// Node i divides the leaves up to i from those after it.
struct LightNode {
  LightCluster left;
  LightCluster right;

  WG_HOST_DEVICE Real left_probability(const Receiver& receiver) const {
    const Real first = left.importance(receiver);
    const Real sum = first + right.importance(receiver);
    return select(sum > 0 && sum < 1e37F, first / sum, 0.5F);
  }
};

/// Follows the tree from its root to a leaf. `goes_left` takes a node's index and its left probability.
template <class Tree, class Choose>
WG_HOST_DEVICE DiscreteSample walk_light_tree(const Tree& tree, const Receiver& receiver, Mask active,
                                              const Choose& goes_left) {
  Whole link = tree.root;
  Real probability = 1;
  for (Mask descends = active && link > -1; any_lane(descends); descends = descends && link > -1) {
    const auto node = read_lanes<LightNode>(descends, [&](int index) { return tree.nodes + index; }, link);
    const Real left = node.left_probability(receiver);
    const Mask is_left = goes_left(link, left, descends);
    probability = select(descends, probability * select(is_left, left, 1 - left), probability);
    link = select(descends, select(is_left, node.left.link, node.right.link), link);
  }
  return {-1 - link, 0, probability};
}

/// `u` chooses the leaf, and `bits` takes over when its digits run out.
template <class Tree>
WG_HOST_DEVICE DiscreteSample sample_light_tree(const Tree& tree, const Receiver& receiver, Real u, Bits bits,
                                                Mask active) {
  constexpr float smallest_interval = 0x1p-12F;
  Real interval = 1;
  DiscreteSample sample =
      walk_light_tree(tree, receiver, active, [&](Whole /*node*/, Real left, Mask descends) {
        const Mask is_left = u < left;
        const Real share = select(descends, select(is_left, left, 1 - left), 1);
        u = min(select(descends && !is_left, u - left, u) / share, 1 - 0x1p-24F);
        interval = interval * share;
        if (const Mask is_spent = interval < smallest_interval; any_lane(is_spent)) {
          bits = select(is_spent, mixed_bits(bits + 1), bits);
          u = select(is_spent, unit_float(bits), u);
          interval = select(is_spent, 1.0F, interval);
        }
        return is_left;
      });
  sample.rest = u;
  return sample;
}

template <class Tree>
WG_HOST_DEVICE Real light_tree_probability(const Tree& tree, const Receiver& receiver, Whole leaf,
                                           Mask active) {
  return walk_light_tree(tree, receiver, active,
                         [&](Whole node, Real /*left*/, Mask /*descends*/) { return !(leaf > node); })
      .probability;
}
