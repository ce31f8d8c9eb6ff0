#include "compute/core/design/geometry_builder.hpp"

#include <algorithm>

#include "compute/core/text.hpp"

namespace warpglass {
namespace {

// Symbols' sizes, as fractions of the scene's radius.
constexpr double dot_share = 0.016;
constexpr double line_share = 0.004;
constexpr double arrow_share = 0.2;

/// With more shapes than this, round ones get coarse meshes.
constexpr std::size_t max_smooth_shapes = 300;

/// Maps the unit cylinder onto a rod.
Affine<double> along(Vec3d from, Vec3d to, double radius) {
  const Tangents across(from == to ? Vec3d{0, 0, 1} : normalized(to - from));
  return {radius * across.first, radius * across.second, to - from, from};
}

Affine<double> filling(const Bounds<double>& box) {
  return Affine<double>::shifting(box.low) * Affine<double>::scaling(box.size());
}

Bounds<double> between(Vec3d from, Vec3d to) {
  return Bounds<double>{}.with(from).with(to);
}

bool is_drawable(const Entry& entry) {
  const auto& values = entry.record().values;
  const auto hidden = values.find("hidden");
  return (hidden == values.end() || hidden->second != Value(true)) &&
         std::ranges::none_of(values, [&](const auto& pair) { return entry.error(pair.first).has_value(); });
}

}  // namespace

GeometryBuilder::GeometryBuilder(const Scene& scene, int up_axis) : scene_(scene) {
  geometry_.up_axis = up_axis;
}

void GeometryBuilder::for_each(std::string_view section, const std::function<void(const Entry&)>& draw) {
  for (const Entry& entry : scene_.entries(section)) {
    item_ = entry.path();
    try {
      if (is_drawable(entry)) {
        draw(entry);
      }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): validation reports it
    }
  }
  item_.clear();
}

void GeometryBuilder::add(const SharedMesh& mesh, const Affine<double>& placement, Rgba color, Role role,
                          const Bounds<double>& bounds) {
  if (!is_full()) {
    geometry_.shapes.push_back({item_, mesh, placement, color, role, bounds});
  }
}

void GeometryBuilder::defer(const Bounds<double>& bounds, std::function<void()> draw) {
  geometry_.bounds = geometry_.bounds.with(bounds);
  deferred_.emplace_back(item_, std::move(draw));
}

void GeometryBuilder::mesh(const SharedMesh& mesh, const Affine<double>& placement, Rgba color) {
  if (!mesh->bounds.is_empty()) {
    add(mesh, placement, color, Role::solid, mesh->bounds.moved(placement));
    geometry_.bounds = geometry_.bounds.with(mesh->bounds.moved(placement));
  }
}

void GeometryBuilder::box(const Bounds<double>& box, Rgba color) {
  mesh(unit_cube(), filling(between(box.low, box.high)), color);
}

void GeometryBuilder::sphere(Vec3d center, double radius, Rgba color) {
  mesh(unit_sphere(), Affine<double>::shifting(center) * Affine<double>::scaling({radius, radius, radius}),
       color);
}

void GeometryBuilder::cylinder(Vec3d from, Vec3d to, double radius, Rgba color) {
  const Bounds<double> bounds = unit_cylinder()->bounds.moved(along(from, to, radius));
  has_rods_ = true;
  defer(bounds, [=, this] {
    add(unit_cylinder(), along(from, to, std::max(radius, line_share * radius_)), color, Role::solid, bounds);
  });
}

void GeometryBuilder::outline(const Bounds<double>& box, Rgba color) {
  outlines_ = outlines_.with(box);
  add(unit_cube_edges(), filling(box), color, Role::backdrop, box);
}

void GeometryBuilder::region(const Bounds<double>& box, Rgba color, bool only_outline) {
  defer({}, [=, this] {
    const Bounds<double> near = geometry_.bounds.grown(0.1 * radius_).with(outlines_);
    Bounds<double> shown = box;
    for (int axis = 0; axis < 3; ++axis) {
      if (box.low[axis] <= near.high[axis] && box.high[axis] >= near.low[axis]) {
        shown.low[axis] = std::max(box.low[axis], near.low[axis]);
        shown.high[axis] = std::min(box.high[axis], near.high[axis]);
      }
    }
    add(only_outline ? unit_cube_edges() : unit_cube(), filling(shown), color, Role::backdrop, shown);
  });
}

void GeometryBuilder::plane(Vec3d point, Vec3d normal, Rgba color) {
  defer({}, [=, this] {
    const Vec3d middle =
        geometry_.bounds.center() - warpglass::dot(geometry_.bounds.center() - point, normal) * normal;
    const Tangents across(normal);
    const Vec3d first = 2.4 * radius_ * across.first;
    const Vec3d second = 2.4 * radius_ * across.second;
    add(unit_cube(), {first, second, {}, middle - 0.5 * (first + second)}, color, Role::backdrop,
        {middle, middle});
  });
}

void GeometryBuilder::dot(Vec3d point, Rgba color) {
  defer({point, point}, [=, this] {
    const double radius = dot_share * radius_;
    add(unit_sphere(), Affine<double>::shifting(point) * Affine<double>::scaling({radius, radius, radius}),
        color, Role::marker, {point, point});
  });
}

void GeometryBuilder::line(Vec3d from, Vec3d to, Rgba color) {
  defer(between(from, to), [=, this] {
    add(unit_cylinder(), along(from, to, line_share * radius_), color, Role::marker, between(from, to));
  });
}

void GeometryBuilder::add_arrow(Vec3d from, Vec3d to, Rgba color, const Bounds<double>& bounds) {
  const Vec3d neck = to - std::min(0.6 * length(to - from), 4 * dot_share * radius_) * normalized(to - from);
  add(unit_cylinder(), along(from, neck, 2 * line_share * radius_), color, Role::marker, bounds);
  add(unit_cone(), along(neck, to, 1.3 * dot_share * radius_), color, Role::marker, bounds);
}

void GeometryBuilder::arrow(Vec3d from, Vec3d to, Rgba color) {
  defer(between(from, to), [=, this] { add_arrow(from, to, color, between(from, to)); });
}

void GeometryBuilder::direction(Vec3d point, Vec3d direction, Rgba color) {
  defer({point, point}, [=, this] {
    const Vec3d half = 0.5 * arrow_share * radius_ * normalized(direction);
    add_arrow(point - half, point + half, color, {point, point});
  });
}

void GeometryBuilder::incoming(Vec3d direction, Vec3d across, Rgba color) {
  defer({}, [=, this] {
    const Vec3d tail = geometry_.bounds.center() - 1.15 * radius_ * normalized(direction);
    add_arrow(tail, tail + 1.5 * arrow_share * radius_ * normalized(direction), color, {tail, tail});
    if (across != Vec3d{}) {
      add_arrow(tail, tail + 0.7 * arrow_share * radius_ * normalized(across), light_color, {tail, tail});
    }
  });
}

void GeometryBuilder::camera(const Camera& camera, double aspect, Rgba color) {
  const Vec3d eye = camera.position.as<double>();
  defer({eye, eye}, [=, this] {
    const double depth = arrow_share * radius_ / std::max(1.0, aspect * camera.tan_half_fov);
    const auto corner = [&](int index) {
      const Vec3d sideways = ((index + 1) % 4 < 2 ? -aspect : aspect) * camera.right.as<double>() +
                             (index % 4 < 2 ? 1 : -1) * camera.up.as<double>();
      return eye + depth * (camera.forward.as<double>() + camera.tan_half_fov * sideways);
    };
    for (int index = 0; index < 4; ++index) {
      for (const Vec3d from : {eye, corner(index + 1)}) {
        add(unit_cylinder(), along(from, corner(index), 0.6 * line_share * radius_), color, Role::marker,
            {eye, eye});
      }
    }
  });
}

SceneGeometry GeometryBuilder::finish() && {
  constexpr double radius_of_nothing = 0.05;
  Bounds<double>& bounds = geometry_.bounds;
  const bool has_solids = std::ranges::count(geometry_.shapes, Role::solid, &SceneShape::role) > 0;
  bounds = has_solids || has_rods_ ? bounds : bounds.with(outlines_);
  if (bounds.is_empty() || bounds.low == bounds.high) {
    bounds = (bounds.is_empty() ? bounds.with(Vec3d{}) : bounds).grown(radius_of_nothing);
  }
  radius_ = 0.5 * length(bounds.size());
  for (const auto& [item, draw] : deferred_) {
    item_ = item;
    draw();
  }

  for (SceneShape& shape : geometry_.shapes) {
    // What is large in the scene stays smooth.
    if (geometry_.shapes.size() > max_smooth_shapes && length(shape.placement.x) < 0.1 * radius_) {
      shape.mesh = shape.mesh == unit_sphere() ? unit_sphere(true) : shape.mesh;
      shape.mesh = shape.mesh == unit_cylinder() ? unit_cylinder(true) : shape.mesh;
    }
  }
  geometry_.note = is_full() ? "Only the first " + count_text(max_shapes) + " shapes are drawn." : "";
  return std::move(geometry_);
}

}  // namespace warpglass
