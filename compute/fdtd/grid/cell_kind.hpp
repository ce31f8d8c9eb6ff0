#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// The pseudo-material of the grid's PEC walls.
inline constexpr std::uint16_t wall_material = 0xffff;

/// A weighted sum of up to four of a model's materials, in the order of their numbers. A weight is the
/// material's share of the volume times its share of the field, squared, so the weights add up to 1 or more.
struct Mixture {
  std::array<std::uint16_t, 4> materials{};
  std::array<float, 4> weights{1};

  static Mixture of(int material) { return {{static_cast<std::uint16_t>(material)}}; }
  static Mixture empty() { return {{}, {}}; }

  /// Adds to a material's weight. A fifth material merges with the lightest.
  void add(int material, double weight);
  void sort();

  auto operator<=>(const Mixture&) const = default;
};

/// What a material index stands for: the materials of a node's edges, faces and cell.
struct CellKind {
  std::array<Mixture, 3> edges{};
  std::array<Mixture, 3> faces{};

  /// The factors for each edge's permittivity and each face's permeability, where metal cuts or crowds them.
  std::array<float, field_components> scales{1, 1, 1, 1, 1, 1};

  /// The weight of the model's surface impedance in each face's permeability.
  std::array<float, 3> skins{};
  std::array<std::uint16_t, 3> elements{};  ///< The lumped element on each edge, counted from 1, or 0.
  std::uint16_t cell_material = 0;          ///< The material at the cell's centre.

  bool operator==(const CellKind&) const = default;
};

inline bool is_metal(const FieldModel& model, const Mixture& edge) {
  return edge.materials[0] == wall_material || model.is_metal(edge.materials[0]);
}

/// The electric properties of a mixture. A wall is PEC.
Material mixed(const FieldModel& model, const Mixture& mixture, double scale = 1);

/// Those of an edge as it is stepped: scaled, and with its lumped element.
Material edge_material(const FieldModel& model, const CellKind& kind, int axis);

/// The magnetic properties of a face, as those of the dual material, which has μ in place of ε.
Material face_material(const FieldModel& model, const CellKind& kind, int axis);

/// The kinds of the nodes in a box.
struct KindBox {
  Box nodes{{}, {}};
  std::vector<CellKind> kinds;
  std::vector<std::uint32_t> indices;  ///< As [x][y][z].

  std::uint32_t index_at(Vec3i node) const {
    const Vec3i at = node - nodes.low;
    return indices[(static_cast<std::size_t>(at.x) * (nodes.size().y + 1) + at.y) * (nodes.size().z + 1) +
                   at.z];
  }

  const CellKind& at(Vec3i node) const { return kinds[index_at(node)]; }
};

/// Rounds to so many bits after the leading one, so that similar cells share a kind.
float round_to_bits(double value, int bits);

struct KindHash {
  std::size_t operator()(const CellKind& kind) const;
};

/// Numbers the distinct kinds, for many threads. Index 0 is for the rows' padding, whose fields never change.
class KindTable {
 public:
  explicit KindTable(std::size_t maximum);

  MaterialIndex index_of(const CellKind& kind);
  bool overflowed() const { return overflowed_; }
  std::vector<CellKind> take_kinds() { return std::move(kinds_); }

 private:
  std::size_t maximum_;
  std::mutex mutex_;
  std::unordered_map<CellKind, MaterialIndex, KindHash> indices_;
  std::vector<CellKind> kinds_;
  std::atomic<bool> overflowed_ = false;
};

/// One thread's view of a KindTable, which avoids its lock.
class KindCache {
 public:
  explicit KindCache(KindTable& table) : table_(table) {}

  MaterialIndex index_of(const CellKind& kind) {
    const auto known = seen_.find(kind);
    return known != seen_.end() ? known->second : seen_.emplace(kind, table_.index_of(kind)).first->second;
  }

 private:
  KindTable& table_;
  std::unordered_map<CellKind, MaterialIndex, KindHash> seen_;
};

}  // namespace warpglass::fdtd
