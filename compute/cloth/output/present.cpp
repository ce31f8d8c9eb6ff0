#include "compute/cloth/output/present.hpp"

#include <algorithm>

#include "compute/cloth/output/history.hpp"
#include "compute/core/units/quantity.hpp"

namespace warpglass::cloth {
namespace {

std::vector<Vec3d> vectors_in(const StoredData& data, const std::string& path) {
  const std::vector<double> numbers = data.values(path);
  std::vector<Vec3d> vectors;
  for (std::size_t i = 0; i + 2 < numbers.size(); i += 3) {
    vectors.push_back({numbers[i], numbers[i + 1], numbers[i + 2]});
  }
  return vectors;
}

/// The surface at the run's end, coloured by strain.
std::vector<SceneShape> last_pose(const StoredData& data) {
  std::vector<Vec3i> triangles;
  for (const Vec3d corners : vectors_in(data, data.has("/surface") ? "/surface" : "/elements")) {
    triangles.push_back(corners.as<int>());
  }
  auto mesh = std::make_shared<ShapeMesh>();
  mesh->add_triangles(vectors_in(data, "/positions"), triangles);

  const std::vector<double> strains = data.values("/strain");
  const double largest = strains.empty() ? 0 : std::ranges::max(strains);
  for (std::size_t i = 0; i < std::min(strains.size(), mesh->vertices.size()); ++i) {
    const double share = strains[i] / largest > 0 ? std::min(strains[i] / largest, 1.0) : 0;
    mesh->vertices[i].color =
        sequential_color_map()[std::lround(std::lerp(0.3, 1, share) * (color_map_size - 1))];
  }
  return {{.mesh = mesh, .color = {255, 255, 255}}};
}

std::vector<KeyFigure> key_figures(const StoredData& data) {
  std::vector<KeyFigure> figures;
  const auto add_largest = [&](const char* name, const char* path, const char* unit, double scale) {
    if (const std::vector<double> values = data.values(path); !values.empty()) {
      figures.push_back({name, units::quantity_text(scale * std::ranges::max(values), unit, 3)});
    }
  };
  add_largest("largest strain at the end", "/strain", "%", 100);
  add_largest("largest stress at the end", "/stress", "Pa", 1);
  add_largest("top speed", "/history/top_speed", "m/s", 1);
  return figures;
}

}  // namespace

Presentation present(const Scene& /*scene*/, const std::shared_ptr<const StoredData>& data) {
  Presentation presentation;
  const std::vector<std::string> titles = History::plot_titles();
  for (std::size_t index = 0; index < titles.size(); ++index) {
    presentation.plots.push_back({titles[index], [data, index] { return History(*data).plot(index); }});
  }
  presentation.key_figures = [data] { return key_figures(*data); };
  presentation.shapes = [data](const Bounds<double>& /*bounds*/) { return last_pose(*data); };
  return presentation;
}

}  // namespace warpglass::cloth
