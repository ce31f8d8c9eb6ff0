#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compute/core/scene/parameter.hpp"

namespace warpglass {

struct NamedValue {
  std::string name;
  std::string value;
};

/// Text such as "radius = 0.5; tint = 1, 0, 0", for values whose names no simulation can declare.
using NamedValues = std::vector<NamedValue>;

/// A part with no "=" has a name and no value.
NamedValues parse_named_values(std::string_view text);

/// The text with one value replaced or added. An empty value removes its name.
std::string with_named_value(std::string_view text, const NamedValue& changed);

}  // namespace warpglass
