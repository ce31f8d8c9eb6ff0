#pragma once

// Reads one of a scene's objects. These throw InputError.

#include "compute/core/scene/scene.hpp"
#include "compute/io/model/model.hpp"
#include "compute/raytracer/sdf/program.hpp"

namespace warpglass::raytracer {

std::shared_ptr<const Model> model_of(const Entry& object);
FieldProgram program_of(const Entry& object);

/// The transform of a mesh's first copy.
Affine<double> placement_of(const Entry& object);

/// The number of copies along x, y and z.
Vec3i copies_of(const Entry& object);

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
