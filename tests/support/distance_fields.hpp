#pragma once

#include "compute/core/math/vec.hpp"
#include "compute/raytracer/glsl/compiler.hpp"
#include "compute/raytracer/sdf/interpreter.hpp"

namespace warpglass::test {

/// A field's distances at up to 64 points, which the CPU evaluates together.
inline std::vector<float> distances_at(const raytracer::FieldSource& source,
                                       const std::vector<Vec3>& points) {
  std::array<std::array<float, raytracer::FieldInterpreter::lanes>, 4> lanes{};
  for (std::size_t i = 0; i < 3 * points.size(); ++i) {
    lanes.at(i % 3).at(i / 3) = points[i / 3][static_cast<int>(i % 3)];
  }
  const auto field = raytracer::compile_field(source);
  raytracer::FieldInterpreter({field, field->uniforms})
      .evaluate(lanes[0].data(), lanes[1].data(), lanes[2].data(), static_cast<int>(points.size()),
                lanes[3].data());
  return {lanes[3].begin(), lanes[3].begin() + std::ssize(points)};
}

inline float distance_at(const std::string& text, Vec3 point) {
  return distances_at({text}, {point})[0];
}

/// The message that refuses a field, or "accepted".
inline std::string objection_to(const std::string& text) {
  try {
    raytracer::compile_field({text});
    return "accepted";
  } catch (const raytracer::FieldError& error) {
    return error.explained(text);
  }
}

}  // namespace warpglass::test
