#pragma once

#include <vector>

#include "compute/core/scene/parameter.hpp"

namespace warpglass::fdtd {

std::vector<Section> sections();

// The scene's sections that are arrays of tables.
Section material_section();
Section object_section();
Section element_section();
Section source_section();
Section monitor_section();

inline constexpr int max_objects = 50'000;  ///< The copies in arrays count too.
inline constexpr Range any_length{1e-12, 1e6};
inline constexpr Range any_length_or_none{0, any_length.high};

Parameter required_point(const char* key, const char* label, Numbers initial, Condition when,
                         const char* help);

std::vector<std::string> with_optical_materials(std::vector<std::string> names);
/// The given names, followed by those of the built-in tissues.
std::vector<std::string> with_tissues(std::vector<std::string> names);

inline constexpr const char* which_fat_is_which =
    "Tissues in lower case are Gabriel's, and the others the IT'IS database's. Gabriel's fat is not "
    "infiltrated; "
    "the database's Fat is fat_infiltrated, with twice the permittivity.";

}  // namespace warpglass::fdtd
