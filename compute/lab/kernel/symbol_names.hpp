#pragma once

#include <string>

namespace warpglass::lab {

/// A function's name with its namespaces, and without its return type and parameters. Template arguments stay
/// if they are short. A symbol that is not mangled is only cut short.
std::string short_name(const std::string& symbol);

/// A name without its namespaces and template arguments.
std::string unqualified_name(const std::string& name);

}  // namespace warpglass::lab
