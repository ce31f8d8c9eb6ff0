#include "compute/cloth/setup/rest_elements.hpp"

#include <Eigen/LU>
#include <algorithm>

#include "compute/core/math/eigen.hpp"

namespace warpglass::cloth {
namespace {

/// A face's warp direction: that of increasing u or, with no texture coordinates, its mesh's x axis.
Vec3d warp_of(const MeshLayout& layout, int face) {
  const PartSource& source = layout.sources[layout.part_of(layout.faces[face])];
  const Mesh& mesh = source.mesh->given;
  const int index = layout.face_sources[face];
  if (!mesh.triangle_uvs.empty() && mesh.triangle_uvs[index].x >= 0) {
    const auto change = [&](int corner, int axis) {
      return mesh.uvs[mesh.triangle_uvs[index][corner]].at(axis) -
             mesh.uvs[mesh.triangle_uvs[index].x].at(axis);
    };
    const auto edge = [&](int corner) {
      return mesh.vertices[mesh.triangles[index][corner]] - mesh.vertices[mesh.triangles[index].x];
    };
    if (const double area = change(1, 0) * change(2, 1) - change(2, 0) * change(1, 1); area != 0) {
      return source.placement.vector((change(2, 1) * edge(1) - change(1, 1) * edge(2)) / area);
    }
  }
  return source.placement.x;
}

/// A face's element, with the rest shape of its pattern or of its positions.
ShellTriangle shell_triangle(const ClothSpec& spec, const MeshLayout& layout, int face, bool from_pattern) {
  const Vec3i corners = layout.faces[face].corners;
  const int part = layout.part_of(layout.faces[face]);
  const std::array<Vec3d, 3> places =
      from_pattern ? layout.rest_corners(face)
                   : std::array{layout.rest[corners.x], layout.rest[corners.y], layout.rest[corners.z]};
  const Vec3d b = places[1] - places[0];
  const Vec3d c = places[2] - places[0];
  const Vec3d normal = normalized(cross(b, c));
  Vec3d across = cross(normal, from_pattern ? Vec3d{1, 0, 0} : normalized(warp_of(layout, face)));
  across = length(across) > 1e-6 ? across : cross(normal, layout.sources[part].placement.y);
  const Vec3d weft = rotated(normalized(across), spec.bodies[part].warp_angle * normal);
  const Vec3d warp = cross(weft, normal);
  const Eigen::Matrix2d gradients =
      Eigen::Matrix2d{{dot(b, warp), dot(c, warp)}, {dot(b, weft), dot(c, weft)}}.inverse();
  return {corners,
          spec.bodies[part].material,
          {gradients(0, 0), gradients(1, 0)},
          {gradients(0, 1), gradients(1, 1)}};
}

/// A triangle's rest shape, along its warp and its weft.
std::array<Vec3d, 3> flat_corners(const ShellTriangle& triangle) {
  const auto& [corners, material, warp, weft] = triangle;
  const double determinant = warp[0] * weft[1] - warp[1] * weft[0];
  return {Vec3d{}, Vec3d{weft[1], -warp[1], 0} / determinant, Vec3d{-weft[0], warp[0], 0} / determinant};
}

/// A seam's spring has a constant Hessian, of the same form as a flat plate's with one hinge.
FlatPlate as_plate(const SeamSpring& spring) {
  FlatPlate plate{.nodes = spring.nodes, .coupling = {{static_cast<float>(spring.stiffness), 0, 0}}};
  std::ranges::transform(spring.weights, plate.weights.begin(),
                         [](double weight) { return Vec3{static_cast<float>(weight), 0, 0}; });
  return plate;
}

/// Joins the shells' triangles with hinges.
class HingeMaker {
 public:
  HingeMaker(const ClothSpec& spec, const MeshLayout& layout, RestElements& elements)
      : spec_(spec), layout_(layout), elements_(elements), bend_of_(3 * elements.triangles.size(), -1) {
    for (const ShellTriangle& triangle : elements.triangles) {
      triangles_.push_back(triangle.corners);
    }
  }

  void make() {
    const Groups edges = edges_of(triangles_, layout_.body_nodes);
    for (int edge = 0; edge < edges.count(); ++edge) {
      if (edges[edge].size() == 2) {
        add_hinge(edges[edge][0], edges[edge][1]);
      }
    }
    for (int triangle = 0; triangle < std::ssize(triangles_); ++triangle) {
      couple(triangle);
    }
    for (HingeSides& hinge : elements_.hinge_sides) {
      const float stiffness = hinge.sides[0].coupling.x + hinge.sides[1].coupling.x;
      hinge.compliance = hinge.compliance > 0 && stiffness > 0 ? 1 / stiffness : 0;
    }
  }

 private:
  bool is_clamped(int triangle) const {
    const auto motion = [&](int corner) { return layout_.nodes[triangles_[triangle][corner]].motion; };
    return motion(0) != moves_freely && motion(0) == motion(1) && motion(0) == motion(2);
  }

  void add_hinge(int first, int second) {
    Hinge hinge{{tail_of(triangles_, first), head_of(triangles_, first), apex_of(triangles_, first),
                 apex_of(triangles_, second)}};
    if (!spec_.bodies[layout_.nodes[hinge.nodes[0]].part].rests_flat) {
      const Dihedral dihedral = dihedral_of(hinge, layout_.rest.data());
      const double size = std::hypot(dihedral.cosine(), dihedral.sine());
      hinge.rest_cosine = dihedral.cosine() / size;
      hinge.rest_sine = dihedral.sine() / size;
    }
    bend_of_[first] = static_cast<int>(2 * elements_.hinges.size());
    bend_of_[second] = bend_of_[first] + 1;
    elements_.hinges.push_back(hinge);
    elements_.hinge_materials.push_back(elements_.triangles[first / 3].element_material);
    hinge_halves_.push_back({first, second});

    // A triangle with all corners pinned is a rigid clamp. Otherwise the angle is split by the sides' widths.
    const double first_area = elements_.triangles[first / 3].area();
    HingeSides sides{
        .share = static_cast<float>(first_area / (first_area + elements_.triangles[second / 3].area())),
        .compliance = 1};
    if (is_clamped(first / 3) != is_clamped(second / 3)) {
      sides = {.share = is_clamped(first / 3) ? 0.0F : 1.0F};
    }
    elements_.hinge_sides.push_back(sides);
  }

  /// The stiffness between the bends at a triangle's edges. A free edge carries no moment, so its bend is
  /// condensed out.
  std::array<Vec3d, 3> couplings(int triangle) const {
    const ShellTriangle& rest = elements_.triangles[triangle];
    const std::array across_edge{Vec3d{rest.warp[1], rest.weft[1]},
                                 -Vec3d{rest.warp[0] + rest.warp[1], rest.weft[0] + rest.weft[1]},
                                 Vec3d{rest.warp[0], rest.weft[0]}};
    Eigen::Matrix3d curvatures;
    for (int k = 0; k < 3; ++k) {
      const Vec3d g = across_edge.at(k);
      const int bend = bend_of_[3 * triangle + k];
      const bool is_against_hinge =
          bend >= 0 && (elements_.hinges[bend / 2].nodes[0] == rest.corners[k]) != (bend % 2 == 0);
      curvatures.col(k) =
          (is_against_hinge ? -2 : 2) / length(g) * Eigen::Vector3d{g.x * g.x, g.y * g.y, 2 * g.x * g.y};
    }
    const Matrix3& rigidity = spec_.materials[rest.element_material].rigidity;
    Eigen::Matrix3d coupling =
        rest.area() * curvatures.transpose() *
        from_columns(rigidity.x.as<double>(), rigidity.y.as<double>(), rigidity.z.as<double>()) * curvatures;
    for (int free = 0; free < 3; ++free) {
      if (bend_of_[3 * triangle + free] < 0 && coupling(free, free) > 0) {
        coupling -=
            (coupling.col(free) * coupling.row(free) / coupling(free, free)).eval();  // the Schur complement
        coupling.col(free).setZero();
        coupling.row(free).setZero();
      }
    }
    return {to_vec(coupling.row(0)), to_vec(coupling.row(1)), to_vec(coupling.row(2))};
  }

  void couple(int triangle) {
    // Above this rest angle, the constant Hessian of a flat plate would resist rigid rotation.
    constexpr double flattest_sine = 0.02;
    const std::array<Vec3d, 3> coupling = is_clamped(triangle) ? std::array<Vec3d, 3>{} : couplings(triangle);
    const Vec3i corners = triangles_[triangle];
    CurvedPlate plate{.nodes = {corners.x, corners.y, corners.z, corners.x, corners.x, corners.x},
                      .hinges = {-1, -1, -1}};
    Vec3 shares;
    bool is_curved = false;
    for (int k = 0; k < 3; ++k) {
      const int bend = bend_of_[3 * triangle + k];
      if (bend < 0) {
        continue;
      }
      const int next = (k + 1) % 3;
      const int last = (k + 2) % 3;
      HingeSides& sides = elements_.hinge_sides[bend / 2];
      sides.sides.at(bend % 2) = {
          {std::max(bend_of_[3 * triangle + next], 0), std::max(bend_of_[3 * triangle + last], 0)},
          Vec3d{coupling.at(k)[k], coupling.at(k)[next], coupling.at(k)[last]}.as<float>()};
      shares[k] = bend % 2 == 0 ? sides.share : 1 - sides.share;

      const Hinge& hinge = elements_.hinges[bend / 2];
      const bool runs_along = hinge.nodes[0] == corners[k];
      plate.hinges.at(k) = bend / 2;
      plate.nodes.at(3 + k) = hinge.nodes.at(3 - bend % 2);
      plate.places.at(k) = {runs_along ? k : next, runs_along ? next : k, bend % 2 == 0 ? last : 3 + k,
                            bend % 2 == 0 ? 3 + k : last};
      is_curved = is_curved || std::abs(hinge.rest_sine) > flattest_sine || hinge.rest_cosine < 0;
    }
    plate.coupling = {shares.x * (shares * coupling[0].as<float>()),
                      shares.y * (shares * coupling[1].as<float>()),
                      shares.z * (shares * coupling[2].as<float>())};
    if (spec_.settings.is_implicit()) {
      const double damping = spec_.materials[elements_.triangles[triangle].element_material].damping;
      plate.coupling =
          static_cast<float>(1 + damping * spec_.implicit_substeps() / spec_.step) * plate.coupling;
    }
    if (is_curved) {
      elements_.curved_plates.push_back(plate);
    } else {
      elements_.flat_plates.push_back(flattened(plate));
    }
  }

  FlatPlate flattened(const CurvedPlate& plate) const {
    FlatPlate flat{.nodes = plate.nodes, .coupling = plate.coupling};
    for (int k = 0; k < 3; ++k) {
      if (plate.hinges.at(k) < 0) {
        continue;
      }
      for (const int side : {2, 3}) {
        const int half = hinge_halves_[plate.hinges.at(k)].at(side - 2);
        const std::array<Vec3d, 3> rest = flat_corners(elements_.triangles[half / 3]);
        const bool runs_along = tail_of(triangles_, half) == elements_.hinges[plate.hinges.at(k)].nodes[0];
        const Vec3d tail = rest.at((half + (runs_along ? 0 : 1)) % 3);
        const Vec3d edge = rest.at((half + (runs_along ? 1 : 0)) % 3) - tail;
        const Vec3d arm = rest.at((half + 2) % 3) - tail;
        const double weight = length(edge) / length(cross(edge, arm));
        const double along = dot(arm, edge) / dot(edge, edge);
        flat.weights.at(plate.places.at(k).at(side))[k] = static_cast<float>(weight);
        flat.weights.at(plate.places.at(k)[0])[k] -= static_cast<float>((1 - along) * weight);
        flat.weights.at(plate.places.at(k)[1])[k] -= static_cast<float>(along * weight);
      }
    }
    return flat;
  }

  const ClothSpec& spec_;
  const MeshLayout& layout_;
  RestElements& elements_;
  std::vector<Vec3i> triangles_;
  std::vector<std::array<int, 2>> hinge_halves_;  ///< Each hinge's two half-edges.
  std::vector<int> bend_of_;  ///< Each half-edge's bend, or a negative value at a free edge.
};

void add_tetrahedra(const MeshLayout& layout, const PartSource& source, int material,
                    std::vector<Tetrahedron>& all) {
  for (Corners4 corners : source.mesh->given.tetrahedra) {
    for (int& corner : corners) {
      corner = source.nodes[source.mesh->node_of[corner]];
    }
    const auto edge = [&](int k) { return layout.rest[corners.at(k)] - layout.rest[corners[0]]; };
    const Eigen::Matrix3d shape = from_columns(edge(1), edge(2), edge(3));
    const Eigen::Matrix3d gradients = shape.inverse();
    all.push_back({corners,
                   {to_vec(gradients.row(0)), to_vec(gradients.row(1)), to_vec(gradients.row(2))},
                   static_cast<float>(shape.determinant() / 6),
                   material});
  }
}

}  // namespace

RestElements make_elements(const ClothSpec& spec, const MeshLayout& layout) {
  RestElements elements;
  const bool shrinks =
      std::ranges::any_of(spec.bodies, [](const Body& body) { return body.pattern_unit > 0; });
  for (int face = 0; face < layout.body_faces; ++face) {
    const int part = layout.part_of(layout.faces[face]);
    if (layout.parts[part].is_solid) {
      continue;
    }
    elements.triangles.push_back(shell_triangle(spec, layout, face, spec.bodies[part].pattern_unit > 0));
    if (shrinks) {
      elements.shrinking_triangles.push_back(
          {shell_triangle(spec, layout, face, false), elements.triangles.back()});
    }
  }
  HingeMaker(spec, layout, elements).make();
  std::ranges::transform(layout.seam_springs, std::back_inserter(elements.flat_plates), as_plate);
  for (std::size_t body = 0; body < spec.bodies.size(); ++body) {
    add_tetrahedra(layout, layout.sources[body], spec.bodies[body].material, elements.tetrahedra);
  }
  std::sort(elements.tetrahedra.begin(), elements.tetrahedra.end(),
            [](const Tetrahedron& a, const Tetrahedron& b) { return a.corners < b.corners; });

  elements.force_slots = grouped(layout.body_nodes, [&](const auto& add) {
    int slot = 0;
    const auto add_all = [&](const auto& nodes) {
      for (const int node : nodes) {
        add(node, slot++);
      }
    };
    for (const ShellTriangle& triangle : elements.triangles) {
      add_all(std::array{triangle.corners.x, triangle.corners.y, triangle.corners.z});
    }
    for (const Hinge& hinge : elements.hinges) {
      add_all(hinge.nodes);
    }
    for (const Tetrahedron& tetrahedron : elements.tetrahedra) {
      add_all(tetrahedron.corners);
    }
    for (const SeamSpring& spring : layout.seam_springs) {
      add_all(spring.nodes);
    }
  });
  return elements;
}

}  // namespace warpglass::cloth
