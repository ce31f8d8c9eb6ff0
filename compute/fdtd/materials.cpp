#include "compute/fdtd/materials.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>

#include "compute/core/parallel.hpp"

namespace warpglass::fdtd {
namespace {

using Triple = std::array<Medium, 3>;

/// Each edge is sampled at the corners of a tiny tetrahedron, which any face through its centre halves.
constexpr double nudge = 1e-5;
constexpr std::array<Vec3d, 4> corners{
    {{nudge, nudge, nudge}, {nudge, -nudge, -nudge}, {-nudge, nudge, -nudge}, {-nudge, -nudge, nudge}}};

class TripleTable {
 public:
  /// Index 0, which the rows' padding keeps, never moves.
  TripleTable() { index_of({Medium{.wall = true}, Medium{.wall = true}, Medium{.wall = true}}); }

  MaterialIndex index_of(const Triple& triple) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = indices_.try_emplace(triple, static_cast<MaterialIndex>(indices_.size()));
    if (is_new) {
      media_.insert(media_.end(), triple.begin(), triple.end());
    }
    if (indices_.size() > std::size_t{std::numeric_limits<MaterialIndex>::max()} + 1) {
      throw InputError({}, "object",
                       "the objects' materials meet in more than 65536 different ways; use fewer materials");
    }
    return entry->second;
  }

  std::vector<Medium> take_media() { return std::move(media_); }

 private:
  std::mutex mutex_;
  std::map<Triple, MaterialIndex> indices_;
  std::vector<Medium> media_;
};

/// Where a line along z through (x, y) is inside an object. Conductors own their surfaces.
std::pair<double, double> chord(const Object& object, double x, double y) {
  const double margin = object.medium.conductor ? 2 * nudge : 0;
  if (object.is_sphere) {
    const Vec3d center = 0.5 * (object.low + object.high);
    const double squared =
        square(object.high.x - center.x + margin) - square(x - center.x) - square(y - center.y);
    return squared > 0 ? std::pair{center.z - std::sqrt(squared), center.z + std::sqrt(squared)}
                       : std::pair{0.0, 0.0};
  }
  const bool crosses = x > object.low.x - margin && x < object.high.x + margin && y > object.low.y - margin &&
                       y < object.high.y + margin;
  return crosses ? std::pair{object.low.z - margin, object.high.z + margin} : std::pair{0.0, 0.0};
}

/// Paints the objects along one row, and looks up a material only where something changes.
class RowSampler {
 public:
  RowSampler(const Model& model, TripleTable& table)
      : model_(model),
        grid_(model.grid),
        table_(table),
        painted_(3 * corners.size(), std::vector<const Medium*>(grid_.cells.z)) {}

  void sample(int x, int y, const std::vector<const Object*>& objects, MaterialIndex* row) {
    breaks_ = {0, 1, grid_.cells.z};
    for (int axis = 0; axis < 3; ++axis) {
      for (std::size_t corner = 0; corner < corners.size(); ++corner) {
        const Vec3d start = Vec3i{x, y, 0}.as<double>() + stagger(axis).as<double>() + corners[corner];
        paint(painted_[axis * corners.size() + corner], start, objects);
      }
    }
    std::sort(breaks_.begin(), breaks_.end());
    breaks_.erase(std::unique(breaks_.begin(), breaks_.end()), breaks_.end());
    for (std::size_t i = 0; i + 1 < breaks_.size(); ++i) {
      const Vec3i node{x, y, breaks_[i]};
      std::fill(row + node.z, row + breaks_[i + 1],
                index_of({medium(0, node), medium(1, node), medium(2, node)}));
    }
  }

 private:
  void paint(std::vector<const Medium*>& line, Vec3d start, const std::vector<const Object*>& objects) {
    // On a periodic axis, a sample nudged below node 0 belongs at the far end.
    for (int axis = 0; axis < 3; ++axis) {
      start[axis] += axis < 2 && start[axis] < 0 && grid_.periodic[axis] ? grid_.cells[axis] : 0;
    }
    const bool first_wraps = start.z < 0 && grid_.periodic.z;
    const auto first_from = [&](double z) {
      return static_cast<int>(clamped(std::ceil(z - start.z), 0.0, 1.0 * grid_.cells.z));
    };

    std::fill(line.begin(), line.end(), &model_.background);
    const Medium* wrapped = &model_.background;
    for (const Object* object : objects) {
      if (const auto [enter, leave] = chord(*object, start.x, start.y); enter < leave) {
        std::fill(line.begin() + first_from(enter), line.begin() + first_from(leave), &object->medium);
        breaks_.insert(breaks_.end(), {first_from(enter), first_from(leave)});
        wrapped =
            enter <= start.z + grid_.cells.z && start.z + grid_.cells.z < leave ? &object->medium : wrapped;
      }
    }
    line[0] = first_wraps ? wrapped : line[0];
  }

  Medium medium(int axis, Vec3i node) const {
    for (const int across : {next_axis(axis), last_axis(axis)}) {
      if (node[across] == 0 && !grid_.periodic[across]) {
        return {.wall = true};
      }
    }
    const auto sample = [&](std::size_t corner) { return *painted_[axis * corners.size() + corner][node.z]; };
    std::array samples{sample(0), sample(1), sample(2), sample(3)};
    if (std::any_of(samples.begin(), samples.end(), [](const Medium& each) { return each.conductor; })) {
      return {.conductor = true};
    }
    // Sorted and added in pairs, so that equal mixtures round alike and a pure medium stays exact.
    std::sort(samples.begin(), samples.end());
    const auto mean = [&](double Medium::* property) {
      return 0.25 *
             ((samples[0].*property + samples[1].*property) + (samples[2].*property + samples[3].*property));
    };
    return {mean(&Medium::permittivity), mean(&Medium::conductivity)};
  }

  MaterialIndex index_of(const Triple& triple) {
    const auto known = seen_.find(triple);
    return known != seen_.end() ? known->second
                                : seen_.emplace(triple, table_.index_of(triple)).first->second;
  }

  const Model& model_;
  const Grid& grid_;
  TripleTable& table_;
  std::map<Triple, MaterialIndex> seen_;  ///< Spares the shared table's lock.
  std::vector<std::vector<const Medium*>> painted_;
  std::vector<int> breaks_;
};

std::vector<const Object*> near(const std::vector<const Object*>& objects, int axis, int node) {
  std::vector<const Object*> kept;
  // Node 0 of a periodic axis also touches the far end, so it keeps them all.
  std::copy_if(objects.begin(), objects.end(), std::back_inserter(kept), [&](const Object* object) {
    return node == 0 || (object->low[axis] < node + 1 && object->high[axis] > node - 1);
  });
  return kept;
}

}  // namespace

MaterialGrid sample_materials(const Model& model) {
  const Grid& grid = model.grid;
  std::vector<const Object*> objects;
  objects.reserve(model.objects.size());
  for (const Object& object : model.objects) {
    objects.push_back(&object);
  }

  TripleTable table;
  std::vector<MaterialIndex> indices(grid.stored());
  parallel_for(grid.cells.x, 1, [&](std::int64_t plane, std::int64_t /*end*/) {
    const auto x = static_cast<int>(plane);
    RowSampler sampler(model, table);
    const auto in_plane = near(objects, 0, x);
    for (int y = 0; y < grid.cells.y; ++y) {
      sampler.sample(x, y, near(in_plane, 1, y), &indices[grid.index({x, y, 0})]);
    }
  });
  return {std::move(indices), table.take_media()};
}

}  // namespace warpglass::fdtd
