#include "compute/cloth/model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/cloth/kernels.hpp"
#include "compute/core/text.hpp"

namespace warpglass::cloth {
namespace {

constexpr double most_steps = 1e8;
constexpr double most_vertices = 1e8;

constexpr double working_bytes_per_vertex =
    sizeof(RestVertex) + 2 * sizeof(RestTriangle) + 6 * sizeof(HalfEdge) + sizeof(float) * Row::words +
    sizeof(Iterate) + sizeof(PaddedVec3) + sizeof(Vec3d) + 2 * sizeof(Vec3) + 2 * sizeof(MeshVertex);

/// The mesh as it is built, and the results.
constexpr double host_bytes_per_vertex = sizeof(RestVertex) + 4 * sizeof(RestTriangle) + 256;

Sheet read_sheet(const Entry& entry) {
  const Entry material = *entry.referent("material");
  return {
      entry.vector("origin"),
      entry.numbers("size")[0],
      entry.numbers("size")[1],
      static_cast<int>(entry.numbers("vertices")[0]),
      static_cast<int>(entry.numbers("vertices")[1]),
      {material.number("density"), material.number("thickness"), material.number("youngs_modulus"),
       material.number("poisson_ratio"), material.vector("color").as<float>(), material.number("stripes")}};
}

Collider read_collider(const Entry& entry) {
  if (entry.text("shape") == "sphere") {
    return {entry.vector("center"), {}, entry.number("radius"), entry.real("friction")};
  }
  return {entry.vector("point"), entry.direction("normal"), 0, entry.real("friction")};
}

/// The solver's iterations grow in proportion to the substep, so dividing a step costs little, and makes its
/// linearization and its contacts better. A substep lets a stretching wave cross about 30 elements.
int automatic_substeps(const Model& model) {
  constexpr double elements_crossed = 30;
  constexpr double shortest = 1.0 / 500;
  constexpr double longest = 1.0 / 240;
  double substep = longest;
  for (const Sheet& sheet : model.sheets) {
    const double wave_speed = std::sqrt(sheet.material.youngs_modulus / sheet.material.density);
    substep = std::min(substep, elements_crossed * sheet.spacing() / wave_speed);
  }
  return static_cast<int>(std::ceil(model.step / std::max(substep, shortest) * (1 - 1e-9)));
}

Problem blame_largest_body(const Scene& scene, const Model& model) {
  const auto smaller = [](const Sheet& a, const Sheet& b) {
    return 1.0 * a.columns * a.rows < 1.0 * b.columns * b.rows;
  };
  const auto largest_sheet =
      std::max_element(model.sheets.begin(), model.sheets.end(), smaller) - model.sheets.begin();
  return scene.entry("body", largest_sheet)
      .problem("vertices", fmt::format("a mesh of {:.0f} vertices", model.vertex_count()));
}

bool starts_inside(const Sheet& sheet, const Collider& collider) {
  const Vec3d far = sheet.far_corner();
  const Vec3d deepest = collider.radius > 0
                            ? sheet.nearest(collider.point)
                            : Vec3d{collider.plane_normal.x > 0 ? sheet.origin.x : far.x, far.y,
                                    collider.plane_normal.z > 0 ? sheet.origin.z : far.z};
  return collider.separation(deepest, 0, 0).gap < -1e-6 * sheet.spacing();
}

}  // namespace

Vec3d Sheet::nearest(Vec3d place) const {
  const auto index = [](double share, int count) {
    return static_cast<int>(std::lround(clamped(share, 0.0, 1.0) * (count - 1)));
  };
  return position(index((place.x - origin.x) / width, columns), index((place.z - origin.z) / depth, rows));
}

double Model::vertex_count() const {
  double count = 0;
  for (const Sheet& sheet : sheets) {
    count += 1.0 * sheet.columns * sheet.rows;
  }
  return count;
}

Model read_model(const Scene& scene) {
  const Entry time = scene.entry("time");
  const Entry solver = scene.entry("solver");
  const Entry forces = scene.entry("forces");
  const double steps = std::ceil(time.number("duration") / time.number("step") * (1 - 1e-9));
  if (steps > most_steps) {
    time.fail("duration", fmt::format("this is {:.3g} steps, and a run may have {:.0e}", steps, most_steps));
  }
  Model model{.step = time.number("step"),
              .steps = static_cast<std::int64_t>(steps),
              .tolerance = solver.number("tolerance"),
              .most_iterations = solver.integer("max_iterations"),
              .forces = {forces.vector("gravity").as<float>(), forces.real("damping")}};

  for (const Entry& entry : scene.entries("body")) {
    model.sheets.push_back(read_sheet(entry));
  }
  for (const Entry& entry : scene.entries("pin")) {
    model.pins.push_back({entry.vector("min"), entry.vector("max")});
    if (largest(model.pins.back().low - model.pins.back().high) > 0) {
      entry.fail("max", "each coordinate must be at least that of min");
    }
  }
  for (const Entry& entry : scene.entries("collider")) {
    model.colliders.push_back(read_collider(entry));
  }
  model.substeps = solver.integer("substeps") > 0 ? solver.integer("substeps") : automatic_substeps(model);
  return model;
}

std::vector<Problem> check(const Scene& scene) {
  const Model model = read_model(scene);
  if (model.sheets.empty()) {
    throw InputError({scene.source}, "body", "a cloth scene needs at least one [[body]]");
  }
  if (model.vertex_count() > most_vertices) {
    Problem problem = blame_largest_body(scene, model);
    problem.cause += fmt::format(
        " needs {}, and a scene may have at most {:.0e} vertices",
        with_prefix(model.vertex_count() * (working_bytes_per_vertex + host_bytes_per_vertex), "B"),
        most_vertices);
    throw InputError({problem});
  }

  std::vector<Problem> warnings;
  const auto any_sheet = [&](const auto& test) {
    return std::any_of(model.sheets.begin(), model.sheets.end(), test);
  };
  for (const Entry& entry : scene.entries("pin")) {
    const Pin& pin = model.pins[entry.index()];
    if (!any_sheet(
            [&](const Sheet& sheet) { return pin.holds(sheet.nearest(0.5 * (pin.low + pin.high))); })) {
      warnings.push_back(entry.problem("min", "this box holds no vertex"));
    }
  }
  for (const Entry& entry : scene.entries("collider")) {
    const Collider& collider = model.colliders[entry.index()];
    if (any_sheet(
            [&](const Sheet& sheet) { return collider.radius > 0 && sheet.diagonal() > collider.radius; })) {
      warnings.push_back(entry.problem(
          "radius", "the mesh's triangles are larger than this, so the cloth will hover above it"));
    }
    if (any_sheet([&](const Sheet& sheet) { return starts_inside(sheet, collider); })) {
      warnings.push_back(entry.problem(
          "shape", "the cloth starts inside this collider, so its free vertices are moved out first"));
    }
  }
  return warnings;
}

Footprint footprint(const Scene& scene) {
  const Model model = read_model(scene);
  return {.working_bytes = model.vertex_count() * working_bytes_per_vertex,
          .host_bytes = model.vertex_count() * host_bytes_per_vertex,
          .blame = blame_largest_body(scene, model)};
}

}  // namespace warpglass::cloth
