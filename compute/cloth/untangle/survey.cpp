#include "compute/cloth/untangle/survey.hpp"

#include <algorithm>

#include "compute/cloth/setup/surface.hpp"
#include "compute/cloth/untangle/piercing.hpp"
#include "compute/core/device/parallel.hpp"

namespace warpglass::cloth {
namespace {

class FaceTester {
 public:
  FaceTester(const ClothSpec& spec, const MeshLayout& layout, double share, double margin)
      : spec_(spec), layout_(layout), share_(share), margin_(margin), heights_(layout.nodes.size(), 1e30) {
    for (const Face& face : std::span(layout.faces).first(layout.body_faces)) {
      const auto at = [&](int k) { return layout.start[face.corners[k]]; };
      const double longest = std::max({length(at(1) - at(0)), length(at(2) - at(1)), length(at(0) - at(2))});
      const double height = length(cross(at(1) - at(0), at(2) - at(0))) / longest;
      for (int k = 0; k < 3; ++k) {
        heights_[face.corners[k]] = std::min(heights_[face.corners[k]], height);
      }
    }
  }

  void test(Crossing faces, std::vector<Crossing>& crossings, std::vector<NearPair>& near_pairs) const {
    const Face& a = layout_.faces[faces.first];
    const Face& b = layout_.faces[faces.second];
    const int part = layout_.part_of(a);
    // A generated shape cannot start out touching itself.
    if (part == layout_.part_of(b) && !(spec_.self_contact && spec_.bodies[part].mesh_source.file)) {
      return;
    }
    bool crosses = false;
    const auto note = [&](const Piercing& /*piercing*/) { crosses = true; };
    for_each_piercing(layout_.start, a.corners, b.corners, note);
    for_each_piercing(layout_.start, b.corners, a.corners, note);
    for (unsigned left = separate_features(a, b); left != 0; left &= left - 1) {
      const PairKind kind = kind_of(lowest_bit(left));
      const std::array<int, 4> n = nodes_of(lowest_bit(left), a.corners, b.corners);
      const auto closest = closest_points<double>(
          kind, {layout_.start[n[0]], layout_.start[n[1]], layout_.start[n[2]], layout_.start[n[3]]});
      const double distance = length(closest.offset);
      const double wanted = wanted_distance(kind, n);
      if (distance < coincident_share * wanted) {
        crosses = true;
      } else if (distance < share_ * wanted + margin_) {
        NearPair& pair = near_pairs.emplace_back(NearPair{faces,
                                                          kind,
                                                          n,
                                                          {},
                                                          (closest.offset / distance).as<float>(),
                                                          static_cast<float>(distance),
                                                          static_cast<float>(wanted)});
        std::ranges::transform(closest.weights, pair.weights.begin(),
                               [](double weight) { return static_cast<float>(weight); });
      }
    }
    if (crosses) {
      crossings.push_back(faces);
    }
  }

 private:
  /// Under this fraction of the wanted distance, rounding decides which side a feature is on.
  static constexpr double coincident_share = 1e-3;

  /// Within a body it is limited by the triangles' heights, so that neighbours are far enough apart as they
  /// are.
  double wanted_distance(PairKind kind, const std::array<int, 4>& nodes) const {
    const int first = layout_.nodes[nodes[0]].part;
    const int second = layout_.nodes[nodes[3]].part;
    const double full = contact_distance(layout_.parts[first], layout_.parts[second],
                                         spans_seam(kind, nodes, layout_.is_on_seam.data()));
    return first != second ? full
                           : std::min(full, 0.3 * std::min({heights_[nodes[0]], heights_[nodes[1]],
                                                            heights_[nodes[2]], heights_[nodes[3]]}));
  }

  const ClothSpec& spec_;
  const MeshLayout& layout_;
  double share_;
  double margin_;
  std::vector<double> heights_;  ///< The smallest height of each node's faces.
};

}  // namespace

Survey::Survey(const ClothSpec& spec, const MeshLayout& layout, double share, double margin)
    : tree(static_cast<int>(layout.faces.size()), [&](int face) {
        const float offset = layout.parts[layout.part_of(layout.faces[face])].contact_offset;
        return box_of_face(layout.start, layout.faces[face].corners).grown(share * offset + margin / 2);
      }) {
  constexpr int grain = 1024;
  const FaceTester tester(spec, layout, share, margin);
  std::vector<std::vector<Crossing>> crossed(divide_rounding_up(layout.body_faces, grain));
  std::vector<std::vector<NearPair>> near(crossed.size());
  parallel_for(layout.body_faces, grain, [&](std::int64_t begin, std::int64_t end) {
    for (auto face = static_cast<int>(begin); face < end; ++face) {
      tree.for_each_overlap(tree.box(tree.first_leaf() + face), [&](int other) {
        if (other > face) {
          tester.test({face, other}, crossed[begin / grain], near[begin / grain]);
        }
      });
    }
  });
  for (std::size_t chunk = 0; chunk < crossed.size(); ++chunk) {
    crossings.insert(crossings.end(), crossed[chunk].begin(), crossed[chunk].end());
    near_pairs.insert(near_pairs.end(), near[chunk].begin(), near[chunk].end());
  }
}

}  // namespace warpglass::cloth
