// The figure is a smooth union of tapered capsules, one for each bone. Surface nets (Gibson, 1998) mesh it,
// and linear blend skinning moves it.

#include "compute/cloth/setup/figure.hpp"

#include <map>
#include <tuple>

#include "compute/cloth/collision/proximity.hpp"
#include "compute/core/math/affine.hpp"

namespace warpglass::cloth {
namespace {

enum class Joint : std::uint8_t { pelvis, chest, shoulder, elbow, hip, knee };

/// A capsule on the figure's left side, or on its middle. It moves with a joint.
struct Bone {
  Joint joint;
  Vec3d from;
  Vec3d to;
  double from_radius;
  double to_radius;

  double distance(Vec3d point) const {
    const double along = parameter_on_edge(to - from, point - from);
    return length(point - mix(from, to, along)) - (from_radius + along * (to_radius - from_radius));
  }
};

constexpr Vec3d waist_place{0, 0.6, 0};
constexpr Vec3d shoulder_place{0.112, 0.8, 0};
constexpr Vec3d elbow_place{0.275, 0.8, 0};
constexpr Vec3d hip_place{0.05, 0.5, 0};
constexpr Vec3d knee_place{0.052, 0.28, 0.004};

constexpr std::array bones{Bone{Joint::pelvis, {0.04, 0.52, -0.004}, {0.02, 0.62, 0}, 0.056, 0.044},
                           Bone{Joint::chest, {0.02, 0.64, 0}, {0.032, 0.755, 0.004}, 0.044, 0.054},
                           Bone{Joint::chest, {0.02, 0.805, -0.004}, {0.09, 0.8, 0}, 0.026, 0.022},
                           Bone{Joint::chest, {0, 0.82, -0.004}, {0, 0.9, 0}, 0.02, 0.018},
                           Bone{Joint::chest, {0, 0.915, 0.01}, {0, 0.946, 0.002}, 0.036, 0.046},
                           Bone{Joint::shoulder, shoulder_place, elbow_place, 0.025, 0.019},
                           Bone{Joint::elbow, elbow_place, {0.47, 0.8, 0}, 0.019, 0.013},
                           Bone{Joint::hip, hip_place, knee_place, 0.044, 0.027},
                           Bone{Joint::knee, knee_place, {0.052, 0.04, -0.006}, 0.028, 0.016},
                           Bone{Joint::knee, {0.052, 0.021, -0.012}, {0.055, 0.016, 0.08}, 0.019, 0.014}};

Vec3d mirrored(Vec3d point, double side) {
  return {side * point.x, point.y, point.z};
}

/// The signed distance to the figure, with the bones blended by a log-sum-exp minimum.
double figure_distance(Vec3d point) {
  constexpr double blend = 0.006;
  double sum = 0;
  for (const Bone& bone : bones) {
    sum += std::exp(-bone.distance(point) / blend) + std::exp(-bone.distance(mirrored(point, -1)) / blend);
  }
  return -blend * std::log(sum);
}

Vec3d onto_figure(Vec3d point) {
  constexpr double delta = 1e-5;
  for (int iteration = 0; iteration < 3; ++iteration) {
    const double distance = figure_distance(point);
    Vec3d gradient;
    for (int axis = 0; axis < 3; ++axis) {
      gradient[axis] = figure_distance(point + delta * unit_vector<double>(axis)) - distance;
    }
    point -= distance * normalized(gradient);
  }
  return point;
}

/// Evens out the triangles of the grid's staircase.
void smooth_onto_figure(Mesh& mesh) {
  for (int pass = 0; pass < 3; ++pass) {
    std::vector<Vec3d> sums(mesh.vertices.size());
    std::vector<double> neighbors(mesh.vertices.size());
    for (const Vec3i triangle : mesh.triangles) {
      for (int k = 0; k < 3; ++k) {
        sums[triangle[k]] += mesh.vertices[triangle[(k + 1) % 3]];
        ++neighbors[triangle[k]];
      }
    }
    for (std::size_t i = 0; i < sums.size(); ++i) {
      mesh.vertices[i] = onto_figure(sums[i] / neighbors[i]);
    }
  }
}

/// Each grid edge that the surface crosses gives a quad, between the vertices of the four cells around it.
Mesh figure_surface() {
  constexpr double cell = 0.01;
  constexpr Vec3i counts{104, 105, 21};
  constexpr Vec3d corner{-0.515, -0.015, -0.095};
  const auto place_of = [&](Vec3i at) { return corner + cell * at.as<double>(); };
  const auto point_of = [&](int i) {
    return Vec3i{i % counts.x, i / counts.x % counts.y, i / counts.x / counts.y};
  };
  const auto index_of = [&](Vec3i at) { return at.x + counts.x * (at.y + counts.y * at.z); };
  std::vector<bool> is_inside(std::size_t{1} * counts.x * counts.y * counts.z);
  for (int i = 0; i < std::ssize(is_inside); ++i) {
    is_inside[i] = figure_distance(place_of(point_of(i))) < 0;
  }

  Mesh mesh;
  std::map<int, int> vertices;
  const auto vertex_in = [&](Vec3i at) {
    const auto [known, is_new] = vertices.try_emplace(index_of(at), mesh.vertices.size());
    if (is_new) {
      mesh.vertices.push_back(place_of(at) + Vec3d{cell, cell, cell} / 2);
    }
    return known->second;
  };
  for (int i = 0; i < std::ssize(is_inside); ++i) {
    for (int axis = 0; is_inside[i] && axis < 3; ++axis) {
      const Vec3i u = unit_vector<int>((axis + 1) % 3);
      const Vec3i v = unit_vector<int>((axis + 2) % 3);
      for (const auto& [way, first, second] : {std::tuple(-1, v, u), std::tuple(1, u, v)}) {
        if (!is_inside[index_of(point_of(i) + way * unit_vector<int>(axis))]) {
          const Vec3i at = point_of(i) + min(way, 0) * unit_vector<int>(axis);
          const Corners4 quad{vertex_in(at), vertex_in(at - first), vertex_in(at - u - v),
                              vertex_in(at - second)};
          mesh.triangles.insert(mesh.triangles.end(),
                                {{quad[0], quad[1], quad[2]}, {quad[0], quad[2], quad[3]}});
        }
      }
    }
  }

  smooth_onto_figure(mesh);
  return mesh;
}

constexpr double sample_seconds = 1.0 / 60;
constexpr int lowering_samples = 48;
constexpr int stride_samples = 72;

Affine<double> turning_about(Vec3d pivot, Vec3d degrees) {
  return Affine<double>::shifting(pivot) * euler_rotation(degrees) * Affine<double>::shifting(-pivot);
}

/// Each joint's transform at a sample. `side` is 1 for the left, and -1 for the right.
std::array<Affine<double>, 6> figure_pose(int sample, double side) {
  const double begun = min(1.0 * sample / lowering_samples, 1.0);
  const double ease = square(begun) * (3 - 2 * begun);
  const double phase = 2 * pi * sample / stride_samples;
  const double swing = ease * std::sin(phase);
  const double lift = ease * square(0.5 + 0.5 * side * std::cos(phase + 0.6));

  const auto pelvis = Affine<double>::shifting({0.008 * ease * std::cos(phase), -0.016 * square(swing), 0}) *
                      turning_about(waist_place, {0, -4 * swing, 0});
  const auto chest = pelvis * turning_about(waist_place, {0, 8 * swing, 0});
  const auto shoulder = chest * turning_about(mirrored(shoulder_place, side), {16 * side * swing, 0, 0}) *
                        turning_about(mirrored(shoulder_place, side), {0, 0, -76 * side * ease});
  const auto hip = pelvis * turning_about(mirrored(hip_place, side), {-20 * side * swing - 10 * lift, 0, 0});
  return {
      pelvis,   chest,
      shoulder, shoulder * turning_about(mirrored(elbow_place, side), {0, -18 * side * ease + 8 * swing, 0}),
      hip,      hip * turning_about(mirrored(knee_place, side), {52 * lift, 0, 0})};
}

VertexAnimation figure_walk(const Mesh& mesh) {
  // Skinning weights fall off with the distance from each bone, over this length.
  constexpr double falloff = 0.008;
  constexpr std::array sides{1.0, -1.0};
  std::vector<double> weights;
  for (const Vec3d vertex : mesh.vertices) {
    for (const double side : sides) {
      for (const Bone& bone : bones) {
        weights.push_back(std::exp(-bone.distance(mirrored(vertex, side)) / falloff));
      }
    }
  }
  VertexAnimation walk{mesh.vertices.size(), {}, sample_seconds, true, lowering_samples};
  for (int sample = 0; sample <= lowering_samples + stride_samples; ++sample) {
    const std::array poses{figure_pose(sample, sides[0]), figure_pose(sample, sides[1])};
    auto weight = weights.begin();
    for (const Vec3d vertex : mesh.vertices) {
      Vec3d sum;
      double total = 0;
      for (const auto& pose : poses) {
        for (const Bone& bone : bones) {
          sum += *weight * pose.at(static_cast<int>(bone.joint)).point(vertex);
          total += *weight++;
        }
      }
      walk.positions.push_back((sum / total).as<float>());
    }
  }
  return walk;
}

}  // namespace

std::shared_ptr<const BodyMesh> walking_figure() {
  static const auto figure = [] {
    BodyMesh body = without_repair(figure_surface(), true);
    body.animation = figure_walk(body.given);
    return std::make_shared<const BodyMesh>(std::move(body));
  }();
  return figure;
}

}  // namespace warpglass::cloth
