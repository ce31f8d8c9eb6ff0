#include "compute/fdtd/mesher/interfaces.hpp"

#include <algorithm>
#include <map>

#include "compute/core/device/parallel.hpp"
#include "compute/fdtd/grid/tracer.hpp"

namespace warpglass::fdtd {
namespace {

/// A mesh is probed at its largest triangles that lie across an axis.
constexpr std::size_t max_probed_triangles = 2000;

Bounds<double> intersection(const Bounds<double>& a, const Bounds<double>& b) {
  return {component_max(a.low, b.low), component_min(a.high, b.high)};
}

/// Nine points on each face: its middle, and just inside its rim.
void probe_box(const Bounds<double>& box, double inset, std::vector<Interface>& probes) {
  for (int face = 0; face < 6; ++face) {
    for (int i = 0; i < 9; ++i) {
      Interface probe{.axis = face / 2, .point = face % 2 == 0 ? box.low : box.high, .is_flat = true};
      for (const auto& [across, place] :
           {std::pair{next_axis(face / 2), i / 3}, {last_axis(face / 2), i % 3}}) {
        probe.point[across] = box.center()[across] + (place - 1) * max(0.5 * box.size()[across] - inset, 0.0);
      }
      probes.push_back(probe);
    }
  }
}

void probe_cylinder(const Object& cylinder, std::vector<Interface>& probes) {
  const Vec3d along = absolute(normalized(cylinder.to - cylinder.from));
  for (int axis = 0; axis < 3; ++axis) {
    for (const double side : {-1, 1}) {
      const Vec3d offset =
          side * cylinder.radius * unit_vector<double>(along[axis] > 0.5 ? next_axis(axis) : axis);
      if (along[axis] > 1 - 1e-9) {
        const Vec3d end = side < 0 ? cylinder.from : cylinder.to;
        probes.push_back({.axis = axis, .point = end, .is_flat = true});
        probes.push_back({.axis = axis, .point = end + 0.99 * offset, .is_flat = true});
      } else if (along[axis] < 1e-9) {
        probes.push_back({.axis = axis, .point = 0.5 * (cylinder.from + cylinder.to) + offset});
      }
    }
  }
}

/// A triangle of a finely divided curve may lie across an axis by chance, so flat faces must be a fair size.
void probe_mesh(const Object& object, std::vector<Interface>& probes) {
  constexpr double least_share = 2e-3;
  std::vector<std::pair<double, Interface>> found;
  std::map<std::pair<int, std::int64_t>, double> areas;
  const double rounding = 1e-6 * object.drawn.reach();
  const auto plane_of = [&](const Interface& probe) {
    return std::pair{probe.axis, std::llround(probe.point[probe.axis] / (10 * rounding))};
  };
  for (const auto& corners : object.mesh->triangles) {
    const auto corner = [&](int i) { return object.place_of(object.mesh->vertices[corners[i]]); };
    const Vec3d size = Bounds<double>{}.with(corner(0)).with(corner(1)).with(corner(2)).size();
    const double area = 0.5 * length(cross(corner(1) - corner(0), corner(2) - corner(0)));
    for (int axis = 0; axis < 3; ++axis) {
      if (size[axis] <= rounding && area > 0) {
        found.emplace_back(
            area,
            Interface{.axis = axis, .point = (corner(0) + corner(1) + corner(2)) / 3.0, .is_flat = true});
        areas[plane_of(found.back().second)] += area;
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(), &std::pair<double, Interface>::first);
  for (auto& [area, probe] : std::span(found).first(std::min(found.size(), max_probed_triangles))) {
    const Vec3d size = object.drawn.size();
    probe.is_flat =
        areas[plane_of(probe)] > least_share * size[next_axis(probe.axis)] * size[last_axis(probe.axis)];
    probes.push_back(probe);
  }
}

/// A polygon is probed at its longest edges: on the sides that lie across an axis, and just inside them on
/// its two ends.
void probe_polygon(const Object& object, double inset, std::vector<Interface>& probes) {
  constexpr std::size_t max_probed_edges = 2000;
  std::vector<std::pair<Vec3d, Vec3d>> edges;
  object.outline->for_each_edge([&](Vec3d from, Vec3d to) { edges.emplace_back(from, to); });
  std::ranges::stable_sort(edges, std::greater(),
                           [](const auto& edge) { return length(edge.second - edge.first); });
  edges.resize(std::min(edges.size(), max_probed_edges));
  const std::unique_ptr<Solid> solid = make_solid(object, inset);
  const double mean_width = 2 * object.outline->area() / object.outline->perimeter();
  const Vec3d level{0, 0, 0.5 * (object.heights[0] + object.heights[1])};
  std::vector<Chord> chords;
  for (const auto& [from, to] : edges) {
    const Vec3d middle = object.place_of(0.5 * (from + to) + level);
    const Vec3d inward = object.frame.vector(normalized(Vec3d{from.y - to.y, to.x - from.x, 0}));
    const int across = std::abs(inward[next_axis(object.axis)]) > std::abs(inward[last_axis(object.axis)])
                           ? next_axis(object.axis)
                           : last_axis(object.axis);
    Interface probe{.axis = across, .point = middle, .is_flat = true, .width = mean_width};
    // The short edges of a finely divided curve lie across an axis only by chance.
    if (std::abs(inward[across]) > 1 - 1e-12 && length(to - from) > 0.2 * mean_width) {
      chords.clear();
      solid->cut({across, middle, middle[across], middle[across]}, chords);
      for (const Chord& chord : chords) {
        probe.width = chord.enter <= middle[across] && middle[across] <= chord.leave
                          ? chord.leave - chord.enter
                          : probe.width;
      }
      probes.push_back(probe);
    }
    probe.axis = object.axis;
    probe.point += inset * inward;
    probe.rim = Bounds<double>{}.with(object.place_of(from)).with(object.place_of(to));
    for (const Vec3d& end : {object.drawn.low, object.drawn.high}) {
      probe.point[object.axis] = end[object.axis];
      probes.push_back(probe);
    }
  }
}

std::vector<Interface> probes_of(const Object& object, const Bounds<double>& region, double inset) {
  std::vector<Interface> probes;
  if (object.has_flat_faces()) {
    probe_box(intersection(object.drawn, region), inset, probes);
  } else if (object.kind == Object::Kind::cylinder) {
    probe_cylinder(object, probes);
  } else if (object.axis >= 0) {
    probe_polygon(object, inset, probes);
  } else if (object.kind == Object::Kind::mesh) {
    probe_mesh(object, probes);
  }
  for (int pole = 0; pole < 6 && object.kind == Object::Kind::sphere; ++pole) {
    probes.push_back(
        {.axis = pole / 2,
         .point = object.from + (pole % 2 == 0 ? -1 : 1) * object.radius * unit_vector<double>(pole / 2)});
  }
  return probes;
}

/// Describes the boundary after interval `i`.
void describe(const FieldModel& model, const Bounds<double>& region, std::span<const Interval> line,
              std::size_t i, Interface& probe) {
  const auto is_metal = [&](std::size_t index) { return model.is_metal(line[index].material); };
  probe.of_metal = is_metal(i) || is_metal(i + 1);
  probe.touches_object = line[i].object >= 0 && line[i + 1].object >= 0;
  const double position = line[i].end;
  if (!probe.of_metal) {
    if (line[i].object == probe.object && i > 0) {
      probe.layer = line[i].start - position;
    } else if (line[i + 1].object == probe.object && i + 2 < line.size()) {
      probe.layer = line[i + 1].end - position;
    }
    return;
  }
  const bool is_up = is_metal(i);
  const std::ptrdiff_t step = is_up ? 1 : -1;
  for (auto j = static_cast<std::ptrdiff_t>(i) + (is_up ? 1 : 0); j >= 0 && j < std::ssize(line); j += step) {
    if (is_metal(j)) {
      probe.gap = (is_up ? line[j].start : line[j].end) - position;
      probe.facing = line[j].object;
      return;
    }
  }
  const int axis = probe.axis;
  const double end = is_up ? line.back().end : line.front().start;
  if (!model.grid.periodic[axis] && !model.folding.magnetic_high[axis] &&
      (is_up ? model.grid.high_layers() : model.grid.layers)[axis] == 0 &&
      end == (is_up ? region.high : region.low)[axis]) {
    probe.gap = end - position;
  }
}

}  // namespace

std::vector<Interface> find_interfaces(const FieldModel& model, const Bounds<double>& region, double reach) {
  // Metal grows a little, so that sheets have two faces and faces that were meant to touch do.
  const double margin = 1e-6 * min(max_component(region.size()), 10 * reach);
  FieldModel drawn{.materials = model.materials, .background_material = model.background_material};
  drawn.objects = model.objects;
  for (Object& object : drawn.objects) {
    object.extent = object.drawn;
  }
  const Geometry geometry(drawn, margin, 0);

  std::vector<std::vector<Interface>> found(model.objects.size());
  parallel_for(std::ssize(found), 1, [&](std::int64_t index, std::int64_t /*end*/) {
    const Object& object = model.objects[index];
    if (!overlap(object.drawn, region) || object.is_extension) {
      return;
    }
    Tracer tracer(geometry);
    std::vector<int> neighbors;
    for (int other = 0; other < std::ssize(model.objects); ++other) {
      if (geometry.solid(other) != nullptr &&
          overlap(model.objects[other].drawn, object.drawn.grown(reach))) {
        neighbors.push_back(other);
      }
    }
    tracer.objects = neighbors;
    for (Interface probe : probes_of(object, region, 10 * margin)) {
      const int axis = probe.axis;
      const double position = probe.point[axis];
      if (!overlap({probe.point, probe.point}, region.grown(margin))) {
        continue;
      }
      const auto line = tracer.trace({axis, probe.point, max(position - reach, region.low[axis]),
                                      min(position + reach, region.high[axis])});
      probe.object = static_cast<int>(index);
      for (std::size_t i = 0; i + 1 < line.size(); ++i) {
        const bool joins_metals = model.is_metal(line[i].material) && model.is_metal(line[i + 1].material);
        if (std::abs(line[i].end - position) <= 3 * margin && !joins_metals) {
          describe(model, region, line, i, found[index].emplace_back(probe));
        }
      }
    }
  });
  std::vector<Interface> all;
  for (const std::vector<Interface>& own : found) {
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

}  // namespace warpglass::fdtd
