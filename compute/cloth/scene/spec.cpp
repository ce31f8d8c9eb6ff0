#include "compute/cloth/scene/spec.hpp"

#include <fmt/format.h>

#include <algorithm>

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

/// The length in metres of a unit of a mesh's texture coordinates, which must lay out every triangle.
double read_pattern_unit(const Entry& entry, const MeshSource& source) {
  const Mesh& mesh = source.file->given;
  if (source.is_solid() || mesh.triangle_uvs.empty()) {
    entry.fail("rest", "only a shell with texture coordinates has a pattern");
  }
  std::vector<double> ratios;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    if (mesh.triangle_uvs[i].x < 0) {
      entry.fail("rest", mesh.diagnostic_at(i, "has no texture coordinates").text());
    }
    const auto flat = [&](int k) {
      return Vec3d{mesh.uvs[mesh.triangle_uvs[i][k]][0], mesh.uvs[mesh.triangle_uvs[i][k]][1], 0};
    };
    const auto given = [&](int k) { return mesh.vertices[mesh.triangles[i][k]]; };
    const double area = length(cross(flat(1) - flat(0), flat(2) - flat(0)));
    if (!(area > flattest_element * square(length(flat(1) - flat(0)) + length(flat(2) - flat(0))) / 4)) {
      entry.fail("rest", mesh.diagnostic_at(i, "has texture coordinates that enclose no area").text());
    }
    ratios.push_back(std::sqrt(length(cross(given(1) - given(0), given(2) - given(0))) / area));
  }
  const auto middle = ratios.begin() + std::ssize(ratios) / 2;
  std::nth_element(ratios.begin(), middle, ratios.end());

  constexpr double largest_misfit = 2.5;
  const double scale = entry.number("pattern_scale") > 0 ? entry.number("pattern_scale") : *middle;
  if (std::max(scale / *middle, *middle / scale) > largest_misfit && !entry.given("pattern_scale")) {
    entry.fail("rest",
               fmt::format("the mesh is {:.3g} times the size of its pattern, so their units may differ. "
                           "Give pattern_scale, or set it to \"auto\"",
                           *middle));
  }
  return scale * length(source.placement.x);
}

Body read_body(const Entry& entry) {
  const Entry material = *entry.referent("material");
  Body body{.mesh_source = read_body_mesh_source(entry),
            .material = static_cast<int>(material.index()),
            .warp_angle = radians_in_degree * entry.number("warp_degrees"),
            .rests_flat = entry.text("shape") == "mesh" && entry.text("rest") != "curved",
            .pressure = entry.real("pressure"),
            .velocity = entry.vector("velocity"),
            .spin = entry.vector("spin"),
            .stretch = entry.vector("stretch")};
  if (body.mesh_source.is_solid() && material.text("kind") != "isotropic") {
    entry.fail("material", "a solid's material must be isotropic");
  }
  if (body.mesh_source.is_solid() && material.number("poisson_ratio") > 0.499) {
    material.fail("poisson_ratio", "a solid's must be at most 0.499");
  }
  if (entry.text("shape") == "mesh" && entry.text("rest") == "pattern") {
    body.pattern_unit = read_pattern_unit(entry, body.mesh_source);
  }
  return body;
}

/// Reads one side of a seam, and numbers its vertices through all the bodies.
std::vector<int> read_seam_side(const Entry& entry, const char* body_key, const char* key,
                                const ClothSpec& spec) {
  const std::optional<Entry> body = entry.referent(body_key);
  double first = 0;
  for (std::size_t i = 0; body && i < body->index(); ++i) {
    first += spec.bodies[i].mesh_source.vertex_count();
  }
  const double count = body ? spec.bodies[body->index()].mesh_source.vertex_count() : spec.vertex_count();
  std::vector<int> vertices;
  for (const double vertex : entry.numbers(key)) {
    if (vertex >= count) {
      entry.fail(key,
                 fmt::format("there is no vertex {:.0f}: there are {:.0f}, numbered from 0", vertex, count));
    }
    vertices.push_back(static_cast<int>(std::min(first + vertex, 2e9)));
  }
  return vertices;
}

Seam read_seam(const Entry& entry, const ClothSpec& spec) {
  Seam seam{read_seam_side(entry, "body", "vertices", spec),
            read_seam_side(entry, "to_body", "to_vertices", spec)};
  if (seam.first.size() != seam.second.size()) {
    entry.fail("to_vertices",
               fmt::format("each is sewn to one of `vertices`, so there must be {}", seam.first.size()));
  }
  return seam;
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
  if (const std::optional<Entry> collider = entry.referent("follows")) {
    if (pin.motion != stays_put) {
      entry.fail("follows", "a pin that follows a collider cannot also have moves or turns");
    }
    pin.collider = static_cast<int>(collider->index());
    pin.motion = spec.obstacles[pin.collider].motion;
  }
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

Playback read_playback(const Entry& entry, const VertexAnimation& animation) {
  const int last = animation.samples() - 1;
  Playback playback{
      .samples = animation.samples(),
      .interval = animation.interval / (animation.is_in_seconds ? 1 : entry.number("frame_rate")),
      .delay = entry.number("delay")};
  if (entry.text("shape") == "figure" || entry.flag("loop")) {
    // A cycle may or may not end by repeating its first pose.
    float apart = 0;
    float step = 0;
    for (int vertex = 0; vertex < static_cast<int>(animation.vertices); ++vertex) {
      apart = max(apart, length(animation.at(last, vertex) - animation.at(animation.loop_start, vertex)));
      step = max(step, length(animation.at(last, vertex) - animation.at(last - 1, vertex)));
    }
    playback.loop_start = animation.loop_start;
    playback.loop_end = apart <= 0.01F * step ? last : last + 1;
  }
  return playback;
}

ColliderSpec read_obstacle(const Entry& entry, ClothSpec& spec) {
  ColliderSpec obstacle{.smooth = {.friction = entry.real("friction")}, .motion = read_motion(entry, spec)};
  obstacle.mesh_source = read_collider_mesh_source(entry);
  if (!obstacle.mesh_source) {
    obstacle.smooth = read_analytic_collider(entry);
    return obstacle;
  }
  obstacle.is_hollow = entry.applies(entry.parameter("hollow")) && entry.flag("hollow");
  if (obstacle.mesh_source->deforms()) {
    obstacle.playback = read_playback(entry, obstacle.mesh_source->file->animation);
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

double ClothSpec::vertex_count() const {
  double count = 0;
  for (const Body& body : bodies) {
    count += body.mesh_source.vertex_count();
  }
  return count;
}

double ClothSpec::implicit_substeps() const {
  // Longer substeps cost more Newton iterations than they save.
  constexpr double longest = 1.0 / 240;
  return substeps > 0 ? substeps : std::max(1.0, std::ceil(step / longest * (1 - 1e-9)));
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
                 .steps_between_frames = scene.entry("output").integer("every"),
                 .sewing = {scene.entry("sewing").number("time"), scene.entry("sewing").flag("weightless")}};
  for (const Entry& entry : scene.entries("material")) {
    spec.materials.push_back(read_material(entry));
  }
  spec.settings.loads_faces = spec.settings.air.is_felt();
  for (const Entry& entry : scene.entries("body")) {
    spec.bodies.push_back(read_body(entry));
    spec.settings.loads_faces = spec.settings.loads_faces || spec.bodies.back().pressure != 0;
    if (const Body& body = spec.bodies.back();
        !spec.settings.is_implicit() && !body.mesh_source.is_solid() &&
        spec.materials[body.material].element_material.strain_limit > 0) {
      entry.referent("material")
          ->fail(
              "strain_limit",
              "an explicit integrator cannot hold a strain limit. Set solver.integrator to implicit_euler or "
              "bdf2, or this to 0");
    }
  }
  if (spec.bodies.empty()) {
    throw InputError({scene.source}, "body", "a cloth scene needs at least one [[body]]");
  }
  for (const Entry& entry : scene.entries("seam")) {
    spec.seams.push_back(read_seam(entry, spec));
  }
  for (const Entry& entry : scene.entries("collider")) {
    spec.obstacles.push_back(read_obstacle(entry, spec));
  }
  for (const Entry& entry : scene.entries("pin")) {
    spec.pins.push_back(read_pin(entry, spec));
  }
  return spec;
}

}  // namespace warpglass::cloth
