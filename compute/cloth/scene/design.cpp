#include "compute/cloth/scene/design.hpp"

#include <algorithm>
#include <numeric>

#include "compute/cloth/scene/spec.hpp"
#include "compute/core/design/geometry_builder.hpp"
#include "compute/core/units/quantity.hpp"

namespace warpglass::cloth {
namespace {

constexpr Rgba obstacle_color{205, 208, 214};

void draw_mesh_source(const MeshSource& source, Rgba color, GeometryBuilder& builder) {
  const Bounds<double> box = source.own_bounds();
  if (source.kind == MeshSource::Kind::panel) {
    Mesh polygon{.vertices = source.panel.outline};
    std::vector<int> corners(polygon.vertices.size());
    std::iota(corners.begin(), corners.end(), 0);
    polygon.add_polygon({corners});
    const auto mesh = std::make_shared<ShapeMesh>();
    mesh->add_triangles(polygon.vertices, polygon.triangles);
    builder.mesh(mesh, source.placement, color);
  } else if (source.file) {
    const auto convert = [&] {
      std::vector<Vec3d> places(source.file->nodes());
      for (int node = 0; node < source.file->nodes(); ++node) {
        places[node] = source.file->place(node);
      }
      ShapeMesh mesh;
      mesh.add_triangles(places, source.file->faces);
      return mesh;
    };
    builder.mesh(cached_mesh(source.file, 0, convert), source.placement, color);
  } else if (source.kind == MeshSource::Kind::disc || source.kind == MeshSource::Kind::cylinder) {
    const double height = std::max(box.size().y, 1e-4 * box.high.x);
    builder.mesh(
        unit_cylinder(),
        source.placement *
            Affine<double>{{0, 0, box.high.x}, {box.high.x, 0, 0}, {0, height, 0}, {0, box.low.y, 0}},
        color);
  } else {
    builder.mesh(unit_cube(), source.placement * Affine<double>::scaling(box.size()), color);
  }
}

void draw_collider(const Entry& collider, GeometryBuilder& builder) {
  if (const std::optional<MeshSource> source = read_collider_mesh_source(collider)) {
    draw_mesh_source(*source, obstacle_color, builder);
  } else if (collider.text("shape") == "sphere") {
    builder.sphere(collider.vector("center"), collider.number("radius"), obstacle_color);
  } else {
    builder.plane(collider.vector("point"), collider.direction("normal"),
                  {guide_color.r, guide_color.g, guide_color.b, 70});
  }
}

/// Every body's vertices in order. Empty if they are too many to generate while the user waits.
std::vector<Vec3d> rest_positions(const Scene& scene) {
  constexpr double max_vertices = 2e6;
  const ClothSpec spec = read_spec(scene);
  std::vector<Vec3d> positions;
  for (std::size_t i = 0; i < spec.bodies.size() && spec.vertex_count() <= max_vertices; ++i) {
    const MeshSource& source = spec.bodies[i].mesh_source;
    const std::shared_ptr<const BodyMesh> mesh = source.mesh();
    for (const Vec3d vertex : mesh->given.vertices) {
      positions.push_back(source.placement.point(vertex));
    }
  }
  return positions;
}

/// A line between each two vertices that a seam names.
void draw_seams(const Scene& scene, const std::vector<Vec3d>& positions, GeometryBuilder& builder) {
  const std::vector<Seam> seams = read_spec(scene).seams;
  builder.for_each("seam", [&](const Entry& entry) {
    const auto& [first, second] = seams.at(entry.index());
    for (std::size_t i = 0; i < first.size() && !positions.empty(); ++i) {
      builder.line(positions.at(first[i]), positions.at(second[i]), monitor_color);
    }
  });
}

SceneGeometry geometry(const Scene& scene, bool is_valid) {
  constexpr Rgba pin_color{source_color.r, source_color.g, source_color.b, 90};
  GeometryBuilder builder(scene, 1);
  builder.for_each("body", [&](const Entry& body) {
    const std::optional<Entry> material = body.referent("material");
    const bool has_color = material && !material->error("color");
    draw_mesh_source(read_body_mesh_source(body),
                     has_color ? encode_srgb(material->vector("color").as<float>()) : guide_color, builder);
  });
  builder.for_each("collider", [&](const Entry& collider) { draw_collider(collider, builder); });

  std::optional<std::vector<Vec3d>> positions;
  builder.for_each("pin", [&](const Entry& pin) {
    if (pin.text("shape") == "box") {
      builder.region({pin.vector("min"), pin.vector("max")}, light_color, true);
    } else if (pin.text("shape") == "ball") {
      builder.sphere(pin.vector("center"), pin.number("radius"), pin_color);
    } else if (is_valid) {
      positions = positions ? std::move(positions) : rest_positions(scene);
      for (const double vertex : positions->empty() ? Numbers{} : pin.numbers("vertices")) {
        builder.dot(positions->at(static_cast<std::size_t>(vertex)), light_color);
      }
    }
  });
  if (is_valid && scene.count("seam") > 0) {
    draw_seams(scene, positions ? *positions : rest_positions(scene), builder);
  }
  return std::move(builder).finish();
}

/// A few seconds' work: the limits are vertex-steps, on a laptop's CPU and a modest GPU.
bool is_quick(const Scene& scene, bool on_gpu) {
  const ClothSpec spec = read_spec(scene);
  return spec.vertex_count() * static_cast<double>(spec.steps) < (on_gpu ? 2e6 : 1e5);
}

std::string own_pin_name(int vertex) {
  return "vertex " + std::to_string(vertex);
}

}  // namespace

const Design& design() {
  static const Design cloths{.geometry = geometry,
                             .keys = {.points = {"origin", "center", "point"},
                                      .directions = {"normal"},
                                      .corners = {"min", "max"},
                                      .rotation = "rotate",
                                      .sizes = {"size", "scale"},
                                      .radius = "radius",
                                      .height = "height"},
                             .is_quick = is_quick};
  return cloths;
}

bool has_own_pin(const Scene& scene, int vertex) {
  return std::ranges::any_of(scene.entries("pin"), [&](const Entry& pin) {
    return pin.text("name") == own_pin_name(vertex) && pin.text("shape") == "vertices" &&
           pin.numbers("vertices") == Numbers{1.0 * vertex};
  });
}

void unpin_vertex(Scene& scene, int vertex) {
  for (std::size_t index = scene.count("pin"); index-- > 0;) {
    const Entry pin = scene.entry("pin", index);
    Numbers vertices = pin.text("shape") == "vertices" ? pin.numbers("vertices") : Numbers{};
    if (std::erase(vertices, vertex) > 0) {
      vertices.empty() ? scene.remove("pin", index) : scene.set(pin.path("vertices"), vertices);
    }
  }
}

void pin_vertex(Scene& scene, int vertex, double time, Vec3d shift) {
  const auto in_micrometres = [](double length) { return units::snapped(std::round(1e6 * length) / 1e6); };
  const std::string name = own_pin_name(vertex);
  const bool is_name_free =
      std::ranges::none_of(scene.entries("pin"), [&](const Entry& pin) { return pin.text("name") == name; });
  const std::string pin = scene.append("pin");
  scene.set(pin + ".name", is_name_free ? name : "");
  scene.set(pin + ".shape", "vertices");
  scene.set(pin + ".vertices", Numbers{1.0 * vertex});
  const Numbers keyframe{units::snapped(time), in_micrometres(shift.x), in_micrometres(shift.y),
                         in_micrometres(shift.z)};
  if (time > 0 && Vec3d{keyframe[1], keyframe[2], keyframe[3]} != Vec3d{}) {
    scene.set(pin + ".moves", keyframe);
  }
}

}  // namespace warpglass::cloth
