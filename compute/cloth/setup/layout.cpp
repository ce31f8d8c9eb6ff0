#include "compute/cloth/setup/layout.hpp"

#include <algorithm>

#include "compute/cloth/setup/seams.hpp"

namespace warpglass::cloth {
namespace {

void list_sources(const ClothSpec& spec, MeshLayout& layout) {
  for (const Body& body : spec.bodies) {
    layout.sources.push_back({.mesh = body.mesh_source.mesh(),
                              .placement = body.mesh_source.placement,
                              .first_vertex = layout.vertices,
                              .pattern_unit = body.pattern_unit});
    layout.vertices += static_cast<int>(body.mesh_source.vertex_count());
    layout.body_nodes += layout.sources.back().mesh->nodes();
    layout.body_faces += static_cast<int>(layout.sources.back().mesh->faces.size());
  }
  for (const ColliderSpec& obstacle : spec.obstacles) {
    layout.sources.push_back(obstacle.mesh_source
                                 ? PartSource{obstacle.mesh_source->mesh(), obstacle.mesh_source->placement}
                                 : PartSource{nullptr, Affine<double>::shifting(obstacle.smooth.point)});
  }
}

void place_nodes(const ClothSpec& spec, MeshLayout& layout) {
  std::vector<Vec3d> places;
  std::vector<int> parts;
  std::vector<int> firsts;
  for (int part = 0; part < std::ssize(layout.sources); ++part) {
    PartSource& source = layout.sources[part];
    firsts.push_back(static_cast<int>(places.size()));
    source.nodes.resize(source.mesh ? source.mesh->nodes() : 1);
    for (int node = 0; node < std::ssize(source.nodes); ++node) {
      places.push_back(source.placement.point(source.mesh ? source.mesh->place(node) : Vec3d{}));
      parts.push_back(part);
    }
  }
  for (const int index : compact_order(places, parts)) {
    const int part = parts[index];
    const auto obstacle = part - std::ssize(spec.bodies);
    const auto node = static_cast<int>(layout.nodes.size());
    layout.sources[part].nodes[index - firsts[part]] = node;
    layout.rest.push_back(places[index]);
    layout.nodes.push_back(
        {.part = part, .motion = obstacle < 0 ? moves_freely : spec.obstacles[obstacle].motion});
    if (!layout.sources[part].mesh) {
      layout.colliders.push_back({spec.obstacles[obstacle].smooth, node});
    }
  }
}

void place_faces(MeshLayout& layout) {
  std::vector<Vec3i> triangles;
  std::vector<Vec3d> centers;
  std::vector<int> parts;
  std::vector<int> sources;
  for (int part = 0; part < std::ssize(layout.sources); ++part) {
    const PartSource& source = layout.sources[part];
    for (int face = 0; source.mesh && face < std::ssize(source.mesh->faces); ++face) {
      const Vec3i own = source.mesh->faces[face];
      const auto& [a, b, c] =
          triangles.emplace_back(Vec3i{source.nodes[own.x], source.nodes[own.y], source.nodes[own.z]});
      centers.push_back((layout.rest[a] + layout.rest[b] + layout.rest[c]) / 3);
      parts.push_back(part);
      sources.push_back(face);
    }
  }
  std::vector<Vec3i> ordered;
  std::vector<bool> is_owned(layout.nodes.size());
  for (const int index : compact_order(centers, parts)) {
    Face& face = layout.faces.emplace_back(Face{triangles[index]});
    ordered.push_back(face.corners);
    layout.face_sources.push_back(sources[index]);
    for (int k = 0; k < 3; ++k) {
      face.owned_corners |= is_owned[face.corners[k]] ? 0 : 1U << k;
      is_owned[face.corners[k]] = true;
    }
  }
  const Groups edges = edges_of(ordered, static_cast<int>(layout.nodes.size()));
  for (int edge = 0; edge < edges.count(); ++edge) {
    const int half_edge = edges[edge].front();
    layout.faces[half_edge / 3].owned_edges |= 1U << half_edge % 3;
  }
}

/// Computes each node's area, reach and, in a shell, lumped mass; and each body's mesh spacing.
void measure_faces(const ClothSpec& spec, MeshLayout& layout) {
  constexpr double room_to_stretch = 1.2;
  layout.reaches.resize(layout.body_nodes);
  for (int index = 0; index < layout.body_faces; ++index) {
    const auto [a, b, c] = layout.faces[index].corners;
    const int part = layout.nodes[a].part;
    PartSource& source = layout.sources[part];
    const Material& material = spec.materials[spec.bodies[part].material];
    const auto [p, q, r] = layout.rest_corners(index);
    const Vec3d sides{length(q - p), length(r - q), length(p - r)};
    const double area = 0.5 * length(cross(q - p, r - p));
    const bool is_obtuse = 2 * square(max_component(sides)) > dot(sides, sides);
    const double radius = is_obtuse ? max_component(sides) / 2 : sides.x * sides.y * sides.z / (4 * area);
    source.spacing += 2 * area / max_component(sides) / static_cast<double>(source.mesh->faces.size());
    source.longest_edge = std::max(source.longest_edge, max_component(sides));
    for (const int node : {a, b, c}) {
      layout.nodes[node].area += static_cast<float>(area / 3);
      layout.nodes[node].mass +=
          source.mesh->is_solid() ? 0 : static_cast<float>(material.density * material.thickness * area / 3);
      layout.reaches[node] = std::max(layout.reaches[node], static_cast<float>(room_to_stretch * radius));
    }
  }
}

void weigh_solid(const PartSource& source, double density, MeshLayout& layout) {
  for (Corners4 corners : source.mesh->given.tetrahedra) {
    for (int& corner : corners) {
      corner = source.nodes[source.mesh->node_of[corner]];
    }
    const auto edge = [&](int k) { return layout.rest[corners.at(k)] - layout.rest[corners[0]]; };
    for (const int node : corners) {
      layout.nodes[node].mass += static_cast<float>(density * dot(cross(edge(1), edge(2)), edge(3)) / 24);
    }
  }
}

void describe_parts(const ClothSpec& spec, MeshLayout& layout) {
  const bool is_alone = layout.body_faces == std::ssize(layout.faces) && spec.bodies.size() == 1;
  for (std::size_t index = 0; index < spec.bodies.size(); ++index) {
    const PartSource& source = layout.sources[index];
    const Material& material = spec.materials[spec.bodies[index].material];
    const bool is_solid = source.mesh->is_solid();
    const double depth =
        is_solid ? std::min(material.thickness / 2, 0.1 * source.spacing) : material.thickness / 2;
    const double self_contact_offset = std::min(depth, 0.2 * source.spacing);
    const double stiffness = material.modulus * (is_solid ? source.spacing : material.thickness);
    layout.parts.push_back(
        {.contact_offset =
             static_cast<float>(is_alone ? self_contact_offset : std::min(depth, source.spacing)),
         .self_contact_offset = static_cast<float>(self_contact_offset),
         .depth = static_cast<float>(depth),
         .friction = material.friction,
         .pressure = spec.bodies[index].pressure,
         .material_stiffness = spec.settings.is_implicit() && is_solid ? static_cast<float>(stiffness) : 0,
         .is_solid = is_solid});
    weigh_solid(source, material.density, layout);
  }
  for (const ColliderSpec& obstacle : spec.obstacles) {
    // An analytic collider has no faces, so its motion never triggers the broad phase.
    layout.parts.push_back({.self_contact_offset = obstacle.mesh_source ? 0 : 1e18F,
                            .friction = obstacle.smooth.friction,
                            .is_collider = true});
  }
}

/// Makes the nodes of deforming colliders unknowns of the solver, so that they can yield where they pinch a
/// body.
void describe_deforming_colliders(const ClothSpec& spec, MeshLayout& layout) {
  // A yielding node's mass, relative to the bodies' mean. Heavier ones dent less, but squeeze harder.
  constexpr float relative_mass = 5;
  float mass = 0;
  for (int node = 0; node < layout.body_nodes; ++node) {
    mass += relative_mass * layout.nodes[node].mass / static_cast<float>(layout.body_nodes);
  }
  const float offset =
      std::ranges::min(std::span(layout.parts).first(layout.body_parts), {}, &Part::contact_offset)
          .contact_offset;
  layout.solved_nodes = layout.body_nodes;
  int deformations = 0;
  for (std::size_t part = layout.body_parts; part < layout.parts.size(); ++part) {
    if (spec.obstacles[part - layout.body_parts].playback.samples == 0) {
      continue;
    }
    layout.parts[part].deformation = deformations++;
    layout.parts[part].self_contact_offset = offset;
    for (const int node : layout.sources[part].nodes) {
      layout.nodes[node].mass = mass;
      layout.nodes[node].motion = follows_animation;
      layout.solved_nodes = std::max(layout.solved_nodes, node + 1);
    }
  }
}

}  // namespace

std::array<Vec3d, 3> MeshLayout::rest_corners(int face) const {
  const Vec3i corners = faces[face].corners;
  const PartSource& source = sources[part_of(faces[face])];
  std::array places{rest[corners.x], rest[corners.y], rest[corners.z]};
  for (int k = 0; source.pattern_unit > 0 && k < 3; ++k) {
    // The face may have been reoriented, so the file's corner k need not be its own.
    const Mesh& mesh = source.mesh->given;
    const int node = source.nodes[source.mesh->node_of[mesh.triangles[face_sources[face]][k]]];
    const auto [u, v] = mesh.uvs[mesh.triangle_uvs[face_sources[face]][k]];
    places.at(node == corners.x ? 0 : (node == corners.y ? 1 : 2)) = source.pattern_unit * Vec3d{u, v, 0};
  }
  return places;
}

int MeshLayout::node_of_vertex(int vertex) const {
  const PartSource& source =
      *std::prev(std::ranges::upper_bound(bodies(), vertex, {}, &PartSource::first_vertex));
  const int node = source.mesh->node_of[vertex - source.first_vertex];
  return node < 0 ? node : source.nodes[node];
}

Entry entry_of_part(const Scene& scene, std::size_t part) {
  const std::size_t bodies = scene.count("body");
  return part < bodies ? scene.entry("body", part) : scene.entry("collider", part - bodies);
}

MeshLayout lay_out(const ClothSpec& spec, const Scene& scene) {
  MeshLayout layout{.body_parts = spec.bodies.size()};
  list_sources(spec, layout);
  place_nodes(spec, layout);
  place_faces(layout);
  measure_faces(spec, layout);
  describe_parts(spec, layout);
  describe_deforming_colliders(spec, layout);
  add_seams(spec, scene, layout);
  prepare_start(spec, scene, layout);
  plan_sewing(spec, layout);
  return layout;
}

}  // namespace warpglass::cloth
