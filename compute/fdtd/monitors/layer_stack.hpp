#pragma once

#include <complex>
#include <vector>

#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// A model's endless layers and its ground, at one frequency. By reciprocity, their far field in a direction
/// follows from the plane wave that comes from there.
class LayerStack {
 public:
  using Complex = std::complex<double>;
  using Field = Vector3<Complex>;

  /// The total field of an incoming wave with 1 V/m at the origin, without its phase along the layers.
  class Wave {
   public:
    Vec3d polarization;
    /// E, or H in V/m, at a position along the axis.
    Field at(double position, bool of_h) const;

   private:
    friend class LayerStack;
    /// The field normal to the plane of incidence, and its derivative over the permeability for TE or the
    /// permittivity for TM.
    struct Slab {
      double low;
      double high;
      Complex permittivity;
      Complex permeability;
      Complex wavenumber;
      Complex value;
      Complex slope;
    };
    std::array<Complex, 2> state_in(const Slab& slab, double height) const;

    std::vector<Slab> slabs_;  ///< Rising towards where the wave comes from.
    bool is_te_ = true;
    double sense_ = 1;
    double wavenumber_ = 0;
    Vec3d up_;
    Vec3d normal_;
    Vec3d lateral_;  ///< The last is the wave vector along the layers.
    Complex scale_;
  };

  LayerStack(const FieldModel& model, int axis, double frequency);

  int axis() const { return axis_; }
  /// The refractive index and the permeability far along a direction. The index is 0 where no wave can come
  /// from.
  std::array<double, 2> medium_towards(Vec3d way) const;
  Wave wave_from(Vec3d way, bool is_te) const;

 private:
  struct Layer {
    double low;
    double high;
    Complex permittivity;
    Complex permeability;
    bool is_metal;
  };

  int axis_;
  double wavenumber_;
  std::vector<Layer> layers_;
};

}  // namespace warpglass::fdtd
