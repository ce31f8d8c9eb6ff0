#include "compute/raytracer/sdf/marcher.hpp"

namespace warpglass::raytracer {

void march_on_cpu(const FieldInterpreter& field, const MarchJob& job) {
  constexpr int lanes = FieldInterpreter::lanes;
  std::array<March, lanes> marches;
  std::array<int, lanes> rays{};
  std::array<std::array<float, lanes>, 4> values{};
  auto& [x, y, z, distances] = values;
  for (int next = 0, busy = 0; busy > 0 || next < job.count;) {
    for (; busy < lanes && next < job.count; ++next) {
      rays[busy] = next;
      busy += job.begin(marches[busy], next) ? 1 : 0;
    }
    for (int lane = 0; lane < busy; ++lane) {
      const Vec3 point = marches[lane].point();
      x[lane] = point.x;
      y[lane] = point.y;
      z[lane] = point.z;
    }
    field.evaluate(x.data(), y.data(), z.data(), busy, distances.data());
    for (int lane = busy; lane-- > 0;) {
      if (!marches[lane].take(job.field, distances[lane])) {
        job.finish(marches[lane], rays[lane]);
        marches[lane] = marches[--busy];
        rays[lane] = rays[busy];
      }
    }
  }
}

}  // namespace warpglass::raytracer
