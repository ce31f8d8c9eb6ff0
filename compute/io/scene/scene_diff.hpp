#pragma once

// What differs between two versions of a scene.

#include "compute/core/scene/scene.hpp"

namespace warpglass {

inline constexpr int new_item = -1;

/// Whether a key has the same value or the same expression in two entries of one section, defaults included.
bool has_same_value(const Entry& a, const Entry& b, const std::string& key);

/// For each item of `after`, the index of the item of `before` that it is a version of, or `new_item`. The
/// indices rise.
std::vector<int> match_items(const std::vector<Entry>& before, const std::vector<Entry>& after);

/// The edits from one valid scene to another of its simulation, each in a few words. Labels are left out, as
/// are values that only follow a variable.
std::vector<std::string> changes_between(const Scene& before, const Scene& after);

/// A three-way merge: `theirs`, with the changes from `base` to `mine`. Where both changed a value, `mine`
/// wins. All three are of one simulation, and their files' paths start from one folder.
Scene merge_scenes(const Scene& base, const Scene& mine, Scene theirs);

}  // namespace warpglass
