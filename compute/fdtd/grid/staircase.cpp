#include "compute/fdtd/grid/staircase.hpp"

#include <algorithm>

namespace warpglass::fdtd {
namespace {

constexpr int center_line = 12;
constexpr int first_face_line = 13;

}  // namespace

Palette::Palette(const Geometry& geometry, bool unmixed) : geometry_(geometry) {
  const FieldModel& model = geometry.model();

  // The corners of a tiny tetrahedron, which any axis plane through its centre halves.
  constexpr std::array<Vec3d, 4> corners{{{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}}};
  const auto add = [&](Vec3 place, Vec3d corner, Vec3d free) {
    corner = unmixed ? corners[0] : corner;
    offsets_.push_back(model.like_gprmax() ? Offset{place.as<double>() + 0.5 * free * corner}
                                           : Offset{place.as<double>(), nudge * model.grid.cell * corner});
  };
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3d free = Vec3d{1, 1, 1} - unit_vector<double>(axis);
    std::array ordered = corners;
    if (model.like_gprmax()) {
      // Of one object's voxels, the first here takes the edge. For gprMax that is the last by x, then y, then
      // z.
      std::ranges::sort(ordered, std::greater(),
                        [&](Vec3d corner) { return dot(corner * free, Vec3d{4, 2, 1}); });
    }
    for (const Vec3d corner : ordered) {
      add(stagger(axis), corner, free);
    }
  }
  add({0.5, 0.5, 0.5}, corners[0], {});
  if (std::ranges::any_of(model.materials, &Material::is_magnetic)) {
    for (int face = 0; face < 6; ++face) {
      add(stagger(3 + face / 2), (face % 2 == 0 ? 1 : -1) * corners[0], unit_vector<double>(face / 2));
    }
  }

  wire_edges_.resize(model.grid.cells.x);
  for (int object = 0; object < std::ssize(model.objects); ++object) {
    if (model.objects[object].kind == Object::Kind::wire) {
      for (const Edge& edge : edges_of_wire(model.objects[object], model)) {
        wire_edges_.at(edge.node.x).push_back({edge.node.y, object, edge.axis, edge.node.z});
      }
    }
  }
  for (std::vector<WireEdge>& plane : wire_edges_) {
    std::ranges::stable_sort(plane, {}, &WireEdge::y);
  }
}

Staircase::Staircase(const Palette& palette, std::vector<std::uint8_t>& used)
    : palette_(palette),
      model_(palette.geometry_.model()),
      grid_(model_.grid),
      used_(used),
      background_{0, static_cast<std::uint16_t>(model_.background_material)},
      lines_(palette.offsets_.size(), std::vector<PointMaterial>(grid_.cells.z, background_)),
      last_rigid_(model_.like_gprmax() ? lines_.size() : 0, lines_.front()) {}

void Staircase::paint_row(int x, int y, std::span<const int> objects) {
  row_ = {x, y, 0};
  breaks_ = {0, 1, grid_.cells.z};
  const auto in_row = std::ranges::equal_range(palette_.wire_edges_[x], y, {}, &Palette::WireEdge::y);
  for (int line = 0; line < std::ssize(lines_); ++line) {
    if (painted_) {
      std::fill(lines_[line].begin(), lines_[line].end(), background_);
    }
    if (painted_ && !last_rigid_.empty()) {
      last_rigid_[line] = lines_[line];
    }
    std::span<const Palette::WireEdge> wires(in_row.begin(), in_row.end());
    for (const int object : objects) {
      paint_wires(line, object, wires);
      if (palette_.geometry_.solid(object) != nullptr) {
        paint(line, object);
      } else if (line < center_line ||
                 (line > center_line && model_.objects[object].kind == Object::Kind::edges)) {
        paint_edges(line, object);
      }
    }
    paint_wires(line, static_cast<int>(model_.objects.size()), wires);
  }
  painted_ = breaks_.size() > 3;
  std::sort(breaks_.begin(), breaks_.end());
  breaks_.erase(std::unique(breaks_.begin(), breaks_.end()), breaks_.end());
}

void Staircase::paint(int line, int object) {
  // On a periodic axis, a sample below node 0 belongs at the far end.
  auto [offset, shift] = palette_.offsets_[line];
  // gprMax gives a flat polygon the edges of the faces whose centres are in it.
  if (const int normal = model_.objects[object].axis; is_flat_for_gprmax(model_.objects[object])) {
    if (line >= center_line || line / 4 == normal) {
      return;
    }
    offset[normal] = 0;
  }
  Vec3d start = row_.as<double>() + offset;
  const auto wraps = [&, shift = shift](int axis) {
    return grid_.periodic[axis] && (start[axis] < 0 || (start[axis] == 0 && shift[axis] < 0));
  };
  for (int axis = 0; axis < 2; ++axis) {
    start[axis] += wraps(axis) ? grid_.cells[axis] : 0;
  }
  const Axis& along = model_.lines[2];
  const int length = grid_.cells.z;
  chords_.clear();
  palette_.geometry_.solid(object)->cut(
      {2, model_.lines.to_metres(start) + shift, along.position(-1), along.position(length + 1)}, chords_);

  const bool first_wraps = wraps(2);
  const auto first_from = [&](double z) {
    return static_cast<int>(clamped(std::ceil(z - start.z), first_wraps ? 1.0 : 0.0, 1.0 * length));
  };
  for (const Chord& chord : chords_) {
    const PointMaterial paint{static_cast<std::uint16_t>(object + 1),
                              static_cast<std::uint16_t>(chord.material)};
    const double enter = along.place(chord.enter - shift.z);
    const double leave = along.place(chord.leave - shift.z);
    if (enter < leave) {
      fill(line, first_from(enter), first_from(leave), paint);
    }
    if (first_wraps && enter <= start.z + length && start.z + length < leave) {
      fill(line, 0, 1, paint);
    }
  }
}

/// Paints the edges of the wires that come before an object, and drops them from the list.
void Staircase::paint_wires(int line, int before_object, std::span<const Palette::WireEdge>& edges) {
  for (; !edges.empty() && edges.front().object < before_object; edges = edges.subspan(1)) {
    if (const Palette::WireEdge& edge = edges.front(); edge.axis == line / 4) {
      fill(line, edge.z, edge.z + 1,
           {static_cast<std::uint16_t>(edge.object + 1),
            static_cast<std::uint16_t>(model_.objects[edge.object].material)});
    }
  }
}

/// Paints single edges, or a plate that takes whole edges.
void Staircase::paint_edges(int line, int object) {
  const Object& thin = model_.objects[object];
  const int axis = line / 4;
  const PointMaterial paint{static_cast<std::uint16_t>(object + 1),
                            static_cast<std::uint16_t>(thin.material)};
  if (thin.kind == Object::Kind::edges) {
    const Voxels& labels = *thin.edge_labels.at(line < center_line ? axis : 3 + (line - first_face_line) / 2);
    for (int z = 0; z < grid_.cells.z; ++z) {
      const std::uint16_t label = labels.at(Vec3i{row_.x, row_.y, z} - nearest_node(thin.bounds.low));
      if (label != Voxels::empty) {
        fill(line, z, z + 1, {paint.object, static_cast<std::uint16_t>(thin.material_of_label[label])});
      }
    }
    return;
  }
  const Vec3d low = thin.bounds.low;
  const Vec3d last = thin.bounds.high - unit_vector<double>(axis);
  if (row_.x >= low.x && row_.x <= last.x && row_.y >= low.y && row_.y <= last.y && low.z <= last.z) {
    const auto inside = [&](double z) { return static_cast<int>(clamped(z, 0.0, 1.0 * grid_.cells.z)); };
    fill(line, inside(low.z), inside(last.z + 1), paint);
  }
}

void Staircase::fill(int line, int first, int end, PointMaterial paint) {
  std::fill(lines_[line].begin() + first, lines_[line].begin() + end, paint);
  if (!last_rigid_.empty() && is_rigid(paint)) {
    std::fill(last_rigid_[line].begin() + first, last_rigid_[line].begin() + end, paint);
  }
  breaks_.insert(breaks_.end(), {first, end});
}

bool Staircase::is_flat_for_gprmax(const Object& object) const {
  return model_.like_gprmax() && object.axis >= 0 && object.is_sheet(object.axis);
}

bool Staircase::is_rigid(PointMaterial paint) const {
  return paint.object != 0 && model_.is_rigid(model_.objects[paint.object - 1], paint.material);
}

bool Staircase::is_wall(int z, int axis) const {
  const Vec3i node{row_.x, row_.y, z};
  const auto is_on = [&](int across) { return node[across] == 0 && !grid_.periodic[across]; };
  return is_on(next_axis(axis)) || is_on(last_axis(axis));
}

bool Staircase::is_fixed(int z, int axis) const {
  for (int line = 4 * axis; line < 4 * axis + 4; ++line) {
    if (const auto [number, material] = lines_[line][z]; number != 0) {
      const Object& object = model_.objects[number - 1];
      const bool is_stepped = !object.averaged || object.kind == Object::Kind::voxels;
      if (palette_.geometry_.solid(number - 1) == nullptr || (is_stepped && model_.is_metal(material))) {
        return true;
      }
    }
  }
  return is_wall(z, axis);
}

/// An edge that touches a rigid (not averaged) object takes only the last such object's material. For gprMax
/// that is the last one that ever touched it, even if an averaged object has since taken its cells.
template <std::size_t count>
std::array<std::uint16_t, count> Staircase::materials_at(int first_line, int z) const {
  std::array<std::uint16_t, count> materials{};
  PointMaterial rigid{0, 0};
  for (std::size_t i = 0; i < count; ++i) {
    const PointMaterial paint = lines_[first_line + i][z];
    materials[i] = paint.material;
    // Within one object, a metal voxel leaves a face to its neighbour.
    const bool yields =
        count == 2 && model_.like_gprmax() && paint.object == rigid.object && model_.is_metal(rigid.material);
    rigid = (paint.object > rigid.object || yields) && is_rigid(paint) ? paint : rigid;
    if (paint.object != 0) {
      used_[paint.object - 1] = 1;
    }
  }
  for (std::size_t i = 0; i < count && rigid.object != 0 && !last_rigid_.empty(); ++i) {
    const PointMaterial paint = last_rigid_[first_line + i][z];
    rigid = paint.object > rigid.object ? paint : rigid;
  }
  if (rigid.object != 0) {
    materials.fill(rigid.material);
  }
  return materials;
}

/// A face's two sides are in series, so it takes their harmonic mean. gprMax 3 takes the arithmetic mean.
Mixture Staircase::face_at(int z, int axis) const {
  const auto sides = materials_at<2>(first_face_line + 2 * axis, z);
  const bool in_parallel = model_.like_gprmax() && model_.convention != Convention::gprmax_4;
  const double a = model_.materials[sides[0]].permeability[axis];
  const double b = model_.materials[sides[1]].permeability[axis];
  Mixture mixture = Mixture::empty();
  mixture.add(sides[0], in_parallel ? 0.5 : 2 * square(b / (a + b)));
  mixture.add(sides[1], in_parallel ? 0.5 : 2 * square(a / (a + b)));
  mixture.sort();
  return mixture;
}

CellKind Staircase::kind_at(int z) const {
  CellKind kind{.cell_material = lines_[center_line][z].material};
  for (int axis = 0; axis < 3; ++axis) {
    Mixture& edge = kind.edges.at(axis) = Mixture::empty();
    for (const std::uint16_t material : materials_at<4>(4 * axis, z)) {
      edge.add(is_wall(z, axis) ? wall_material : material, 0.25);
    }
    edge.sort();
    if (lines_.size() > first_face_line) {
      kind.faces.at(axis) = face_at(z, axis);
    }
  }
  return kind;
}

}  // namespace warpglass::fdtd
