#include "compute/fdtd/grid/tracer.hpp"

#include <algorithm>

namespace warpglass::fdtd {

Geometry::Geometry(const FieldModel& model, double metal_margin, double margin) : model_(model) {
  for (const Object& object : model.objects) {
    const bool is_metal = model.is_metal(object.material);
    const bool takes_edges =
        object.kind == Object::Kind::plate && (!is_metal || !object.averaged || model.like_gprmax());
    solids_.push_back(takes_edges ? nullptr : make_solid(object, is_metal ? metal_margin : margin));
  }
}

void Geometry::wrap_around_walls() {
  walls_ = model_.lines.to_metres(Bounds<double>{{}, model_.grid.cells.as<double>()});
  periods_ = model_.grid.periodic.as<double>() * walls_.size();
}

void Tracer::focus(std::span<const int> candidates, const Bounds<double>& box) {
  const FieldModel& model = geometry_.model();
  const Bounds<double>& walls = geometry_.walls();
  objects.clear();
  base_object = -1;
  base_material = model.background_material;

  // A box that wraps around a periodic wall is taken to span that axis.
  Bounds<double> whole = box;
  for (int axis = 0; axis < 3; ++axis) {
    if (geometry_.periods()[axis] > 0 &&
        (box.low[axis] < walls.low[axis] || box.high[axis] > walls.high[axis])) {
      whole.low[axis] = walls.low[axis];
      whole.high[axis] = walls.high[axis];
    }
  }
  for (auto object = candidates.rbegin(); object != candidates.rend() && base_object < 0; ++object) {
    const Solid* solid = geometry_.solid(*object);
    if (solid == nullptr) {
      continue;
    }
    if (solid->may_cross(whole)) {
      objects.push_back(*object);
    } else if (overlap(whole, model.objects[*object].extent)) {
      const Vec3d center = whole.center();
      chords_.clear();
      solid->cut({2, center, center.z, center.z}, chords_);
      for (const Chord& chord : chords_) {
        if (chord.enter <= center.z && center.z < chord.leave) {
          base_object = *object;
          base_material = chord.material;
        }
      }
    }
  }
  std::reverse(objects.begin(), objects.end());
}

int Tracer::material_at(Vec3d point) {
  const double reach = 0.1 * nudge * geometry_.model().grid.cell;
  return trace({2, point, point.z - reach, point.z + reach}).front().material;
}

std::span<const Interval> Tracer::trace(Segment segment) {
  const Bounds<double>& walls = geometry_.walls();
  const Vec3d periods = geometry_.periods();
  const int axis = segment.axis;
  for (const int across : {next_axis(axis), last_axis(axis)}) {
    double& at = segment.point[across];
    at += at < walls.low[across] ? periods[across] : (at > walls.high[across] ? -periods[across] : 0);
  }
  intervals_.clear();
  if (periods[axis] == 0) {
    trace_piece(segment, 0);
  }
  for (int image = -1; image <= 1 && periods[axis] > 0; ++image) {
    const double shift = image * periods[axis];
    const double from = max(segment.from - shift, walls.low[axis]);
    const double to = min(segment.to - shift, walls.high[axis]);
    if (from < to) {
      trace_piece({axis, segment.point, from, to}, shift);
    }
  }

  std::size_t kept = 0;
  for (std::size_t i = 1; i < intervals_.size(); ++i) {
    if (intervals_[i].material == intervals_[kept].material) {
      intervals_[kept].end = intervals_[i].end;
    } else {
      intervals_[++kept] = intervals_[i];
    }
  }
  return std::span(intervals_).first(std::min(kept + 1, intervals_.size()));
}

void Tracer::trace_piece(const Segment& segment, double shift) {
  const std::size_t first = intervals_.size();
  intervals_.push_back(
      {segment.from, segment.to, base_material, base_object, unit_vector<float>(segment.axis)});
  for (const int object : objects) {
    chords_.clear();
    geometry_.solid(object)->cut(segment, chords_);
    for (const Chord& chord : chords_) {
      if (max(chord.enter, segment.from) < min(chord.leave, segment.to)) {
        paint(chord, object, first);
      }
    }
  }
  for (Interval& piece : std::span(intervals_).subspan(first)) {
    piece.start += shift;
    piece.end += shift;
  }
}

/// Covers the intervals from `first` on with a chord that overlaps them.
void Tracer::paint(const Chord& chord, int object, std::size_t first) {
  const Interval fresh{max(chord.enter, intervals_[first].start), min(chord.leave, intervals_.back().end),
                       chord.material, object, chord.enter_normal};
  painted_.assign(intervals_.begin() + static_cast<std::ptrdiff_t>(first), intervals_.end());
  intervals_.resize(first);
  for (Interval piece : painted_) {
    if (piece.start < fresh.start) {
      piece.end = min(piece.end, fresh.start);
      intervals_.push_back(piece);
    }
  }
  intervals_.push_back(fresh);
  for (Interval piece : painted_) {
    if (piece.end > fresh.end) {
      piece.normal = piece.start < fresh.end ? chord.leave_normal : piece.normal;
      piece.start = max(piece.start, fresh.end);
      intervals_.push_back(piece);
    }
  }
}

}  // namespace warpglass::fdtd
