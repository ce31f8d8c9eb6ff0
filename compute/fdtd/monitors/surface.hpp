#pragma once

#include <functional>
#include <optional>

#include "compute/fdtd/monitors/enclosure.hpp"
#include "compute/fdtd/monitors/layer_stack.hpp"
#include "compute/fdtd/monitors/phasors.hpp"
#include "compute/fdtd/results/plots.hpp"

namespace warpglass::fdtd {

/// Tangential E on one face of a box, and the H that crosses it. Weighted by their areas within the face,
/// their products obey the Yee scheme's discrete Poynting theorem.
struct SurfacePatch {
  Vec3 normal;
  std::array<int, 2> first_sample;  ///< Where the samples of the lattices' y and of their z directions begin.
};

/// A row or a column of a patch. Its position from the phase reference, and its width, are in the grid's unit
/// cells.
struct PatchSample {
  Vec3 offset;
  float width;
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
  const PatchSample* samples;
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
      const Phasor size = integral(lattice, sheets[i / 2], wavenumber * way);
      sum.re += size.re * radiated;
      sum.im += size.im * radiated;
    }
    far[index] = sum;
  }

  /// The phase is a row's plus a column's, so several rows share each sine.
  WG_HOST_DEVICE Phasor integral(const Lattice& lattice, const SurfacePatch& patch, Vec3 wave) const {
    constexpr int rows_at_once = 16;
    const auto factor_of = [&](int direction, int index) {
      const PatchSample sample = samples[patch.first_sample[direction] + index];
      const float phase = dot(wave, sample.offset);
      return Phasor{sample.width * std::cos(phase), sample.width * std::sin(phase)};
    };
    const auto add_product = [](Phasor& sum, Phasor a, Phasor b) {
      sum = {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
    };
    Phasor total{};
    for (int first = 0; first < lattice.counts.y; first += rows_at_once) {
      Phasor rows[rows_at_once]{};
      for (int along = 0; along < lattice.counts.z; ++along) {
        const Phasor factor = factor_of(1, along);
        WG_UNROLL
        for (int i = 0; i < rows_at_once; ++i) {
          const auto row = static_cast<std::size_t>(min(first + i, lattice.counts.y - 1));
          add_product(rows[i], sums[lattice.first_point + row * lattice.counts.z + along], factor);
        }
      }
      WG_UNROLL
      for (int i = 0; i < rows_at_once; ++i) {
        add_product(total, rows[i], first + i < lattice.counts.y ? factor_of(0, first + i) : Phasor{});
      }
    }
    return total;
  }
};

/// Records the DFT of a box's faces. A flat box is one face, whose normal points up its axis.
class SurfaceMonitor : public FrequencyMonitor {
 public:
  SurfaceMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue, const Box& box, bool total);

  static double points_on(const Box& box);
  void add_results(Results& /*results*/) override {}

  /// The time-averaged outward Poynting flux, in W.
  double power(std::size_t frequency) const;
  /// A flat box's tangential E, and then its H, as their means times exp(i k · x), for each k.
  std::vector<std::array<Vector3<Complex>, 2>> fourier_components(
      std::size_t frequency, const std::vector<Vec3d>& wave_vectors) const;

 protected:
  using FarField = Vector3<Complex>;

  /// The far field r exp(ikr) E in each direction, in V, with its phase from the origin.
  std::vector<FarField> radiate(std::size_t frequency, const std::vector<Vec3>& directions) const;
  /// The same among endless layers, by reciprocity.
  std::vector<FarField> radiate(std::size_t frequency, const std::vector<Vec3>& directions,
                                const LayerStack& stack) const;
  /// Zeroes the sums at the points for which a test of their place holds.
  void leave_out(const std::function<bool(Vec3)>& is_left_out);

 private:
  /// Patch i has its E in lattice 2i, and its H in the next.
  struct Faces {
    std::vector<SurfacePatch> sheets;
    std::vector<Lattice> lattices;
    std::vector<PatchSample> samples;
  };

  /// A lattice's integral times two factors, which take the positions of its rows and of its columns.
  template <class Factor>
  Complex integrate(const std::vector<std::complex<float>>& values, std::size_t lattice,
                    const Factor& factor) const;
  static Faces faces_of(const FieldModel& model, const Box& box);
  SurfaceMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue, Faces faces, bool total);

  std::vector<SurfacePatch> sheets_;
  std::vector<PatchSample> samples_;
  Buffer<SurfacePatch> device_sheets_;
  Buffer<PatchSample> device_samples_;
};

/// The power that leaves a box, or crosses a plane.
class FluxMonitor final : public SurfaceMonitor {
 public:
  FluxMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue)
      : SurfaceMonitor(model, monitor, queue, monitor.box, monitor.total) {}

  std::vector<std::string> plot_titles() const override { return {flux_spectrum().title(monitor_.name)}; }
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
      : SurfaceMonitor(model, monitor, queue, enclosure(model), false),
        of_total_(model, monitor, queue, enclosure(model), true) {
    parts_.push_back(&of_total_);
  }

  std::vector<std::string> plot_titles() const override {
    return {cross_section_spectrum().title(monitor_.name)};
  }
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override { results.tables.push_back(table()); }

 private:
  Table table() const;

  SurfaceMonitor of_total_;
};

}  // namespace warpglass::fdtd
