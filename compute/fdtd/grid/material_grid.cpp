#include "compute/fdtd/grid/material_grid.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "compute/core/device/parallel.hpp"
#include "compute/fdtd/grid/solids.hpp"

namespace warpglass::fdtd {
namespace {

constexpr std::size_t max_kinds = std::size_t{1} << 16;

/// How far sample points are offset from a surface, in cells. It is well above the rounding of a mesh's
/// floats.
constexpr double nudge = 2e-4;

/// The lines along z on which a row of nodes is sampled: four for each edge, one for the cell's centre, and
/// two for each face.
constexpr int center_line = 12;
constexpr int first_face_line = 13;

std::vector<Vec3d> sample_offsets(const FieldModel& model, bool unmixed) {
  // Sample offsets: the corners of a tiny tetrahedron, which any axis plane through its centre halves.
  constexpr std::array<Vec3d, 4> corners{{{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}}};
  const auto spread = [&](Vec3d corner, Vec3d free) {
    return (model.like_gprmax() ? 0.5 * free : nudge * Vec3d{1, 1, 1}) * (unmixed ? corners[0] : corner);
  };
  std::vector<Vec3d> offsets;
  for (int axis = 0; axis < 3; ++axis) {
    for (const Vec3d corner : corners) {
      offsets.push_back(stagger(axis).as<double>() +
                        spread(corner, Vec3d{1, 1, 1} - unit_vector<double>(axis)));
    }
  }
  offsets.push_back(Vec3d{0.5, 0.5, 0.5} + spread(corners[0], {}));
  if (std::any_of(model.materials.begin(), model.materials.end(),
                  [](const Material& each) { return each.is_magnetic(); })) {
    for (int face = 0; face < 6; ++face) {
      offsets.push_back(stagger(3 + face / 2).as<double>() +
                        spread((face % 2 == 0 ? 1 : -1) * corners[0], unit_vector<double>(face / 2)));
    }
  }
  return offsets;
}

struct KindHash {
  std::size_t operator()(const CellKind& kind) const {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(&kind), sizeof(kind)});
  }
};

using KindIndices = std::unordered_map<CellKind, MaterialIndex, KindHash>;

class KindTable {
 public:
  /// Index 0 is for the rows' padding, whose fields never change.
  explicit KindTable(std::size_t maximum) : maximum_(maximum) {
    constexpr Mixture wall{wall_material, wall_material, wall_material, wall_material};
    index_of({.edges = {wall, wall, wall}});
  }

  MaterialIndex index_of(const CellKind& kind) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = indices_.try_emplace(kind, static_cast<MaterialIndex>(kinds_.size()));
    if (is_new) {
      kinds_.push_back(kind);
      overflowed_ = kinds_.size() > maximum_;
    }
    return entry->second;
  }

  bool overflowed() const { return overflowed_; }
  std::vector<CellKind> take_kinds() { return std::move(kinds_); }

 private:
  std::size_t maximum_;
  std::mutex mutex_;
  KindIndices indices_;
  std::vector<CellKind> kinds_;
  std::atomic<bool> overflowed_ = false;
};

/// The material at a point, and the object that put it there, counted from 1.
struct PointMaterial {
  std::uint16_t object;
  std::uint16_t material;
};

struct Palette {
  const FieldModel& model;
  std::vector<std::unique_ptr<Solid>> solids;
  std::vector<Vec3d> offsets;
};

/// Rasterizes the objects along one row, and looks up a CellKind only where the materials change.
class RowSampler {
 public:
  RowSampler(const Palette& palette, KindTable& table)
      : palette_(palette),
        model_(palette.model),
        grid_(model_.grid),
        table_(table),
        background_{0, static_cast<std::uint16_t>(model_.background_material)},
        lines_(palette.offsets.size(), std::vector<PointMaterial>(grid_.cells.z, background_)),
        last_rigid_(model_.like_gprmax() ? lines_.size() : 0, lines_.front()) {}

  void sample(int x, int y, const std::vector<int>& objects, MaterialIndex* row) {
    breaks_ = {0, 1, grid_.cells.z};
    for (int line = 0; line < std::ssize(lines_); ++line) {
      if (painted_) {
        std::fill(lines_[line].begin(), lines_[line].end(), background_);
      }
      if (painted_ && !last_rigid_.empty()) {
        last_rigid_[line] = lines_[line];
      }
      for (const int object : objects) {
        paint(line, x, y, object);
      }
    }
    painted_ = breaks_.size() > 3;
    std::sort(breaks_.begin(), breaks_.end());
    breaks_.erase(std::unique(breaks_.begin(), breaks_.end()), breaks_.end());
    for (std::size_t i = 0; i + 1 < breaks_.size(); ++i) {
      std::fill(row + breaks_[i], row + breaks_[i + 1], index_of(kind_at({x, y, breaks_[i]})));
    }
  }

 private:
  void paint(int line, int x, int y, int object) {
    // On a periodic axis, a sample below node 0 belongs at the far end.
    Vec3d start = Vec3i{x, y, 0}.as<double>() + palette_.offsets[line];
    for (int axis = 0; axis < 2; ++axis) {
      start[axis] += start[axis] < 0 && grid_.periodic[axis] ? grid_.cells[axis] : 0;
    }
    const Solid& solid = *palette_.solids[object];
    chords_.clear();
    solid.cut(start.x, start.y, chords_);
    if (line < center_line && chords_.empty()) {
      solid.take_edges(x, y, line / 4, chords_);
      start.z = chords_.empty() ? start.z : 0;
    }

    const int length = grid_.cells.z;
    const bool first_wraps = start.z < 0 && grid_.periodic.z;
    const auto first_from = [&](double z) {
      return static_cast<int>(clamped(std::ceil(z - start.z), first_wraps ? 1.0 : 0.0, 1.0 * length));
    };
    for (const Chord& chord : chords_) {
      const PointMaterial paint{static_cast<std::uint16_t>(object + 1),
                                static_cast<std::uint16_t>(chord.material)};
      if (chord.enter < chord.leave) {
        fill(line, first_from(chord.enter), first_from(chord.leave), paint);
        breaks_.insert(breaks_.end(), {first_from(chord.enter), first_from(chord.leave)});
      }
      if (first_wraps && chord.enter <= start.z + length && start.z + length < chord.leave) {
        fill(line, 0, 1, paint);
      }
    }
  }

  void fill(int line, int first, int end, PointMaterial paint) {
    std::fill(lines_[line].begin() + first, lines_[line].begin() + end, paint);
    if (!last_rigid_.empty() && is_rigid(paint)) {
      std::fill(last_rigid_[line].begin() + first, last_rigid_[line].begin() + end, paint);
    }
  }

  bool is_rigid(PointMaterial paint) const {
    return paint.object != 0 && model_.is_rigid(model_.objects[paint.object - 1], paint.material);
  }

  /// An edge that touches a rigid (not averaged) object takes only the last such object's material. For
  /// gprMax that is the last one that ever touched it, even if an averaged object has since taken its cells.
  template <std::size_t count>
  std::array<std::uint16_t, count> mixture(int first_line, int z) const {
    std::array<std::uint16_t, count> materials{};
    PointMaterial rigid{0, 0};
    for (std::size_t i = 0; i < count; ++i) {
      const PointMaterial paint = lines_[first_line + i][z];
      materials[i] = paint.material;
      rigid = paint.object > rigid.object && is_rigid(paint) ? paint : rigid;
    }
    for (std::size_t i = 0; i < count && rigid.object != 0 && !last_rigid_.empty(); ++i) {
      const PointMaterial paint = last_rigid_[first_line + i][z];
      rigid = paint.object > rigid.object ? paint : rigid;
    }
    if (rigid.object != 0) {
      materials.fill(rigid.material);
    }
    std::sort(materials.begin(), materials.end());
    return materials;
  }

  CellKind kind_at(Vec3i node) const {
    CellKind kind{.cell_material = lines_[center_line][node.z].material};
    for (int axis = 0; axis < 3; ++axis) {
      kind.edges.at(axis) = mixture<4>(4 * axis, node.z);
      for (const int across : {next_axis(axis), last_axis(axis)}) {
        if (node[across] == 0 && !grid_.periodic[across]) {
          kind.edges.at(axis).fill(wall_material);
        }
      }
      if (lines_.size() > first_face_line) {
        kind.faces.at(axis) = mixture<2>(first_face_line + 2 * axis, node.z);
      }
    }
    return kind;
  }

  MaterialIndex index_of(const CellKind& kind) {
    const auto known = seen_.find(kind);
    return known != seen_.end() ? known->second : seen_.emplace(kind, table_.index_of(kind)).first->second;
  }

  const Palette& palette_;
  const FieldModel& model_;
  const Grid& grid_;
  KindTable& table_;
  PointMaterial background_;
  KindIndices seen_;  ///< A thread's own cache, which avoids the shared table's lock.
  std::vector<std::vector<PointMaterial>> lines_;
  std::vector<std::vector<PointMaterial>>
      last_rigid_;  ///< For gprMax: `lines_` without the averaged objects.
  bool painted_ = false;
  std::vector<Chord> chords_;
  std::vector<int> breaks_;
};

std::vector<int> near(const FieldModel& model, const std::vector<int>& objects, int axis, int node) {
  std::vector<int> kept;
  // Node 0 of a periodic axis also touches the far end, so it keeps them all.
  std::copy_if(objects.begin(), objects.end(), std::back_inserter(kept), [&](int object) {
    return node == 0 || (model.objects[object].bounds.low[axis] < node + 1 &&
                         model.objects[object].bounds.high[axis] > node - 1);
  });
  return kept;
}

/// Returns false if there are more kinds than `maximum`.
bool paint_grid(const Palette& palette, std::size_t maximum, MaterialGrid& sampled) {
  const Grid& grid = palette.model.grid;
  std::vector<int> objects(palette.solids.size());
  std::generate(objects.begin(), objects.end(), [next = 0]() mutable { return next++; });
  KindTable table(maximum);
  parallel_for(sampled.planes.cut(grid).cells.x, 1, [&](std::int64_t plane, std::int64_t /*end*/) {
    const int x = sampled.planes.global(static_cast<int>(plane));
    RowSampler sampler(palette, table);
    const auto in_plane = near(palette.model, objects, 0, x);
    for (int y = 0; y < grid.cells.y && !table.overflowed(); ++y) {
      sampler.sample(x, y, near(palette.model, in_plane, 1, y),
                     &sampled.indices[grid.index({static_cast<int>(plane), y, 0})]);
    }
  });
  sampled.kinds = table.take_kinds();
  return !table.overflowed();
}

/// Gives the kinds the same numbers on all ranks. Returns false if there are more than `maximum`.
bool unite_kinds(Ranks& ranks, std::size_t maximum, MaterialGrid& sampled) {
  KindTable table(maximum);
  for (const CellKind& kind : ranks.joined(sampled.kinds)) {
    table.index_of(kind);
  }
  std::vector<MaterialIndex> renumbered;
  renumbered.reserve(sampled.kinds.size());
  for (const CellKind& kind : sampled.kinds) {
    renumbered.push_back(table.index_of(kind));
  }
  for (MaterialIndex& index : sampled.indices) {
    index = renumbered[index];
  }
  sampled.kinds = table.take_kinds();
  return !table.overflowed();
}

}  // namespace

Material mixed(const FieldModel& model, const Mixture& mixture) {
  if (mixture.front() == mixture.back()) {
    return model.materials[mixture[0] == wall_material ? vacuum_material : mixture[0]];
  }
  Material mean{.permittivity = {}};
  for (const std::uint16_t material : mixture) {
    mean.add(model.materials[material], 0.25);
  }
  return mean;
}

MaterialGrid sample_materials(const FieldModel& model, std::size_t spare, const PlaneRange& planes,
                              Ranks& ranks) {
  Palette palette{model};
  for (const Object& object : model.objects) {
    // A point on a conductor's surface is inside it. For gprMax, so is a cell whose centre is on any surface.
    const double margin = model.like_gprmax() ? 1e-9 : (object.material == metal_material ? 2 * nudge : 0);
    palette.solids.push_back(make_solid(object, model.grid, margin));
  }
  MaterialGrid sampled{.indices = std::vector<MaterialIndex>(planes.cut(model.grid).stored()),
                       .planes = planes};
  for (const bool unmixed : {false, true}) {
    sampled.unmixed = unmixed;
    palette.offsets = sample_offsets(model, unmixed);
    if (spare >= max_kinds || ranks.any(!paint_grid(palette, max_kinds - spare, sampled)) ||
        (ranks.count() > 1 && !unite_kinds(ranks, max_kinds - spare, sampled))) {
      continue;
    }
    for (const CellKind& kind : sampled.kinds) {
      for (int axis = 0; axis < 3; ++axis) {
        const Material material = mixed(model, kind.edges.at(axis));
        sampled.media.push_back({material.permittivity.diagonal[axis], material.conductivity.diagonal[axis],
                                 material.conductor, kind.edges.at(axis)[0] == wall_material});
      }
    }
    return sampled;
  }
  throw InputError({}, "object",
                   "the ways in which materials meet, and the cells of sources and probes, number more than "
                   "65536; use fewer");
}

}  // namespace warpglass::fdtd
