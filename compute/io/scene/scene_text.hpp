#pragma once

#include <string>
#include <string_view>

#include "compute/core/scene/scene.hpp"
#include "compute/io/io.hpp"

namespace warpglass {

inline constexpr int scene_format = 1;
inline constexpr std::size_t largest_scene_bytes = 64'000'000;

/// Parses a scene. Throws InputError for bad TOML or an unknown key. The values are left for `validate`.
Scene parse_scene(std::string_view text, const std::string& source);

/// Parses a file whose simulation type is known, and which therefore names none.
Scene parse_tables(std::string_view text, const std::string& source, const SimulationType& type);

/// Applies "KEY=VALUE". Its messages name `origin` instead of "--set".
void apply_override(Scene& scene, std::string_view assignment, const std::string& origin);

/// The scene as TOML, with its defaults filled in and every digit kept.
std::string scene_to_toml(const Scene& scene);

/// The scene as TOML, with its paths relative to `folder`. The overload without a folder writes them
/// absolute.
std::string scene_to_toml(const Scene& scene, const std::string& folder);

/// A scene's text, changed only where it differs from the scene: its comments, order and spelling stay.
/// `path` is where it will be. The text must be a scene of the same simulation.
std::string updated_toml(const std::string& text, const Scene& scene, const std::string& path);

/// A key's value or expression, where a file's path is rewritten to start from that folder.
Value value_to_write(const Entry& entry, const Parameter& parameter, const std::string& folder);

/// One value as TOML.
std::string toml_text(const Parameter& parameter, const Value& value);

/// Each number or expression of a list as TOML.
std::vector<std::string> toml_components(const Parameter& parameter, const Value& value);

/// A variable's key and value as TOML.
std::pair<std::string, std::string> toml_pair(const Variable& variable);

}  // namespace warpglass
