#pragma once

// The public functions for loading scenes and writing results.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "compute/core/run/run.hpp"

namespace warpglass {

struct Example {
  std::string name;
  std::string text;
};

/// Adds an example to the gallery, before any other thread starts. Throws InputError if the text is not a
/// valid scene, or the name is taken.
void add_example(Example example);

/// Reads a TOML file, a frame's PNG or a file that a simulation imports or, if there is no such file, the
/// built-in example of that name. Throws InputError. The values are left for `validate`.
Scene load_scene(const std::string& file_or_example);

/// Applies "KEY=VALUE", where VALUE is TOML or a bare string. An index one past a list's end adds an item.
void apply_override(Scene& scene, std::string_view assignment);

/// Writes a run's results to a folder, in place of an earlier run's. Under MPI, the first rank writes. Throws
/// InputError if that would replace a file that no run wrote.
void write_run_files(const std::filesystem::path& folder, const Run& run, const Snapshot& frame,
                     const std::vector<FrameTiming>& timings);

}  // namespace warpglass
