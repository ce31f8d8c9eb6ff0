#pragma once

#include <optional>

#include "compute/fdtd/phasors.hpp"
#include "compute/fdtd/recorder.hpp"

namespace warpglass::fdtd {

std::optional<std::string> why_no_cross_section(const Model& model);

/// How many points a cross section of this model records.
double surface_points(const Model& model);

/// Scattering, absorption and backscatter of all objects, from the scattered field on a box around them.
class CrossSection final : public Recorder {
 public:
  CrossSection(const Model& model, const Monitor& monitor, Queue& queue);

  void record(const Fields& fields, std::int64_t steps) override;
  void rewind() override;
  std::vector<std::string> plot_titles() const override {
    return {"Cross sections " + monitor_.name + " (at the end)"};
  }
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override { results.tables.push_back(table()); }

 private:
  /// One cell's face of the box.
  struct Patch {
    Vec3d place;
    Vec3d normal;
  };

  static std::vector<Patch> surface(const Model& model);
  static std::vector<Vec3> places_of(const std::vector<Patch>& patches);

  /// Scattering, absorption and backscatter.
  Vec3d areas(std::size_t frequency) const;
  Table table() const;

  const Model& model_;
  const Monitor& monitor_;
  std::vector<Patch> patches_;
  Phasors phasors_;
  std::optional<Table> final_;
};

}  // namespace warpglass::fdtd
