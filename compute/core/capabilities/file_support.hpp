#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass {

/// Another program's kind of file, which opens as a scene.
struct Importer {
  std::string label;
  std::string extension;  ///< In lower case, with its dot.
  Scene (*read)(const std::string& path) = nullptr;

  /// The text of such a file. Throws InputError if the format cannot hold the scene. Optional.
  std::string (*write)(const Scene&) = nullptr;
};

/// A change to a simulation's answers, which makes what was stored before it out of date.
struct Correction {
  std::string text;            ///< As in "SAR is now averaged by the standard". Stored checksums include it.
  bool changes_state = false;  ///< Then an earlier checkpoint cannot go on.
};

/// The files that a simulation reads and writes, beyond those that all do.
struct FileSupport {
  std::vector<Importer> importers;

  /// Lets the output folder be checked before the run, so it must read no file. Any that it omits are checked
  /// after.
  ResultFiles (*result_files)(const Scene&) = [](const Scene&) { return ResultFiles(); };

  /// The corrections that change this scene's results.
  std::vector<Correction> (*corrections)(const Scene&) = [](const Scene&) {
    return std::vector<Correction>();
  };
};

/// The type's own, or the defaults.
inline const FileSupport& file_support_of(const SimulationType& type) {
  static const FileSupport defaults;
  return type.file_support != nullptr ? *type.file_support : defaults;
}

}  // namespace warpglass
