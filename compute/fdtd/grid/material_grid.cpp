#include "compute/fdtd/grid/material_grid.hpp"

#include <algorithm>
#include <numeric>

#include "compute/core/device/parallel.hpp"
#include "compute/fdtd/grid/cut_cells.hpp"

namespace warpglass::fdtd {
namespace {

constexpr std::size_t max_kinds = std::size_t{1} << 16;

/// Each is tried in turn. The larger a model is in cells, the less a coarser rounding matters.
constexpr std::array<Precision, 4> precisions{{{256, 32, 12, 7}, {16, 4, 8, 4}, {6, 2, 5, 2}, {3, 1, 3, 1}}};

/// A cut node's coefficients depend on the metal this many planes away.
constexpr int metal_reach = 4;

std::vector<int> near(const FieldModel& model, const std::vector<int>& objects, int axis, int node) {
  std::vector<int> kept;
  // Node 0 of a periodic axis also touches the far end, so it keeps them all.
  std::copy_if(objects.begin(), objects.end(), std::back_inserter(kept), [&](int object) {
    return node == 0 || (model.objects[object].bounds.low[axis] < node + 1.6 &&
                         model.objects[object].bounds.high[axis] > node - 1);
  });
  return kept;
}

class Sampler {
 public:
  Sampler(const FieldModel& model, std::size_t maximum, const PlaneRange& planes, Ranks& ranks)
      : model_(model),
        grid_(model.grid),
        maximum_(maximum),
        wanted_(planes),
        ranks_(ranks),
        // A point on a conductor's surface is inside it. For gprMax, so is a cell whose centre is on any
        // surface.
        geometry_(model, (model.like_gprmax() ? 1e-9 : 2 * nudge) * grid_.cell,
                  (model.like_gprmax() ? 1e-9 : 0) * grid_.cell) {
    geometry_.wrap_around_walls();
    for (const Object& object : model.objects) {
      resolved_.push_back(needs_resolving(model, object));
    }
  }

  bool has_cut_cells() const { return std::ranges::count(resolved_, true) > 0; }

  /// Nothing if there are too many kinds. With no precision, the objects are a staircase.
  std::optional<MaterialGrid> sample(const Precision* precision, bool unmixed) {
    MaterialGrid sampled{.planes = wanted_, .is_staircase = precision == nullptr};
    if (wanted_.is_part()) {
      const int count = wanted_.count + 2 * metal_reach;
      sampled.planes = count < grid_.cells.x ? wanted_.from(-metal_reach, count) : PlaneRange{};
    }
    std::vector<MetalPlane> planes(sampled.planes.cut(grid_).cells.x);
    if (ranks_.any(!paint(Palette(geometry_, unmixed), precision, planes, sampled))) {
      return std::nullopt;
    }
    MetalGrid metal(model_, sampled, std::move(planes));
    const int bits = (precision != nullptr ? *precision : precisions.back()).metal_bits;
    metal.finish(bits);

    // Making many cells stable is slow, so it waits until their kinds are known to fit.
    if (ranks_.any(metal.count() > max_kinds / ranks_.count())) {
      if (MaterialGrid trial = sampled; !renumber(metal, trial)) {
        return std::nullopt;
      }
    }
    stabilize_cut_cells(metal, bits);
    if (!renumber(metal, sampled)) {
      return std::nullopt;
    }
    ranks_.merge(sampled.used);
    return sampled;
  }

 private:
  bool paint(const Palette& palette, const Precision* precision, std::vector<MetalPlane>& planes,
             MaterialGrid& sampled) const {
    std::vector<int> objects(model_.objects.size());
    std::iota(objects.begin(), objects.end(), 0);
    sampled.indices = large_vector<MaterialIndex>(sampled.planes.cut(grid_).stored());
    sampled.used.resize(objects.size());
    std::erase_if(objects, [&](int object) { return model_.objects[object].kind == Object::Kind::wire; });
    KindTable table(maximum_);
    std::mutex mutex;
    parallel_for(std::ssize(planes), 1, [&](std::int64_t index, std::int64_t /*end*/) {
      if (table.overflowed()) {
        return;
      }
      const auto plane = static_cast<int>(index);
      const int x = sampled.planes.global(plane);
      std::vector<std::uint8_t> used(model_.objects.size());
      KindCache kinds(table);
      Staircase staircase(palette, used);
      CutCellSampler cut_cells(geometry_, resolved_, precision != nullptr ? *precision : Precision{}, used);
      const std::vector<int> in_plane = near(model_, objects, 0, x);
      for (int y = 0; y < grid_.cells.y && !table.overflowed(); ++y) {
        const std::vector<int> in_row = near(model_, in_plane, 1, y);
        MaterialIndex* const row = &sampled.indices[grid_.index({plane, y, 0})];
        staircase.paint_row(x, y, in_row);
        const std::span<const int> breaks = staircase.breaks();
        for (std::size_t i = 0; i + 1 < breaks.size(); ++i) {
          std::fill(row + breaks[i], row + breaks[i + 1], kinds.index_of(staircase.kind_at(breaks[i])));
        }
        if (precision != nullptr) {
          cut_cells.refine_row(staircase, {x, y, 0}, in_row, kinds, row, planes[plane]);
        }
      }
      const std::lock_guard lock(mutex);
      std::ranges::transform(used, sampled.used, sampled.used.begin(), std::bit_or());
    });
    sampled.kinds = table.take_kinds();
    return !table.overflowed();
  }

  bool renumber(const MetalGrid& metal, MaterialGrid& sampled) {
    return !ranks_.any(!merge(metal, sampled)) && (ranks_.count() == 1 || unite(sampled));
  }

  /// Gives the cut nodes kinds of their own, and keeps only the planes that were asked for.
  bool merge(const MetalGrid& metal, MaterialGrid& sampled) const {
    const int count = wanted_.cut(grid_).cells.x;
    const std::size_t plane_size = grid_.index({1, 0, 0});
    if (metal.count() == 0 && !wanted_.is_part()) {
      return true;
    }

    KindTable table(maximum_);
    std::vector<MaterialIndex> indices(count * plane_size);
    parallel_for(count, 4, [&](std::int64_t begin, std::int64_t end) {
      KindCache kinds(table);
      std::vector<int> renumbered(sampled.kinds.size(), -1);
      for (auto plane = static_cast<int>(begin); plane < end; ++plane) {
        const int x = wanted_.global(plane);
        MaterialIndex* const to = &indices[plane * plane_size];
        const int source = sampled.planes.local(x);
        for (std::size_t i = 0; i < plane_size; ++i) {
          const MaterialIndex old = sampled.indices[source * plane_size + i];
          renumbered[old] = renumbered[old] >= 0 ? renumbered[old] : kinds.index_of(sampled.kinds[old]);
          to[i] = static_cast<MaterialIndex>(renumbered[old]);
        }
        for (const auto& [key, cut] : metal.plane(source).nodes) {
          to[grid_.index(MetalPlane::node_of(0, key))] =
              kinds.index_of(with_metal(metal, MetalPlane::node_of(x, key), cut));
        }
      }
    });
    sampled.indices = std::move(indices);
    sampled.kinds = table.take_kinds();
    sampled.planes = wanted_;
    return !table.overflowed();
  }

  CellKind with_metal(const MetalGrid& metal, Vec3i node, const CutNode& cut) const {
    CellKind kind = metal.kind(node);
    kind.scales = cut.scales;
    kind.skins = cut.skins;
    for (int axis = 0; axis < 3; ++axis) {
      if (cut.open.at(axis) == 0 && !is_metal(model_, kind.edges.at(axis))) {
        kind.edges.at(axis) = Mixture::of(cut.metal);
      }
      if (cut.elements.at(axis) > 0 && kind.edges.at(axis).materials[0] != wall_material) {
        kind.elements.at(axis) = cut.elements.at(axis);
        if (is_metal(model_, kind.edges.at(axis))) {
          kind.edges.at(axis) = Mixture::of(vacuum_material);  // an element cuts its own gap
        }
      }
    }
    return kind;
  }

  /// Gives the kinds the same numbers on all ranks.
  bool unite(MaterialGrid& sampled) {
    KindTable table(maximum_);
    for (const CellKind& kind : ranks_.joined(sampled.kinds)) {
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

  const FieldModel& model_;
  const Grid& grid_;
  std::size_t maximum_;
  PlaneRange wanted_;
  Ranks& ranks_;
  Geometry geometry_;
  std::vector<bool> resolved_;
};

}  // namespace

MaterialGrid sample_materials(const FieldModel& model, std::size_t spare, const PlaneRange& planes,
                              Ranks& ranks) {
  Sampler sampler(model, max_kinds - std::min(spare, max_kinds), planes, ranks);
  std::optional<MaterialGrid> sampled;
  for (const Precision& precision :
       std::span(precisions).first(sampler.has_cut_cells() ? precisions.size() : 1)) {
    if (!sampled) {
      sampled = sampler.sample(&precision, false);
    }
  }
  for (const bool unmixed : {false, true}) {
    if (!sampled) {
      sampled = sampler.sample(nullptr, unmixed);
    }
  }
  if (!sampled) {
    throw InputError(
        {}, "object",
        "the ways in which materials meet, and the cells of sources and probes, number more than "
        "65536; use fewer");
  }
  return *std::move(sampled);
}

}  // namespace warpglass::fdtd
