#include "compute/fdtd/gprmax/unsupported.hpp"

#include <map>

namespace warpglass::fdtd::gprmax {

std::optional<std::string> why_unsupported(const std::string& command) {
  // Advice for each unsupported command. A name also covers those that it prefixes, as ntff does
  // ntff_surface.
  static const std::map<std::string, const char*> advice{

      {"array_codebook", ""},
      {"cone", ""},

      {"eigenmode", ". A scene may have a source of the kind mode"},
      {"ellipsoid", ""},
      {"end_taguchi", ""},

      {"geometry_objects_write", ". A #geometry_view writes the materials"},
      {"helix", ""},
      {"ksir", ". A scene's far_field monitor gives the pattern"},
      {"magnetic_edge", ""},
      {"magnetic_frill_source", ""},
      {"material", ""},
      {"network", ". A scene may have lumped elements, and a network monitor"},
      {"ntff", ". A scene's far_field monitor gives the pattern"},
      {"plane_wave", ". A scene may have a source of that kind"},

      {"pml_slab", ""},
      {"radiometry", ""},
      {"rational_network", ""},
      {"sar", ". A scene may have a monitor of that kind"},

      {"study", ". `warpglass sweep` repeats a scene with other values"},
      {"surface_impedance", ""},
      {"symmetry_boundary", ". A scene may have symmetry planes"},
      {"taguchi", ""},
      {"thin_wire", ""},

      {"virtual_waveguide", ""}};

  if (command == "python") {
    return "embedded Python is never run. In gprMax, `python -m gprMax MODEL.in --write-processed "
           "--geometry-only` writes MODEL_processed.in, with plain commands, which opens here";
  }
  if (command == "end_python") {
    return "there is no #python: before this";
  }
  for (const auto& [name, instead] : advice) {
    if (command == name || command.starts_with(name + "_")) {
      return std::string("this is not supported") + instead;
    }
  }
  return std::nullopt;
}

}  // namespace warpglass::fdtd::gprmax
