#pragma once

#include <map>
#include <optional>
#include <set>

#include "compute/core/scene/numeric_text.hpp"
#include "compute/core/scene/scene.hpp"
#include "compute/fdtd/gprmax/domain.hpp"

namespace warpglass::fdtd::gprmax {

inline bool is_count(const std::string& word) {
  return word.find_first_not_of("0123456789") == std::string::npos;
}

/// Turns a gprMax model's commands into a scene.
class Importer {
 public:
  explicit Importer(const std::string& path);
  Scene run() &&;

 private:
  /// Names may be used above the lines that define them, so the definitions have passes of their own.
  /// gprMax numbers the receivers of arrays after all the others, so those come last.
  struct Handler {
    int pass;
    void (Importer::*read)(const Command&) = nullptr;
  };
  static const std::map<std::string, Handler>& handlers();
  void refuse_the_unsupported() const;
  const Command* only(const std::string& name, bool required) const;
  void set(const Command& command, const std::string& path, Value value);
  void read_cells();
  void read_time();
  Numbers read_pml(const Command& domain) const;
  void read_title(const Command& command);
  void note_no_effect(const Command& command);
  static bool is_yes(const Command& command, std::size_t index);
  void read_dispersive_averaging(const Command& command);
  void read_magnetic_averaging(const Command& command);
  void read_steps(const Command& command);
  void read_material(const Command& command);

  struct Named {
    std::string name;
    std::string path;  ///< The material's path in the scene, or empty for a built-in one.
    bool is_metal = false;
    bool has_poles = false;
  };
  Named& material(const Command& command, std::size_t index);
  void read_poles(const Command& command);
  void read_waveform(const Command& command);
  std::string anisotropic_material(const Command& command, std::size_t first);
  void read_solid(const Command& command);
  std::pair<Vec3i, Vec3i> corners_of(const Command& command, bool lies_in_plane = false) const;
  void read_thin(const Command& command);
  void read_source(const Command& command);
  void read_start_and_stop(const Command& command, const std::string& path, std::size_t first, bool is_hard);
  void add_port_monitor(const Command& command, const Command& waveform);
  std::string add_monitor(const Command& command, const char* kind, const std::string& wanted);
  std::string add_receiver(const Command& command, Vec3i node, const std::string& name);
  void read_receiver(const Command& command);
  void read_receiver_array(const Command& command);
  void read_box_output(const Command& command);
  bool is_scan() const;
  void choose_view();

  std::string file_named(const Command& command, const std::string& name) const;
  std::string path_of(const std::string& file) const;
  void read_pml_stretch(const Command& command);
  void read_excitation_file(const Command& command);
  void set_waveform(const std::string& path, const Command& shape, const std::string& name, double factor);

  std::string add_material(const Command& origin, const std::string& name, const Numbers& base,
                           const std::string& kind = "", const Numbers& poles = {});
  std::string add_water(const Command& origin);
  std::string add_grass(const Command& origin);
  void read_soil(const Command& command);
  std::vector<std::string> add_soils(const Command& soil, int count);
  std::vector<std::string> add_from_database(const Command& command, const std::string& path,
                                             const std::vector<std::string>& entries);
  void read_database_material(const Command& command);
  std::vector<std::string> add_from_list(const std::string& path);

  void set_material(const Command& command, const std::string& path, std::size_t index);
  void add_prism(const Command& command, int axis, int level, int thickness,
                 const std::vector<Vec3d>& corners, std::size_t material_index);
  void read_triangle(const Command& command);
  void read_sector(const Command& command);
  bool set_labels(const Command& command, const std::string& path, const std::vector<std::string>& keys,
                  std::size_t first);
  void read_geometry_file(const Command& command);
  Numbers face_of(const Command& surface, const std::pair<Vec3i, Vec3i>& box) const;
  void read_surface(const Command& command, const std::pair<Vec3i, Vec3i>& box,
                    std::map<std::string, std::vector<Numbers>>& rows) const;
  std::array<std::string, 2> read_surfaces(const Command& box, const std::string& path);
  static const std::string& box_named_by(const Command& surface);
  void require_box(const Command& surface);
  void read_fractal_box(const Command& command);

  Scene scene_;
  std::vector<Command> commands_;
  std::optional<Domain> domain_;
  bool averages_poles_ = false;
  int ports_ = 0;
  double time_step_ = 0;
  std::map<std::string, Named> materials_{{"pec", {"pec", "", true}}, {"free_space", {"vacuum"}}};
  std::map<std::string, const Command*> waveforms_;
  std::map<std::string, const Command*> soils_;
  std::set<std::string> monitor_names_{"timings", "rxs", "srcs"};
  std::size_t renamed_ = 0;
};

}  // namespace warpglass::fdtd::gprmax
