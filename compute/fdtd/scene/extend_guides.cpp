#include <algorithm>

#include "compute/fdtd/grid/solids.hpp"
#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

/// The boxes that continue an object which lies in the port's plane, or is upright and crosses it.
std::vector<Bounds<double>> footprints_at(const Object& object, const Port& port, double just_ahead) {
  if (object.has_flat_faces()) {
    return {object.drawn};
  }
  if (object.kind != Object::Kind::polygon || object.axis < 0 || object.axis == port.axis) {
    return {};
  }
  const int across = 3 - port.axis - object.axis;
  Vec3d point = object.drawn.center();
  point[port.axis] = just_ahead;
  std::vector<Chord> chords;
  make_solid(object, 1e-12 * object.drawn.reach())
      ->cut({across, point, object.drawn.low[across], object.drawn.high[across]}, chords);
  std::vector<Bounds<double>> boxes;
  for (const Chord& chord : chords) {
    if (chord.leave > port.drawn.low[across] && chord.enter < port.drawn.high[across]) {
      Bounds<double>& box = boxes.emplace_back(object.drawn);
      box.low[across] = chord.enter;
      box.high[across] = chord.leave;
    }
  }
  return boxes;
}

void add_extensions(const Object& object, const Port& port, double reach, std::vector<Object>& objects) {
  const int axis = port.axis;
  const double plane = port.drawn.low[axis];
  Bounds<double> ahead = port.drawn;
  ahead.low[axis] = ahead.high[axis] = plane + 1e-9 * port.sign * reach;
  if (!overlap(object.drawn, ahead)) {
    return;
  }
  const double start = ahead.low[axis];
  const auto [low, high] = std::minmax({start, plane - port.sign * reach});
  const auto add = [&, low = low, high = high](Object extension) {
    extension.drawn.low[axis] = low;
    extension.drawn.high[axis] = high;
    extension.extent = extension.drawn;
    extension.is_extension = true;
    objects.push_back(std::move(extension));
  };
  for (const Bounds<double>& box : footprints_at(object, port, start)) {
    add({.entry = object.entry, .material = object.material, .averaged = object.averaged, .drawn = box});
    objects.back().kind = object.kind == Object::Kind::plate ? object.kind : Object::Kind::box;
  }
  Object copy = object;
  const bool is_rod = object.kind == Object::Kind::cylinder || object.kind == Object::Kind::wire;
  if (is_rod && std::abs(normalized(object.to - object.from)[axis]) > 1 - 1e-9) {
    copy.from[axis] = low;
    copy.to[axis] = high;
    add(std::move(copy));
  } else if (object.kind == Object::Kind::polygon && object.axis == axis) {
    const auto height = [&](double position) {
      return (position - object.frame.shift[axis]) * object.frame.z[axis];
    };
    copy.heights = {min(height(low), height(high)), max(height(low), height(high))};
    add(std::move(copy));
  }
}

}  // namespace

void extend_guides(FieldModel& model) {
  if (std::ranges::none_of(model.sources, &Source::extends_guide)) {
    return;
  }
  // The grid ends within a few wavelengths of the model, unless its size is given.
  const double reach = 100 * light_speed / model.band[1];
  std::vector<Object> objects;
  for (const Object& object : model.objects) {
    objects.push_back(object);
    for (const Source& source : model.sources) {
      if (source.extends_guide) {
        add_extensions(object, source.port, reach, objects);
      }
    }
  }
  model.objects = std::move(objects);
}

}  // namespace warpglass::fdtd
