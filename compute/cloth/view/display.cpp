#include "compute/cloth/view/display.hpp"

namespace warpglass::cloth {
namespace {

std::vector<Rgba> node_colors(const ClothSpec& spec, const MeshLayout& layout) {
  std::vector<Rgba> colors(layout.body_nodes);
  for (std::size_t index = 0; index < spec.bodies.size(); ++index) {
    const PartSource& source = layout.sources[index];
    const Material& material = spec.materials[spec.bodies[index].material];
    const auto box = spec.bodies[index].mesh_source.own_bounds();
    for (int node = 0; node < source.mesh->nodes(); ++node) {
      colors[source.nodes[node]] =
          striped_color(material.color,
                        material.stripes / max_component(box.size()) * (source.mesh->place(node) - box.low));
    }
  }
  return colors;
}

void add_face(MeshTopology& topology, Vec3i corners) {
  const auto [a, b, c] = corners.as<std::uint32_t>();
  topology.triangles.insert(topology.triangles.end(), {a, b, c});
}

std::vector<ColliderVertex> make_collider_vertices(const MeshLayout& layout, const BoundingSphere& bounds,
                                                   MeshTopology& topology) {
  std::vector<ColliderVertex> collider_vertices;
  for (int face = layout.body_faces; face < std::ssize(layout.faces); ++face) {
    for (int k = 0; k < 3; ++k) {
      const int node = layout.faces[face].corners[k];
      collider_vertices.push_back({{layout.start[node].as<float>(), {}, collider_color}, node, face});
    }
    add_face(topology, {topology.vertices, topology.vertices + 1, topology.vertices + 2});
    topology.vertices += 3;
  }
  for (const AnalyticCollider& collider : layout.colliders) {
    for (const MeshVertex& vertex : tessellate({collider.shape}, bounds, topology)) {
      collider_vertices.push_back({vertex, collider.node});
    }
  }
  return collider_vertices;
}

/// Rounds a colour scale's limit to 1, 2 or 5 times a power of ten, so that it holds still between frames.
double round_limit(double peak) {
  const double decade = std::pow(10, std::floor(std::log10(std::max(peak, 1e-12))));
  return decade * (peak > 5 * decade ? 10 : (peak > 2 * decade ? 5 : 2));
}

}  // namespace

Display::Display(const ClothSpec& spec, const MeshLayout& layout, const World& world, Queue& queue)
    : queue_(queue),
      world_(world),
      bounds_(scene_bounds(spec)),
      colors_(queue, node_colors(spec, layout)),
      color_map_(queue, sequential_color_map()),
      strains_and_stresses_(queue, world.elements.triangles.count + world.elements.tetrahedra.count),
      values_(queue, layout.body_nodes) {
  MeshTopology topology{layout.body_nodes};
  for (int face = 0; face < layout.body_faces; ++face) {
    add_face(topology, layout.faces[face].corners);
  }
  collider_vertices_ = Buffer<ColliderVertex>(queue, make_collider_vertices(layout, bounds_, topology));
  topology_ = std::make_shared<MeshTopology>(std::move(topology));
}

Stage Display::per_node(const char* name, double bytes, double flops) const {
  return {name, bytes * world_.body_nodes, flops * world_.body_nodes};
}

float Display::measure(Pose pose, Coloring quantity) {
  if (quantity != Coloring::speed) {
    launch(queue_, per_node("draw", 140, 500), {strains_and_stresses_.count(), 1, 512},
           MeasureElements{world_.elements, pose.positions, strains_and_stresses_.data()});
  }
  return reduce(queue_, per_node("draw", 100, 10), {world_.body_nodes},
                MeasureNodes{world_.elements, strains_and_stresses_.data(), pose.velocities, quantity,
                             values_.data()})
      .peak;
}

FrameNotes Display::draw(Pose pose, const Entry& view, MeshVertex* target) {
  FrameNotes notes;
  DrawNodes nodes{world_.nodes,
                  world_.body_nodes,
                  world_.contacts.faces.data,
                  world_.faces_of_nodes,
                  world_.start,
                  pose.positions,
                  colors_.data(),
                  nullptr,
                  1,
                  collider_vertices_.data(),
                  target};
  if (const auto coloring = view.choice<Coloring>("color"); coloring != Coloring::material) {
    constexpr std::array labels{"", "Strain", "Stress (Pa)", "Speed (m/s)"};
    const double peak = measure(pose, coloring);
    const double limit = view.number("color_limit") > 0 ? view.number("color_limit") : round_limit(peak);
    nodes.colors = color_map_.data();
    nodes.values = values_.data();
    nodes.limit = static_cast<float>(limit);
    notes.color_bar = {labels.at(static_cast<int>(coloring)), 0, limit, sequential_color_map()};
  }
  launch(queue_, per_node("draw", sizeof(MeshVertex) + sizeof(Vec3d), 150), {topology_->vertices}, nodes);
  if (bounds_.follow_cloth) {
    const auto sums =
        reduce(queue_, per_node("draw", sizeof(Vec3d), 3), {world_.body_nodes}, SumPositions{pose.positions})
            .sums;
    bounds_.center = Vec3d{sums[0], sums[1], sums[2]} / world_.body_nodes;
  }
  notes.view = this->view(view);
  return notes;
}

std::optional<int> Display::node_at(Pose pose, const Camera& camera, PicturePoint point) {
  const Items<Face>& faces = world_.contacts.faces;
  PickFace pick{faces.data, pose.positions, camera.position.as<double>(),
                camera.direction(static_cast<float>(point.x), static_cast<float>(point.y)), 0};
  const auto search = [&] {
    return reduce(queue_, per_node("pick", sizeof(Vec3d) + 2 * sizeof(Face), 120), {faces.count}, pick);
  };
  pick.wanted = search().peak;
  const Totals found = pick.wanted > 0 ? search() : Totals{};
  const int node = found.sums[0] > 0 ? static_cast<int>(found.sums[1] / found.sums[0]) : world_.body_nodes;
  return node < world_.body_nodes ? std::optional(node) : std::nullopt;
}

}  // namespace warpglass::cloth
