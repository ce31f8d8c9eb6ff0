#include "compute/cloth/scene/mesh_source.hpp"

#include <fmt/format.h>

#include "compute/cloth/setup/figure.hpp"
#include "compute/cloth/setup/shapes.hpp"

namespace warpglass::cloth {
namespace {

Affine<double> file_placement(const Entry& entry) {
  constexpr std::array metres_in_unit{1.0, 0.01, 0.001, 0.0254};
  const double scale = entry.number("scale") * metres_in_unit.at(entry.choice<std::size_t>("units"));
  return Affine<double>::shifting(entry.vector("origin")) * euler_rotation(entry.vector("rotate")) *
         Affine<double>::scaling({scale, scale, scale});
}

template <class Read>
MeshSource mesh_source_from_file(const Entry& entry, const Read& read) {
  if (entry.text("file").empty()) {
    entry.fail("file", "a mesh needs a file");
  }
  try {
    return {.file = read(entry.file("file")), .placement = file_placement(entry)};
  } catch (const InputError& error) {
    entry.fail("file", error.what());
  }
}

Affine<double> placed_at(const Entry& entry, const char* key) {
  return Affine<double>::shifting(entry.vector(key)) * euler_rotation(entry.vector("rotate"));
}

MeshSource read_panel(const Entry& entry) {
  constexpr double max_panel_vertices = 1e6;
  Panel panel{.spacing = entry.number("spacing")};
  const Numbers& numbers = entry.numbers("outline");
  for (std::size_t i = 0; i < numbers.size(); i += 2) {
    panel.outline.push_back({numbers[i], numbers[i + 1], 0});
  }
  if (panel.outline.size() < 3) {
    entry.fail("outline", "a panel needs at least three corners");
  }
  if (const double count = std::abs(panel.signed_area()) / (std::sqrt(0.75) * square(panel.spacing)) +
                           panel.perimeter() / panel.spacing;
      count > max_panel_vertices) {
    entry.fail("spacing", fmt::format("this gives about {:.3g} vertices, and a panel may have {:.0e}", count,
                                      max_panel_vertices));
  }
  if (const int corner = panel.first_crossing(); corner >= 0) {
    entry.fail("outline", fmt::format("the edge from corner {} has no length, or touches or crosses another. "
                                      "Corners count from 0, and the last joins the first by itself",
                                      corner));
  }
  return {.kind = MeshSource::Kind::panel,
          .counts = {panel.vertex_count(), 1, 1},
          .placement = placed_at(entry, "origin"),
          .panel = panel};
}

}  // namespace

MeshSource read_body_mesh_source(const Entry& entry) {
  const std::string& shape = entry.text("shape");
  if (shape == "sheet") {
    const Numbers& size = entry.numbers("size");
    const Numbers& counts = entry.numbers("vertices");
    return {MeshSource::Kind::sheet,
            {size[0], 0, size[1]},
            Vec3d{counts[0], 1, counts[1]}.as<int>(),
            {},
            placed_at(entry, "origin")};
  }
  if (shape == "disc") {
    return {MeshSource::Kind::disc,
            {entry.number("radius")},
            {entry.integer("rings")},
            {},
            placed_at(entry, "center")};
  }
  if (shape == "block") {
    return {MeshSource::Kind::block,
            entry.vector("size"),
            entry.vector("vertices").as<int>(),
            {},
            placed_at(entry, "origin")};
  }
  return shape == "panel" ? read_panel(entry) : mesh_source_from_file(entry, read_body_mesh);
}

std::optional<MeshSource> read_collider_mesh_source(const Entry& entry) {
  const std::string& shape = entry.text("shape");
  if (shape == "box") {
    const Vec3d size = entry.vector("size");
    return MeshSource{MeshSource::Kind::block,
                      size,
                      {2, 2, 2},
                      {},
                      placed_at(entry, "center") * Affine<double>::shifting(-0.5 * size)};
  }
  if (shape == "cylinder") {
    return MeshSource{MeshSource::Kind::cylinder,
                      {entry.number("radius"), entry.number("height")},
                      {},
                      {},
                      placed_at(entry, "center")};
  }
  if (shape == "figure") {
    const double height = entry.number("height");
    return MeshSource{
        .file = walking_figure(),
        .placement = placed_at(entry, "origin") * Affine<double>::scaling({height, height, height})};
  }
  const auto read = [&](const std::string& path) {
    return read_collider_mesh(path, entry.file("animation"), entry.text("clip"));
  };
  return shape == "mesh" ? std::optional(mesh_source_from_file(entry, read)) : std::nullopt;
}

std::shared_ptr<const BodyMesh> MeshSource::mesh() const {
  const auto shared = [](Mesh made) {
    return std::make_shared<const BodyMesh>(without_repair(std::move(made)));
  };
  switch (kind) {
    case Kind::sheet:
      return shared(sheet_mesh(size.x, size.z, counts.x, counts.z));
    case Kind::disc:
      return shared(disc_mesh(size.x, counts.x));
    case Kind::block:
      return shared(block_mesh(size, counts));
    case Kind::cylinder:
      return std::make_shared<const BodyMesh>(without_repair(cylinder_mesh(size.x, size.y), true));
    case Kind::panel:
      return shared(panel.mesh());
    default:
      return file;
  }
}

double MeshSource::vertex_count() const {
  if (file) {
    return static_cast<double>(file->given.vertices.size());
  }
  return kind == Kind::disc ? 1 + 3.0 * counts.x * (counts.x + 1.0) : 1.0 * counts.x * counts.y * counts.z;
}

Bounds<double> MeshSource::own_bounds() const {
  if (file || kind == Kind::panel) {
    Bounds<double> box;
    for (int node = 0; file && node < file->nodes(); ++node) {
      box = box.with(file->place(node));
    }
    for (const Vec3d corner : panel.outline) {
      box = box.with(corner);
    }
    return box;
  }
  const Vec3d half{size.x, size.y / 2, size.x};
  return kind == Kind::disc || kind == Kind::cylinder ? Bounds<double>{-half, half}
                                                      : Bounds<double>{{}, size};
}

}  // namespace warpglass::cloth
