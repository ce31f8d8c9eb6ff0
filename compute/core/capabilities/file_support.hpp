#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass {

class StoredData;
struct Presentation;

/// Another program's kind of file, which opens as a scene.
struct Importer {
  std::string label;
  std::string extension;  ///< The file name's extension in lower case, with its dot.
  Scene (*read)(const std::string& path) = nullptr;

  /// Writes a scene in this format. Throws InputError if the format cannot hold it. May be null.
  std::string (*write)(const Scene&) = nullptr;
};

/// A change to a simulation's answers, which makes what was stored before it out of date.
struct Correction {
  /// A description, such as "SAR is now averaged by the standard". Stored checksums include it.
  std::string text;
  bool changes_state = false;  ///< Whether checkpoints from before the change cannot be resumed.
};

/// The files that a simulation reads and writes, beyond those that all do.
struct FileSupport {
  std::vector<Importer> importers;

  /// The files that a run will write, so that its folder can be checked first. It must read no file. Any that
  /// it omits are checked after the run.
  ResultFiles (*result_files)(const Scene&) = [](const Scene&) { return ResultFiles(); };

  /// The corrections that change this scene's results.
  std::vector<Correction> (*corrections)(const Scene&) = [](const Scene&) {
    return std::vector<Correction>();
  };

  /// The plots, fields and key figures in a run's data.h5, whichever release wrote it. It must read no other
  /// file, and the scene may fail the simulation's `check`. If null, each table becomes plots.
  Presentation (*present)(const Scene&, const std::shared_ptr<const StoredData>&) = nullptr;
};

/// The type's file support, or the defaults if it has none.
inline const FileSupport& file_support_of(const SimulationType& type) {
  static const FileSupport defaults;
  return type.file_support != nullptr ? *type.file_support : defaults;
}

}  // namespace warpglass
