#pragma once

#include <optional>

#include "compute/fdtd/monitors/phasors.hpp"

namespace warpglass::fdtd {

/// Tangential E on one face of a box, and the H that crosses it. With half weights on the face's rim, their
/// products obey the Yee scheme's discrete Poynting theorem.
struct SurfacePatch {
  Vec3 normal;
  int rimmed;  ///< Which of the lattices' y and z directions has points on the rim.
};

struct FarPhasor {
  Vec3 re;
  Vec3 im;
};

/// The radiation integral ∫ r × (n × E − r × (n × η H)) exp(i k r · x) over a box, in cells, for each
/// direction r.
struct RadiationIntegral {
  const SurfacePatch* sheets;
  int sheet_count;
  const Lattice* lattices;
  const Phasor* sums;
  Vec3 origin;  ///< The phase reference.
  float wavenumber;
  float impedance;
  const Vec3* directions;
  FarPhasor* far;

  WG_HOST_DEVICE void operator()(int index) const {
    const Vec3 way = directions[index];
    FarPhasor sum{};
    for (int i = 0; i < 2 * sheet_count; ++i) {
      const Lattice& lattice = lattices[i];
      const Vec3 current = cross(sheets[i / 2].normal, unit_vector<float>(lattice.component % 3));
      const Vec3 radiated = cross(way, lattice.component < 3 ? current : -impedance * cross(way, current));
      const Phasor size = integral(lattice, sheets[i / 2].rimmed, wavenumber * way);
      sum.re += size.re * radiated;
      sum.im += size.im * radiated;
    }
    far[index] = sum;
  }

  /// The phase is linear along a row, so Horner's rule needs no sines.
  WG_HOST_DEVICE Phasor integral(const Lattice& lattice, int rimmed, Vec3 wave) const {
    const float step = dot(wave, lattice.steps[2]);
    const Phasor turn{std::cos(step), std::sin(step)};
    const int last = lattice.counts.z - 1;
    Phasor total{};
    for (int row = 0; row < lattice.counts.y; ++row) {
      const Phasor* values = sums + lattice.first_point + static_cast<std::size_t>(row) * lattice.counts.z;
      Phasor sum{};
      for (int along = last; along >= 0; --along) {
        const float weight = rimmed == 2 && (along == 0 || along == last) ? 0.5F : 1;
        sum = {sum.re * turn.re - sum.im * turn.im + weight * values[along].re,
               sum.re * turn.im + sum.im * turn.re + weight * values[along].im};
      }
      const float weight = rimmed == 1 && (row == 0 || row == lattice.counts.y - 1) ? 0.5F : 1;
      const float phase = dot(wave, lattice.place(row, 0) - origin);
      total.re += weight * (sum.re * std::cos(phase) - sum.im * std::sin(phase));
      total.im += weight * (sum.re * std::sin(phase) + sum.im * std::cos(phase));
    }
    return total;
  }
};

/// Why no closed box fits around all objects and point sources, or nothing if one does.
std::optional<std::string> why_no_enclosure(const FieldModel& model, const char* what);
std::optional<std::string> why_no_cross_section(const FieldModel& model);
Box enclosure(const FieldModel& model);

/// Records the DFT of a box's faces. A flat box is one face, whose normal points up its axis.
class SurfaceMonitor : public FrequencyMonitor {
 public:
  SurfaceMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue, const Box& box, bool total);

  static double points_on(const Box& box);

 protected:
  using FarField = Vector3<Complex>;

  /// The time-averaged outward Poynting flux, in W. Given a wave, only that of its cross terms with the
  /// recorded field.
  double power(std::size_t frequency, const Source* wave = nullptr) const;

  /// The far field r exp(ikr) E in each direction, in V, with its phase from the origin.
  std::vector<FarField> radiate(std::size_t frequency, const std::vector<Vec3>& directions) const;

 private:
  /// Patch i has its E in lattice 2i, and its H in the next.
  struct Faces {
    std::vector<SurfacePatch> sheets;
    std::vector<Lattice> lattices;
  };

  static Faces faces_of(const Grid& grid, const Box& box);
  SurfaceMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue, Faces faces, bool total);

  std::vector<SurfacePatch> sheets_;
  Buffer<SurfacePatch> device_sheets_;
};

/// The power that leaves a box, or crosses a plane.
class FluxMonitor final : public SurfaceMonitor {
 public:
  FluxMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue)
      : SurfaceMonitor(model, monitor, queue, monitor.box, monitor.total) {}

  std::vector<std::string> plot_titles() const override {
    return {"Flux " + monitor_.name + " (at the end)"};
  }
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  std::vector<double> powers() const;
};

/// The scattering, absorption and radar cross sections of all objects, from the scattered field on a box
/// around them.
class CrossSection final : public SurfaceMonitor {
 public:
  CrossSection(const FieldModel& model, const Monitor& monitor, Queue& queue)
      : SurfaceMonitor(model, monitor, queue, enclosure(model), false) {}

  std::vector<std::string> plot_titles() const override {
    return {"Cross sections " + monitor_.name + " (at the end)"};
  }
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override { results.tables.push_back(table()); }

 private:
  Table table() const;
};

}  // namespace warpglass::fdtd
