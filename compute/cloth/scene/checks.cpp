#include <fmt/format.h>

#include <algorithm>

#include "compute/cloth/output/recording.hpp"
#include "compute/cloth/scene/spec.hpp"
#include "compute/core/text.hpp"

namespace warpglass::cloth {
namespace {

/// The limit that keeps element and matrix block indices within 32 bits.
constexpr double max_vertices = 2.5e7;

/// Memory estimates for large bodies, including the initial capacity for contact pairs.
constexpr double shell_bytes_per_vertex = 3400;
constexpr double solid_bytes_per_vertex = 5000;
constexpr double curved_bytes_per_vertex = 2600;
constexpr double host_share = 0.7;

double working_bytes(const ClothSpec& spec) {
  double bytes = 0;
  for (const Body& body : spec.bodies) {
    const MeshSource& mesh_source = body.mesh_source;
    const double shell =
        shell_bytes_per_vertex + (mesh_source.file && !body.rests_flat ? curved_bytes_per_vertex : 0);
    bytes += mesh_source.vertex_count() * (mesh_source.is_solid() ? solid_bytes_per_vertex : shell);
  }
  for (const ColliderSpec& obstacle : spec.obstacles) {
    if (obstacle.mesh_source && obstacle.mesh_source->deforms()) {
      bytes += 1.0 * sizeof(Vec3) * obstacle.playback.samples * obstacle.mesh_source->file->nodes();
    }
  }
  return bytes;
}

Diagnostic blame_largest_body(const Scene& scene, const ClothSpec& spec) {
  const auto largest_body =
      std::max_element(spec.bodies.begin(), spec.bodies.end(), [](const Body& a, const Body& b) {
        return a.mesh_source.vertex_count() < b.mesh_source.vertex_count();
      });
  const MeshSource& mesh_source = largest_body->mesh_source;
  const char* const built = mesh_source.kind == MeshSource::Kind::disc ? "rings" : "vertices";
  return scene.entry("body", largest_body - spec.bodies.begin())
      .diagnostic(mesh_source.file ? "file" : built,
                  fmt::format("a mesh of {:.0f} vertices", spec.vertex_count()));
}

void doubt_file(const Entry& entry, const MeshSource& mesh_source, std::vector<Diagnostic>& warnings) {
  constexpr double largest_likely = 20;
  if (entry.text("shape") != "mesh") {
    return;
  }
  for (const Diagnostic& warning : mesh_source.file->warnings) {
    warnings.push_back(entry.diagnostic("file", warning.text()));
  }
  if (const double size = max_component(mesh_source.bounds().size());
      size > largest_likely && entry.text("units") == "m" && !entry.given("units")) {
    warnings.push_back(entry.diagnostic(
        "file", fmt::format("this mesh is {:.4g} m across. If its file is in centimetres or millimetres, set "
                            "units = \"cm\" for {:.3g} m, or \"mm\" for {:.3g} m",
                            size, size / 100, size / 1000)));
  }
}

}  // namespace

std::vector<Diagnostic> check(const Scene& scene) {
  const ClothSpec spec = read_spec(scene);
  if (spec.vertex_count() > max_vertices) {
    Diagnostic diagnostic = blame_largest_body(scene, spec);
    diagnostic.cause += fmt::format(" needs {}, and a scene may have at most {:.1e} vertices",
                                    with_prefix(working_bytes(spec), "B"), max_vertices);
    throw InputError({diagnostic});
  }
  std::vector<Diagnostic> warnings;
  for (const Entry& entry : scene.entries("body")) {
    doubt_file(entry, spec.bodies[entry.index()].mesh_source, warnings);
  }
  for (const Entry& entry : scene.entries("collider")) {
    if (const auto& mesh_source = spec.obstacles[entry.index()].mesh_source) {
      doubt_file(entry, *mesh_source, warnings);
    }
  }
  return warnings;
}

Footprint footprint(const Scene& scene) {
  const ClothSpec spec = read_spec(scene);
  const double working = working_bytes(spec);
  const double frames = Recording::bytes_for(spec);
  const Entry output = scene.entry("output");
  return {.working_bytes = working + frames,
          .host_bytes = host_share * working,
          .blame = frames > working && spec.steps_between_frames > 0
                       ? output.diagnostic("every", "keeping so many frames")
                       : blame_largest_body(scene, spec)};
}

}  // namespace warpglass::cloth
