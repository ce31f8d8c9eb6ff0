#pragma once

#include <toml++/toml.h>

#include <string>
#include <string_view>

namespace warpglass {

/// Throws InputError, with the line, for text that is not TOML.
toml::table parse_toml(std::string_view text, const std::string& source);

}  // namespace warpglass
