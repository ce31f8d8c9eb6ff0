#pragma once

#include "compute/cloth/output/recording.hpp"
#include "compute/cloth/solver/element_states.hpp"
#include "compute/cloth/view/scenery.hpp"
#include "compute/core/device/launch.hpp"

namespace warpglass::cloth {

enum class Coloring : std::uint8_t { material, strain, stress, speed };

/// Computes the strain and stress of the shells' triangles, and then of the tetrahedra.
struct MeasureElements {
  Elements elements;
  const Vec3d* positions;
  StrainAndStress* strains_and_stresses;

  WG_HOST_DEVICE void operator()(int i) const {
    if (i < elements.triangles.count) {
      const float thickness = elements.element_materials[elements.triangles[i].element_material].thickness;
      strains_and_stresses[i] = membrane_of(elements, i, positions).intensity(thickness);
    } else {
      strains_and_stresses[i] = solid_of(elements, i - elements.triangles.count, positions).intensity();
    }
  }
};

/// Averages each node's elements. The peak that it returns is the largest value.
struct MeasureNodes {
  Elements elements;
  const StrainAndStress* strains_and_stresses;
  const Vec3* velocities;
  Coloring quantity;
  float* values;

  WG_HOST_DEVICE Totals operator()(int i) const {
    float sum = quantity == Coloring::speed ? length(velocities[i]) : 0;
    int count = 0;
    for (const int slot : elements.force_slots[i]) {
      const bool is_solid = slot >= elements.first_solid_force() && slot < elements.first_seam_force();
      if (quantity != Coloring::speed && (is_solid || slot < elements.first_hinge_force())) {
        const StrainAndStress intensity =
            strains_and_stresses[is_solid
                                     ? elements.triangles.count + (slot - elements.first_solid_force()) / 4
                                     : slot / 3];
        sum += quantity == Coloring::strain ? intensity.strain : intensity.stress;
        ++count;
      }
    }
    values[i] = sum / static_cast<float>(max(count, 1));
    return {.peak = values[i]};
  }
};

/// A collider's vertex for display, which moves with a node. A flat-shaded one takes its normal from a face.
struct ColliderVertex {
  MeshVertex vertex;
  int node = 0;
  int face = -1;
};

/// Writes the vertices of the bodies' nodes, and then the colliders'.
struct DrawNodes {
  static constexpr Rgba marked{255, 214, 64};

  const Node* nodes;
  int body_nodes;
  const Face* faces;
  Lists faces_of_nodes;
  const Vec3d* start;
  const Vec3d* positions;
  const Rgba* colors;  ///< Each node's colour or, if there are values, a colour map.
  const float* values;
  float limit;
  const ColliderVertex* collider_vertices;
  MeshVertex* target;

  WG_HOST_DEVICE Vec3 area_of(int face) const {
    const Vec3i c = faces[face].corners;
    return cross(positions[c.y] - positions[c.x], positions[c.z] - positions[c.x]).as<float>();
  }

  WG_HOST_DEVICE void operator()(int i) const {
    if (i >= body_nodes) {
      ColliderVertex collider_vertex = collider_vertices[i - body_nodes];
      collider_vertex.vertex.position +=
          (positions[collider_vertex.node] - start[collider_vertex.node]).as<float>();
      collider_vertex.vertex.normal = collider_vertex.face < 0 ? collider_vertex.vertex.normal
                                                               : normalized(area_of(collider_vertex.face));
      target[i] = collider_vertex.vertex;
      return;
    }
    Vec3 normal;
    for (const int face : faces_of_nodes[i]) {
      normal += area_of(face);
    }
    const int color = values == nullptr
                          ? i
                          : static_cast<int>(clamped(values[i] / limit, 0.0F, 1.0F) * (color_map_size - 1));
    target[i] = {positions[i].as<float>(), normalized(normal),
                 nodes[i].motion == pinned_by_hand ? Rgba(marked) : colors[color]};
  }
};

struct SumPositions {
  const Vec3d* positions;

  WG_HOST_DEVICE Totals operator()(int i) const { return {{positions[i].x, positions[i].y, positions[i].z}}; }
};

/// Möller–Trumbore ray-triangle test, whose peak is 1 / distance. Given the nearest hit's peak as `wanted`,
/// the sums are the number of triangles hit there and their nearest corner's index.
WG_HOST_DEVICE inline Totals pick_corner(const Vec3d* positions, Vec3i corners, Vec3d origin, Vec3 direction,
                                         float wanted) {
  const Vec3 edge_b = (positions[corners.y] - positions[corners.x]).as<float>();
  const Vec3 edge_c = (positions[corners.z] - positions[corners.x]).as<float>();
  const Vec3 offset = (origin - positions[corners.x]).as<float>();
  const Vec3 normal = cross(edge_b, edge_c);
  const float facing = -dot(direction, normal);
  const float b = dot(edge_c, cross(offset, direction)) / facing;
  const float c = -dot(edge_b, cross(offset, direction)) / facing;
  const float nearness = facing / dot(offset, normal);
  if (!(b >= 0 && c >= 0 && b + c <= 1 && nearness > 0)) {
    return {};
  }
  const float a = 1 - b - c;
  const int corner = a >= max(b, c) ? corners.x : (b >= c ? corners.y : corners.z);
  return nearness == wanted ? Totals{{1, 1.0 * corner}} : Totals{.peak = nearness};
}

struct PickFace {
  const Face* faces;
  const Vec3d* positions;
  Vec3d origin;
  Vec3 direction;
  float wanted;

  WG_HOST_DEVICE Totals operator()(int face) const {
    return pick_corner(positions, faces[face].corners, origin, direction, wanted);
  }
};

}  // namespace warpglass::cloth
