#pragma once

#include "compute/cloth/recording.hpp"
#include "compute/cloth/scenery.hpp"
#include "compute/cloth/step/element_states.hpp"
#include "compute/core/launch.hpp"

namespace warpglass::cloth {

enum class Coloring : std::uint8_t { material, strain, stress, speed };

/// The shells' triangles, and then the tetrahedra.
struct MeasureElements {
  Elements elements;
  const Vec3d* positions;
  Intensity* intensities;

  WG_HOST_DEVICE void operator()(int i) const {
    if (i < elements.triangles.count) {
      const float thickness = elements.substances[elements.triangles[i].substance].thickness;
      intensities[i] = stretching_of(elements, i, positions).intensity(thickness);
    } else {
      intensities[i] = solid_of(elements, i - elements.triangles.count, positions).intensity();
    }
  }
};

/// Each node's is the mean of its elements'. The peak is the largest.
struct MeasureNodes {
  Elements elements;
  const Intensity* intensities;
  const Vec3* velocities;
  Coloring quantity;
  float* values;

  WG_HOST_DEVICE Totals operator()(int i) const {
    float sum = quantity == Coloring::speed ? length(velocities[i]) : 0;
    int count = 0;
    for (const int slot : elements.force_slots[i]) {
      const bool is_solid = slot >= elements.first_solid_force();
      if (quantity != Coloring::speed && (is_solid || slot < elements.first_hinge_force())) {
        const Intensity intensity =
            intensities[is_solid ? elements.triangles.count + (slot - elements.first_solid_force()) / 4
                                 : slot / 3];
        sum += quantity == Coloring::strain ? intensity.strain : intensity.stress;
        ++count;
      }
    }
    values[i] = sum / static_cast<float>(greater(count, 1));
    return {.peak = values[i]};
  }
};

/// A collider's vertex, which goes with a node. A flat one takes its normal from a face.
struct Prop {
  MeshVertex vertex;
  int node = 0;
  int face = -1;
};

/// The bodies' nodes, and then the props.
struct DrawNodes {
  static constexpr Rgba marked{255, 214, 64};

  const Node* nodes;
  int body_nodes;
  const Face* faces;
  Lists faces_of_nodes;
  const Vec3d* start;
  const Vec3d* positions;
  const Rgba* colors;  ///< Of each node or, if there are values, a colour map.
  const float* values;
  float limit;
  const Prop* props;
  MeshVertex* target;

  WG_HOST_DEVICE Vec3 area_of(int face) const {
    const Vec3i c = faces[face].corners;
    return cross(positions[c.y] - positions[c.x], positions[c.z] - positions[c.x]).as<float>();
  }

  WG_HOST_DEVICE void operator()(int i) const {
    if (i >= body_nodes) {
      Prop prop = props[i - body_nodes];
      prop.vertex.position += (positions[prop.node] - start[prop.node]).as<float>();
      prop.vertex.normal = prop.face < 0 ? prop.vertex.normal : normalized(area_of(prop.face));
      target[i] = prop.vertex;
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

/// The peak is 1 / distance of a hit (Möller and Trumbore). Given the nearest one's peak as `wanted`, the
/// sums are the number of triangles hit there and their nearest corner's index.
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
  const int corner = a >= greater(b, c) ? corners.x : (b >= c ? corners.y : corners.z);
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
