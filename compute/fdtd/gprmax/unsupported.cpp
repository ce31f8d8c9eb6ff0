#include "compute/fdtd/gprmax/unsupported.hpp"

#include <map>

namespace warpglass::fdtd::gprmax {

std::optional<std::string> why_unsupported(const std::string& command) {
  // Advice for each unsupported command. A name also covers those that it prefixes, as ntff does
  // ntff_surface.
  static const std::map<std::string, const char*> advice{
      {"add_grass", ""},
      {"add_surface", ""},
      {"array_codebook", ""},
      {"cone", ""},
      {"cylindrical_sector", ""},
      {"eigenmode", ""},
      {"ellipsoid", ""},
      {"end_taguchi", ""},
      {"excitation_file", "; use one of the built-in waveforms"},
      {"fractal_box", ""},
      {"geometry_objects_read", ". An object of shape voxels reads the same HDF5 file"},
      {"geometry_objects_write", ". A #geometry_view writes the materials"},
      {"helix", ""},
      {"ksir", ". A scene's far_field monitor gives the pattern"},
      {"magnetic_edge", ""},
      {"magnetic_frill_source", ""},
      {"material", ""},
      {"network", ""},
      {"ntff", ". A scene's far_field monitor gives the pattern"},
      {"plane_wave", ". A scene may have a source of that kind"},
      {"pml_cfs", "; without it, the PML is gprMax's default one"},
      {"pml_slab", ""},
      {"radiometry", ""},
      {"rational_network", ""},
      {"sar", ". A scene may have a monitor of that kind"},
      {"soil_peplinski", ""},
      {"study", ". `warpglass sweep` repeats a scene with other values"},
      {"surface_impedance", ""},
      {"symmetry_boundary", ""},
      {"taguchi", ""},
      {"thin_wire", ""},
      {"transmission_line", ". A #voltage_source with the same resistance, and a port monitor, give S11"},
      {"triangle", ""},
      {"virtual_waveguide", ""}};

  if (command == "python") {
    return "embedded Python is never run. gprMax's --write-processed turns it into plain commands";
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
