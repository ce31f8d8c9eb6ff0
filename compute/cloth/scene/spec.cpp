#include "compute/cloth/scene/spec.hpp"

#include <fmt/format.h>

#include "compute/cloth/setup/shapes.hpp"

namespace warpglass::cloth {
namespace {

constexpr double radians_in_degree = pi / 180;

std::int64_t read_step_count(const Scene& scene) {
  constexpr double max_steps = 1e8;
  const Entry time = scene.entry("time");
  const double steps = std::ceil(time.number("duration") / time.number("step") * (1 - 1e-9));
  if (steps > max_steps) {
    time.fail("duration",
              fmt::format("this is {:.3g} time steps, and a run may have {:.0e}", steps, max_steps));
  }
  return static_cast<std::int64_t>(steps);
}

Collider read_analytic_collider(const Entry& entry) {
  if (entry.text("shape") == "sphere") {
    return {entry.vector("center"), {}, entry.number("radius"), entry.real("friction")};
  }
  return {entry.vector("point"), entry.direction("normal"), 0, entry.real("friction")};
}

Material read_material(const Entry& entry) {
  const bool is_woven = entry.text("kind") == "woven";
  const double poisson = entry.number("poisson_ratio");
  const double warp = entry.number("youngs_modulus");
  const double weft = is_woven ? entry.number("weft_modulus") : warp;
  const double shear = is_woven ? entry.number("shear_modulus") : warp / (2 * (1 + poisson));
  const double thickness = entry.number("thickness");
  const double coupling = 1 - square(poisson) * weft / warp;
  if (!(coupling > 0.01)) {
    entry.fail("poisson_ratio",
               fmt::format("with these moduli its size must be under {:.3g}, or the fabric would "
                           "give back more energy than it takes",
                           std::sqrt(0.99 * warp / weft)));
  }
  const Symmetric3 stretching{(thickness * Vec3d{warp / coupling, weft / coupling, shear}).as<float>(),
                              {0, 0, static_cast<float>(thickness * poisson * weft / coupling)}};

  // A measured bending rigidity scales the plate's along its own axis, and the twist by the mean of the two.
  const Matrix3 plate = static_cast<float>(square(thickness) / 12) * stretching.full();
  const Numbers& measured = entry.numbers("bending_rigidity");
  Vec3 scale{measured[0] > 0 ? static_cast<float>(std::sqrt(measured[0] / plate.x.x)) : 1,
             measured[1] > 0 ? static_cast<float>(std::sqrt(measured[1] / plate.y.y)) : 1, 0};
  scale.z = std::sqrt(scale.x * scale.y);
  return {.element_material = {.stretching = stretching,
                               .thickness = static_cast<float>(thickness),
                               .strain_limit = entry.real("strain_limit"),
                               .is_woven = is_woven,
                               .law = is_woven ? SolidLaw{} : entry.choice<SolidLaw>("solid_law"),
                               .mu = static_cast<float>(shear),
                               .lambda =
                                   static_cast<float>(2 * shear * poisson / std::max(1 - 2 * poisson, 1e-3))},
          .rigidity = {scale.x * (scale * plate.x), scale.y * (scale * plate.y), scale.z * (scale * plate.z)},
          .density = entry.number("density"),
          .thickness = thickness,
          .modulus = std::max(warp, weft),
          .friction = entry.real("friction"),
          .color = entry.vector("color").as<float>(),
          .stripes = entry.number("stripes")};
}

Affine<double> file_placement(const Entry& entry) {
  constexpr std::array metres_in_unit{1.0, 0.01, 0.001, 0.0254};
  const double scale = entry.number("scale") * metres_in_unit.at(entry.choice<std::size_t>("units"));
  return Affine<double>::shifting(entry.vector("origin")) * euler_rotation(entry.vector("rotate")) *
         Affine<double>::scaling({scale, scale, scale});
}

template <class Read>
MeshSource mesh_source_from_file(const Entry& entry, const Read& read) {
  if (entry.text("file").empty()) {
    entry.fail("file", "a mesh needs a file");
  }
  try {
    return {.file = read(entry.file("file")), .placement = file_placement(entry)};
  } catch (const InputError& error) {
    entry.fail("file", error.what());
  }
}

Affine<double> placed_at(const Entry& entry, const char* key) {
  return Affine<double>::shifting(entry.vector(key)) * euler_rotation(entry.vector("rotate"));
}

Body read_body(const Entry& entry) {
  const Entry material = *entry.referent("material");
  Body body{.mesh_source = read_body_mesh_source(entry),
            .material = static_cast<int>(material.index()),
            .warp_angle = radians_in_degree * entry.number("warp_degrees"),
            .rests_flat = entry.text("shape") == "mesh" && entry.text("rest") == "flat",
            .pressure = entry.real("pressure"),
            .velocity = entry.vector("velocity"),
            .spin = entry.vector("spin"),
            .stretch = entry.vector("stretch")};
  if (body.mesh_source.is_solid() && material.text("kind") == "woven") {
    entry.fail("material", "a solid's material must be isotropic");
  }
  if (body.mesh_source.is_solid() && material.number("poisson_ratio") > 0.499) {
    material.fail("poisson_ratio", "a solid's must be at most 0.499");
  }
  return body;
}

/// Reads keyframes: each row is a time and then a value. `value_of` takes a pointer to the value's numbers.
template <class ValueOf>
KeyframeTrack read_track(const Entry& entry, const char* key, const ValueOf& value_of, ClothSpec& spec) {
  const Numbers& numbers = entry.numbers(key);
  const std::size_t width = entry.parameter(key).length;
  const auto first = static_cast<int>(spec.keyframes.size());
  if (!numbers.empty() && numbers[0] > 0) {
    spec.keyframes.emplace_back();
  }
  for (std::size_t i = 0; i < numbers.size(); i += width) {
    const Keyframe keyframe{numbers[i], value_of(&numbers[i + 1])};
    if (keyframe.time < 0 || (i > 0 && keyframe.time <= spec.keyframes.back().time)) {
      entry.fail(key, fmt::format("row {}: the times must rise, from 0 or later", i / width + 1));
    }
    if (keyframe.time == 0 && keyframe.value != Vec3d{}) {
      entry.fail(key, "row 1: these are changes from the start, so at time 0 they must be 0");
    }
    spec.keyframes.push_back(keyframe);
  }
  return {first, static_cast<int>(spec.keyframes.size()) - first};
}

int read_motion(const Entry& entry, ClothSpec& spec) {
  Motion motion{read_track(entry, "moves", [](const double* v) { return Vec3d{v[0], v[1], v[2]}; }, spec)};
  if (entry.applies(entry.parameter("turns")) && !entry.numbers("turns").empty()) {
    const Vec3d axis = entry.direction("axis");
    motion.turn =
        read_track(entry, "turns", [&](const double* v) { return radians_in_degree * v[0] * axis; }, spec);
    motion.pivot = entry.vector("pivot");
  }
  if (motion.shift.count + motion.turn.count == 0) {
    return stays_put;
  }
  spec.motions.push_back(motion);
  return static_cast<int>(spec.motions.size()) - 1;
}

Pin read_pin(const Entry& entry, ClothSpec& spec) {
  Pin pin{.kind = entry.choice<Pin::Kind>("shape"), .motion = read_motion(entry, spec)};
  if (pin.kind == Pin::Kind::box) {
    pin.box = {entry.vector("min"), entry.vector("max")};
    if (max_component(pin.box.low - pin.box.high) > 0) {
      entry.fail("max", "each coordinate must be at least that of min");
    }
  } else if (pin.kind == Pin::Kind::ball) {
    pin.center = entry.vector("center");
    pin.radius = entry.number("radius");
  } else {
    pin.vertices = entry.numbers("vertices");
    for (const double vertex : pin.vertices) {
      if (vertex >= spec.vertex_count()) {
        entry.fail("vertices",
                   fmt::format("there is no vertex {:.0f}: the bodies have {:.0f}, numbered from 0", vertex,
                               spec.vertex_count()));
      }
    }
  }
  return pin;
}

ColliderSpec read_obstacle(const Entry& entry, ClothSpec& spec) {
  ColliderSpec obstacle{.smooth = {.friction = entry.real("friction")}, .motion = read_motion(entry, spec)};
  obstacle.mesh_source = read_collider_mesh_source(entry);
  if (!obstacle.mesh_source) {
    obstacle.smooth = read_analytic_collider(entry);
  }
  return obstacle;
}

SolverSettings read_settings(const Scene& scene) {
  const Entry solver = scene.entry("solver");
  const Entry forces = scene.entry("forces");
  const Vec3d wind = forces.vector("wind");
  const float half_density =
      wind != Vec3d{} || forces.flag("still_air") ? 0.5F * forces.real("air_density") : 0;
  return {.integrator = solver.choice<Integrator>("integrator"),
          .tolerance = solver.number("tolerance"),
          .max_linear_iterations = solver.integer("max_iterations"),
          .max_newton_iterations = solver.integer("max_newton_iterations"),
          .forces = {forces.vector("gravity").as<float>(), forces.real("damping")},
          .air = {wind.as<float>(), half_density * forces.real("drag"), half_density * forces.real("lift")}};
}

}  // namespace

MeshSource read_body_mesh_source(const Entry& entry) {
  const std::string& shape = entry.text("shape");
  if (shape == "sheet") {
    const Numbers& size = entry.numbers("size");
    const Numbers& counts = entry.numbers("vertices");
    return {MeshSource::Kind::sheet,
            {size[0], 0, size[1]},
            Vec3d{counts[0], 1, counts[1]}.as<int>(),
            {},
            placed_at(entry, "origin")};
  }
  if (shape == "disc") {
    return {MeshSource::Kind::disc,
            {entry.number("radius")},
            {entry.integer("rings")},
            {},
            placed_at(entry, "center")};
  }
  if (shape == "block") {
    return {MeshSource::Kind::block,
            entry.vector("size"),
            entry.vector("vertices").as<int>(),
            {},
            placed_at(entry, "origin")};
  }
  return mesh_source_from_file(entry, read_body_mesh);
}

std::optional<MeshSource> read_collider_mesh_source(const Entry& entry) {
  const std::string& shape = entry.text("shape");
  if (shape == "box") {
    const Vec3d size = entry.vector("size");
    return MeshSource{MeshSource::Kind::block,
                      size,
                      {2, 2, 2},
                      {},
                      placed_at(entry, "center") * Affine<double>::shifting(-0.5 * size)};
  }
  if (shape == "cylinder") {
    return MeshSource{MeshSource::Kind::cylinder,
                      {entry.number("radius"), entry.number("height")},
                      {},
                      {},
                      placed_at(entry, "center")};
  }
  return shape == "mesh" ? std::optional(mesh_source_from_file(entry, read_collider_mesh)) : std::nullopt;
}

std::shared_ptr<const BodyMesh> MeshSource::mesh() const {
  const auto shared = [](Mesh made) {
    return std::make_shared<const BodyMesh>(without_repair(std::move(made)));
  };
  switch (kind) {
    case Kind::sheet:
      return shared(sheet_mesh(size.x, size.z, counts.x, counts.z));
    case Kind::disc:
      return shared(disc_mesh(size.x, counts.x));
    case Kind::block:
      return shared(block_mesh(size, counts));
    case Kind::cylinder:
      return shared(cylinder_mesh(size.x, size.y));
    default:
      return file;
  }
}

double MeshSource::vertex_count() const {
  if (file) {
    return static_cast<double>(file->given.vertices.size());
  }
  return kind == Kind::disc ? 1 + 3.0 * counts.x * (counts.x + 1.0) : 1.0 * counts.x * counts.y * counts.z;
}

Bounds<double> MeshSource::own_bounds() const {
  if (file) {
    Bounds<double> box;
    for (int node = 0; node < file->nodes(); ++node) {
      box = box.with(file->place(node));
    }
    return box;
  }
  const Vec3d half{size.x, size.y / 2, size.x};
  return kind == Kind::disc || kind == Kind::cylinder ? Bounds<double>{-half, half}
                                                      : Bounds<double>{{}, size};
}

double ClothSpec::vertex_count() const {
  double count = 0;
  for (const Body& body : bodies) {
    count += body.mesh_source.vertex_count();
  }
  return count;
}

double ClothSpec::node_count() const {
  double count = vertex_count();
  for (const ColliderSpec& obstacle : obstacles) {
    count += obstacle.mesh_source && obstacle.mesh_source->file ? obstacle.mesh_source->file->nodes() : 0;
  }
  return count;
}

ClothSpec read_spec(const Scene& scene) {
  ClothSpec spec{.step = scene.entry("time").number("step"),
                 .steps = read_step_count(scene),
                 .substeps = scene.entry("solver").integer("substeps"),
                 .settings = read_settings(scene),
                 .self_contact = scene.entry("solver").flag("self_contact"),
                 .steps_between_frames = scene.entry("output").integer("every")};
  for (const Entry& entry : scene.entries("material")) {
    spec.materials.push_back(read_material(entry));
  }
  spec.settings.loads_faces = spec.settings.air.is_felt();
  for (const Entry& entry : scene.entries("body")) {
    spec.bodies.push_back(read_body(entry));
    spec.settings.loads_faces = spec.settings.loads_faces || spec.bodies.back().pressure != 0;
  }
  if (spec.bodies.empty()) {
    throw InputError({scene.source}, "body", "a cloth scene needs at least one [[body]]");
  }
  for (const Entry& entry : scene.entries("pin")) {
    spec.pins.push_back(read_pin(entry, spec));
  }
  for (const Entry& entry : scene.entries("collider")) {
    spec.obstacles.push_back(read_obstacle(entry, spec));
  }
  return spec;
}

}  // namespace warpglass::cloth
