#include "compute/raytracer/sdf/proxies.hpp"

#include <algorithm>
#include <span>

#include "compute/raytracer/sdf/interpreter.hpp"

namespace warpglass::raytracer {
namespace {

/// The cells of one level of an octree that the surface may cross.
struct SurfaceCells {
  std::vector<Vec3> centers;
  float half_side = 0;

  float reach() const { return std::numbers::sqrt3_v<float> * half_side; }
};

SurfaceCells refined(const SurfaceCells& cells, const FieldInterpreter& field, float step_share) {
  constexpr int lanes = FieldInterpreter::lanes;
  constexpr std::size_t children = 8;
  SurfaceCells finer{.half_side = cells.half_side / 2};
  std::array<std::array<float, lanes>, 4> values{};
  auto& [x, y, z, distances] = values;
  for (std::size_t first = 0; first < children * cells.centers.size(); first += lanes) {
    const auto count =
        static_cast<int>(std::min<std::size_t>(lanes, children * cells.centers.size() - first));
    for (int lane = 0; lane < count; ++lane) {
      const Vec3 corner = Vec3i{lane & 1, lane >> 1 & 1, lane >> 2 & 1}.as<float>();
      const Vec3 center =
          cells.centers[(first + lane) / children] + finer.half_side * (2 * corner - Vec3{1, 1, 1});
      x[lane] = center.x;
      y[lane] = center.y;
      z[lane] = center.z;
    }
    field.evaluate(x.data(), y.data(), z.data(), count, distances.data());
    for (int lane = 0; lane < count; ++lane) {
      if (step_share * std::abs(distances[lane]) <= finer.reach()) {
        finer.centers.push_back({x[lane], y[lane], z[lane]});
      }
    }
  }
  return finer;
}

/// One sphere or, if their cross-sections are much smaller, those of the cells' two halves.
std::vector<FieldProxy> covering(std::span<Vec3> centers, const SurfaceCells& cells, int splits) {
  constexpr double worth_splitting = 0.7;
  constexpr double area_a_cell = 2.3;  // in squared half sides, for a plane that lies in any direction
  Bounds<float> box;
  for (const Vec3 center : centers) {
    box = box.with(center);
  }
  FieldProxy whole{{.point = box.center()},
                   area_a_cell * square(cells.half_side) * static_cast<double>(centers.size())};
  for (const Vec3 center : centers) {
    whole.sphere.radius = max(whole.sphere.radius, length(center - box.center()) + cells.reach());
  }
  const int axis = box.size().x == max_component(box.size()) ? 0 : (box.size().y >= box.size().z ? 1 : 2);
  const std::span<Vec3> upper =
      std::ranges::partition(centers, [&](Vec3 center) { return center[axis] < box.center()[axis]; });
  if (splits == 0 || upper.empty() || upper.size() == centers.size()) {
    return {whole};
  }
  std::vector<FieldProxy> parts = covering(centers.first(centers.size() - upper.size()), cells, splits - 1);
  std::ranges::copy(covering(upper, cells, splits - 1), std::back_inserter(parts));
  double sections = 0;
  for (const FieldProxy& part : parts) {
    sections += square(part.sphere.radius);
  }
  return sections < worth_splitting * square(whole.sphere.radius) ? parts : std::vector{whole};
}

}  // namespace

std::vector<FieldProxy> find_proxies(const BoundField& field, const FieldFrame& frame) {
  constexpr std::size_t enough_cells = 8192;
  constexpr int deepest = 24;
  constexpr int splits = 5;
  constexpr float searched_without_bounds = 1024;
  const float extent = frame.bounds > 0 ? 1.01F * frame.bounds : searched_without_bounds;
  const FieldInterpreter interpreter(field);
  SurfaceCells cells{{Vec3{}}, extent};
  for (int depth = 0; depth < deepest && cells.centers.size() < enough_cells; ++depth) {
    cells = refined(cells, interpreter, frame.step_share);
  }
  const auto is_at_edge = [&](Vec3 center) {
    return max_component(absolute(center)) + cells.reach() > extent;
  };
  if (cells.centers.empty() || (frame.bounds == 0 && std::ranges::any_of(cells.centers, is_at_edge))) {
    return {};
  }
  std::vector<FieldProxy> proxies = covering(cells.centers, cells, splits);
  for (FieldProxy& proxy : proxies) {
    proxy = {{frame.placement.point(frame.scale * proxy.sphere.point), frame.scale * proxy.sphere.radius},
             square(double{frame.scale}) * proxy.area};
  }
  return proxies;
}

}  // namespace warpglass::raytracer
