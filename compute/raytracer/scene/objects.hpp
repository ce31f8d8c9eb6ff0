#pragma once

// Reads one of a scene's objects. These throw InputError.

#include "compute/core/scene/scene.hpp"
#include "compute/io/model/model.hpp"

namespace warpglass::raytracer {

/// A mesh's model, posed at the scene's time.
std::shared_ptr<const Model> model_of(const Scene& scene, const Entry& object);

bool is_gltf_object(const Entry& object);

/// The transform of a mesh's first copy.
Affine<double> placement_of(const Entry& object);

/// The number of copies along x, y and z.
Vec3i copies_of(const Entry& object);

Vec3d shift_of_copy(Vec3i copies, Vec3d spacing, int copy);

/// The factor by which a transform scales lengths, on average over its axes.
inline double mean_scale(const Affine<double>& transform) {
  return std::cbrt(std::abs(transform.determinant()));
}

/// Runs `read`, and reports a file's error under the key that names the file.
template <class Read>
auto reading_file_of(const Entry& entry, const Read& read) {
  try {
    return read(entry.file("file"));
  } catch (const InputError& error) {
    if (entry.text("file").empty()) {
      entry.fail("file", "choose a file");
    }
    entry.fail("file", error.what());
  }
}

}  // namespace warpglass::raytracer
