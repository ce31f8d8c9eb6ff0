#include "compute/fdtd/scene/design.hpp"

#include <algorithm>
#include <map>

#include "compute/core/design/geometry_builder.hpp"
#include "compute/core/units/quantity.hpp"
#include "compute/fdtd/materials/metals.hpp"
#include "compute/fdtd/scene/read_parts.hpp"
#include "compute/fdtd/sources/pass.hpp"

namespace warpglass::fdtd {
namespace {

/// Metals are opaque. Other materials are translucent, each in a colour of its own.
class Palette {
 public:
  Rgba color_of(const Entry& object) {
    constexpr double good_conductivity = 1e4;
    constexpr std::uint8_t translucent = 110;
    constexpr std::array<Rgba, 6> others{
        {{70, 165, 120}, {90, 150, 225}, {225, 150, 150}, {215, 195, 110}, {165, 130, 220}, {90, 195, 205}}};
    constexpr Rgba grey_metal{190, 193, 202};

    const std::string& name = object.text("material");
    const std::optional<Entry> own = object.referent("material");
    if (!own && (name == "pec" || std::ranges::count(metals, name, &Metal::name) > 0)) {
      return name == "copper" ? Rgba{214, 133, 78} : (name == "gold" ? Rgba{226, 186, 74} : grey_metal);
    }
    if (own && !own->error("conductivity") && read_diagonal(*own, "conductivity").x > good_conductivity) {
      return grey_metal;
    }
    const bool is_hole = !own && name == "vacuum";
    Rgba color = is_hole ? guide_color
                         : others.at(order_.try_emplace(name, order_.size()).first->second % others.size());
    color.a = is_hole ? translucent / 2 : translucent;
    return color;
  }

 private:
  std::map<std::string, std::size_t> order_;
};

Bounds<double> corners_of(const Entry& entry) {
  return {entry.vector("min"), entry.vector("max")};
}

/// A box without what reaches far beyond the grid, as a half-space or a 2-D model's boxes do.
Bounds<double> near_grid(const Bounds<double>& box, const FieldModel* model) {
  if (model == nullptr) {
    return box;
  }
  const Bounds<double> near = model->region().grown(0.1 * length(model->region().size()));
  const Bounds<double> part{component_max(box.low, near.low), component_min(box.high, near.high)};
  return max_component(part.low - part.high) > 0 ? box : part;
}

/// An outline from z = 0 to 1.
ShapeMesh prism_of(const Outline& outline) {
  std::vector<Vec3d> corners;
  std::vector<Vec3i> triangles;
  const auto add_quad = [&](std::initializer_list<Vec3d> quad) {
    const auto first = static_cast<int>(corners.size());
    corners.insert(corners.end(), quad);
    triangles.insert(triangles.end(), {{first, first + 1, first + 2}, {first, first + 2, first + 3}});
  };
  const Vec3d up{0, 0, 1};
  const std::vector<Vec3d> parts = outline.trapezoids();
  for (std::size_t i = 0; i < parts.size(); i += 4) {
    add_quad({parts[i + 3], parts[i + 2], parts[i + 1], parts[i]});
    add_quad({parts[i] + up, parts[i + 1] + up, parts[i + 2] + up, parts[i + 3] + up});
  }
  outline.for_each_edge([&](Vec3d from, Vec3d to) { add_quad({from, to, to + up, from + up}); });
  ShapeMesh shape;
  shape.add_triangles(corners, triangles);
  return shape;
}

void draw_object(const Object& object, const FieldModel* model, Rgba color, GeometryBuilder& builder) {
  const auto convert = [&] {
    ShapeMesh shape;
    shape.add_triangles(object.mesh->vertices, object.mesh->triangles);
    return shape;
  };
  switch (object.kind) {
    case Object::Kind::sphere:
      return builder.sphere(object.from, object.radius, color);
    case Object::Kind::box:
    case Object::Kind::plate:
      return builder.box(near_grid(object.drawn, model), color);
    case Object::Kind::cylinder:
    case Object::Kind::wire:
      return builder.cylinder(object.from, object.to, object.radius, color);
    case Object::Kind::mesh:
      return builder.mesh(cached_mesh(object.mesh, 0, convert), object.frame, color);
    case Object::Kind::polygon: {
      // A sheet keeps a little thickness, so that its normals have a direction.
      const double thickness = max(object.heights[1] - object.heights[0], 1e-5 * length(object.drawn.size()));
      return builder.mesh(cached_mesh(object.outline, 0, [&] { return prism_of(*object.outline); }),
                          object.frame * Affine<double>::shifting({0, 0, object.heights[0]}) *
                              Affine<double>::scaling({1, 1, thickness}),
                          color);
    }
    default:
      return builder.box(object.drawn, {225, 150, 150, 50});
  }
}

void draw_gap(const Entry& gap, Rgba color, GeometryBuilder& builder) {
  if (gap.text("axis") == "auto") {
    builder.arrow(gap.vector("from"), gap.vector("to"), color);
    return;
  }
  const Bounds<double> box = Bounds<double>{}.with(gap.vector("from")).with(gap.vector("to"));
  const Vec3d half =
      0.5 * (gap.vector("to") - gap.vector("from")) * unit_vector<double>(gap.choice<int>("axis"));
  builder.box(box, {color.r, color.g, color.b, 150});
  builder.arrow(box.center() - half, box.center() + half, color);
}

void draw_source(const Entry& source, const FieldModel* model, GeometryBuilder& builder) {
  const auto kind = source.choice<Source::Kind>("kind");
  if (kind == Source::Kind::plane_wave) {
    builder.incoming(source.vector("direction"), source.vector("polarization"), source_color);
  } else if (kind == Source::Kind::port) {
    draw_gap(source, source_color, builder);
  } else if (kind == Source::Kind::mode || kind == Source::Kind::beam) {
    const Bounds<double> sheet =
        model != nullptr ? model->sources[source.index()].port.drawn : corners_of(source);
    builder.region(sheet, {source_color.r, source_color.g, source_color.b, 70}, false);
    builder.direction(kind == Source::Kind::beam ? source.vector("position") : sheet.center(),
                      source.vector("direction"), source_color);
  } else {
    builder.direction(source.vector("position"), source.vector("polarization"), source_color);
  }
}

void draw_monitor(const Entry& monitor, GeometryBuilder& builder) {
  const auto has = [&](const char* key) { return monitor.applies(monitor.parameter(key)); };
  if (has("position")) {
    builder.dot(monitor.vector("position"), monitor_color);
  } else if (has("from")) {
    builder.line(monitor.vector("from"), monitor.vector("to"), monitor_color);
  } else if (has("offset")) {
    Bounds<double> plane = corners_of(monitor);
    plane.low[monitor.choice<int>("axis")] = plane.high[monitor.choice<int>("axis")] =
        monitor.number("offset");
    builder.region(plane, {monitor_color.r, monitor_color.g, monitor_color.b, 40}, false);
  } else if (has("min")) {
    builder.region(corners_of(monitor), monitor_color, true);
  } else if (monitor.text("kind") != "port" && monitor.text("kind") != "network") {
    builder.region(Bounds<double>{{}, {}}.grown(any_coordinate.high), monitor_color, true);
  }
}

SceneGeometry geometry(const Scene& scene, bool is_valid) {
  const std::optional<FieldModel> model = is_valid ? std::optional(read_model(scene)) : std::nullopt;
  GeometryBuilder builder(scene, 2);
  Palette palette;
  builder.for_each("object", [&](const Entry& object) {
    const Rgba color = object.applies(object.parameter("material")) ? palette.color_of(object) : Rgba{};
    for (const Object& copy : copies_of(object, read_shape(object))) {
      draw_object(copy, model ? &*model : nullptr, color, builder);
    }
  });
  builder.for_each("element", [&](const Entry& element) { draw_gap(element, light_color, builder); });
  builder.for_each("source",
                   [&](const Entry& source) { draw_source(source, model ? &*model : nullptr, builder); });
  builder.for_each("monitor", [&](const Entry& monitor) { draw_monitor(monitor, builder); });
  builder.for_each("refine", [&](const Entry& box) { builder.outline(corners_of(box), light_color); });
  builder.for_each("grid", [&](const Entry& /*grid*/) {
    if (model) {
      builder.outline(model->region(), guide_color);
    }
  });

  SceneGeometry geometry = std::move(builder).finish();
  for (int axis = 0; axis < 3 && model; ++axis) {
    for (int node = model->interior().low[axis]; node <= model->interior().high[axis]; ++node) {
      geometry.grid_lines.at(axis).push_back(model->lines[axis].position(node));
    }
  }
  return geometry;
}

/// About a second's work: the limits are cell-steps, on a laptop's CPU and a modest GPU.
bool is_quick(const Scene& scene, bool on_gpu) {
  const FieldModel model = read_model(scene);
  const double work = model.grid.count() / model.folding.copies() *
                      static_cast<double>(model.expected_steps) *
                      static_cast<double>(plan_passes(model).size());
  return !model.sources.empty() && work < (on_gpu ? 5e9 : 2e8);
}

bool is_spatial(const Scene& scene) {
  const std::string& layout = scene.entry("view").text("layout");
  return layout == "all" || layout == "volume";
}

/// The band of the sources other than an item. It is zeros if none has one yet.
std::array<double, 2> band_around(const Scene& scene, const Entry& item) {
  std::vector<Source> sources;
  for (const Entry& source : scene.entries("source")) {
    const auto is_right = [&](const auto& pair) { return !source.error(pair.first); };
    try {
      if (source.path() != item.path() && std::ranges::all_of(source.record().values, is_right)) {
        sources.push_back(read_source(source));
      }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): validation reports it
    }
  }
  return band_of_sources(sources);
}

/// A new plate or wire is of metal, and a new fractal box of vacuum.
void adapt_material(Scene& scene, const Entry& item, const std::vector<std::string>& keys) {
  const std::string& shape = item.section().key == "object" ? item.text("shape") : item.section().key;
  if (shape == "fractal" && item.text("materials").empty() && std::ranges::count(keys, "materials") > 0) {
    scene.set(item.path("materials"), "1=vacuum");
  }
  if ((shape == "plate" || shape == "wire") && std::ranges::count(keys, "material") > 0) {
    scene.set(item.path("material"), shape == "plate" ? "copper" : "pec");
  }
}

/// A new object takes a material that suits its shape, and a new monitor or source the frequencies of the
/// sources that are there.
void adapt_defaults(Scene& scene, const Entry& item, const std::vector<std::string>& keys) {
  constexpr double sweep_points = 201;
  const auto [low, high] = band_around(scene, item);
  const double middle = units::snapped(0.5 * (low + high));
  const bool is_band = low < high;
  adapt_material(scene, item, keys);
  for (const std::string& key : high > 0 ? keys : std::vector<std::string>()) {
    if (key == "frequencies") {
      const std::string& kind = item.text("kind");
      const bool sweeps =
          is_band && (kind == "port" || kind == "network" || kind == "flux" || kind == "cross_section");
      scene.set(item.path(key), sweeps ? Numbers{std::max(low, high / 100), high} : Numbers{middle});
      scene.set(item.path("sweep"), sweeps ? sweep_points : 0.0);
    } else if (key == "band" && item.section().key == "source") {
      scene.set(item.path(key), is_band ? Numbers{low, high} : Numbers{0.5 * middle, 1.5 * middle});
    } else if (key == "frequency") {
      scene.set(item.path(key), middle);
    }
  }
}

}  // namespace

const Design& design() {
  static const Design fields{.geometry = geometry,
                             .keys = {.points = {"center", "from", "to", "position", "translate"},
                                      .directions = {"direction", "polarization"},
                                      .corners = {"min", "max"},
                                      .ends = {"from", "to"},
                                      .rotation = "rotate",
                                      .sizes = {"scale", "voxel"},
                                      .radius = "radius",
                                      .offset_and_axis = {"offset", "axis"}},
                             .is_quick = is_quick,
                             .is_spatial = is_spatial,
                             .adapt_defaults = adapt_defaults};
  return fields;
}

}  // namespace warpglass::fdtd
