#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "compute/fdtd/grid/tracer.hpp"
#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

class Mirror {
 public:
  Mirror(const Scene& scene, const FieldModel& model, int axis)
      : scene_(scene),
        model_(model),
        axis_(axis),
        plane_(model.region().center()[axis]),
        rounding_(0.02 * model.grid.cell) {}

  void check() const {
    check_objects();
    for (const Entry& entry : scene_.entries("element")) {
      const LumpedElement& own = model_.elements[entry.index()];
      const auto is_image = [&](const LumpedElement& other) {
        return mirrors(own.gap, other.gap) && other.inductance == own.inductance &&
               other.capacitance == own.capacitance && other.in_series == own.in_series;
      };
      if (std::ranges::none_of(model_.elements, is_image)) {
        refuse(entry, "from", "this element has no mirror image");
      }
    }
    for (const Entry& entry : scene_.entries("source")) {
      check_source(entry, static_cast<int>(entry.index()));
    }
    if (model_.scan.source_step[axis_] != 0) {
      refuse(scene_.entry("scan"), "source_step", "the dipoles leave their places");
    }
  }

 private:
  [[noreturn]] void refuse(const Entry& entry, const char* key, const char* fault) const {
    entry.fail(key, fmt::format("grid.symmetry_{0} puts {1} plane at {0} = {2:.6g}, and {3} in it",
                                "xyz"[axis_], model_.folding.parity[axis_] > 0 ? "a magnetic" : "an electric",
                                std::abs(plane_) < rounding_ ? 0 : plane_, fault));
  }

  Vec3d image(Vec3d point) const {
    point[axis_] = 2 * plane_ - point[axis_];
    return point;
  }
  bool is_near(Vec3d a, Vec3d b) const { return length(a - b) < rounding_; }
  bool mirrors(const Bounds<double>& a, const Bounds<double>& b) const {
    const auto turned = Bounds<double>{}.with(image(a.low)).with(image(a.high));
    return is_near(turned.low, b.low) && is_near(turned.high, b.high);
  }
  bool mirrors(const Port& a, const Port& b) const {
    return mirrors(a.drawn, b.drawn) && a.axis == b.axis && a.resistance == b.resistance;
  }

  /// What a source's vector must be in its image. A magnetic current is an axial vector.
  Vec3d image_of_drive(Vec3d drive, bool is_magnetic) const {
    drive[axis_] *= -1;
    return (is_magnetic ? -1.0 : 1.0) * model_.folding.parity[axis_] * drive;
  }

  static Vec3d drive_of(const Source& source) {
    return source.amplitude * (source.kind == Source::Kind::port
                                   ? source.port.sign * unit_vector<double>(source.port.axis)
                                   : source.polarization);
  }

  bool mirrors(const Source& a, const Source& b) const {
    const Vec3d wanted = image_of_drive(drive_of(a), a.kind == Source::Kind::magnetic_dipole);
    const bool has_same_signal = a.waveform.shape == b.waveform.shape &&
                                 a.lowest_frequency == b.lowest_frequency &&
                                 a.highest_frequency == b.highest_frequency && a.start == b.start;
    return a.kind == b.kind && (a.amplitude == 0 || has_same_signal) &&
           length(wanted - drive_of(b)) <= 1e-6 * length(wanted) && a.direction[axis_] == 0 &&
           (a.kind == Source::Kind::plane_wave || a.is_port() || is_near(image(a.position), b.position)) &&
           (!(a.is_port() || a.is_sheet()) || mirrors(a.port, b.port));
  }

  void check_source(const Entry& entry, int index) const {
    Source own = model_.sources[index];
    const bool runs_alone = own.is_in_network || own.kind == Source::Kind::mode ||
                            std::ranges::any_of(model_.monitors, [&](const Monitor& each) {
                              return each.alone && each.source == index;
                            });
    own.amplitude = runs_alone ? 1 : own.amplitude;
    if (runs_alone && !mirrors(own, own)) {
      refuse(entry, "kind",
             "this port is driven alone, so it must be its own mirror image, with the right field,");
    }
    if (!runs_alone &&
        std::ranges::none_of(model_.sources, [&](const Source& other) { return mirrors(own, other); })) {
      refuse(entry, "kind", "this source has no mirror image with the right direction and sign");
    }
  }

  /// Compares the materials along a few lines through an object with those at their images.
  bool has_image(const Geometry& geometry, const Object& object) const {
    const Bounds<double> region = model_.region();
    const Bounds<double> box{component_max(object.extent.low, region.low),
                             component_min(object.extent.high, region.high)};
    const Bounds<double> opposite = Bounds<double>{}.with(image(box.low)).with(image(box.high));
    Tracer own(geometry);
    Tracer other(geometry);
    for (int i = 0; i < std::ssize(model_.objects); ++i) {
      const Bounds<double> reach = model_.objects[i].extent.grown(2 * rounding_);
      if (geometry.solid(i) != nullptr && (overlap(reach, box) || overlap(reach, opposite))) {
        own.objects.push_back(i);
      }
    }
    other.objects = own.objects;
    constexpr int lines = 48;
    for (int line = 0; line < lines; ++line) {
      // Irrational steps keep the lines out of faces.
      const auto share = [line](double step) { return std::fmod((line + 1) * step, 1.0); };
      Vec3d point =
          box.low + box.size() * Vec3d{share(0.8191725134), share(0.6710436067), share(0.5497004779)};
      const int along = line % 3;
      for (const Interval& part : own.trace({along, point, max(box.low[along] - rounding_, region.low[along]),
                                             min(box.high[along] + rounding_, region.high[along])})) {
        const bool is_exact = part.object >= 0 && model_.objects[part.object].is_prism_along(along);
        if (!is_exact && part.length() < 0.5 * model_.grid.cell) {
          continue;
        }
        for (const double fraction : {0.1, 0.5, 0.9}) {
          point[along] = std::lerp(part.start, part.end, fraction);
          if (other.material_at(image(point)) != part.material) {
            return false;
          }
        }
      }
    }
    return true;
  }

  void check_objects() const {
    constexpr std::size_t max_checked = 2000;
    const Geometry geometry(model_, 2 * nudge * model_.grid.cell, 0);
    const std::size_t count = model_.objects.size();
    for (std::size_t i = 0; i < count; i += 1 + count / max_checked) {
      const Object& object = model_.objects[i];
      const auto is_image = [&](const Object& other) {
        return other.kind == object.kind && other.material == object.material &&
               mirrors(object.drawn, other.drawn);
      };
      if (overlap(object.extent, model_.region()) &&
          !(geometry.solid(static_cast<int>(i)) != nullptr ? has_image(geometry, object)
                                                           : std::ranges::any_of(model_.objects, is_image))) {
        refuse(scene_.entry("object", object.entry), "shape", "this object has no mirror image");
      }
      const Material& material = model_.materials[object.material];
      if (material.permittivity.off_diagonal[next_axis(axis_)] != 0 ||
          material.permittivity.off_diagonal[last_axis(axis_)] != 0) {
        refuse(scene_.entry("object", object.entry), "material", "this crystal is not its own mirror image");
      }
    }
  }

  const Scene& scene_;
  const FieldModel& model_;
  int axis_;
  double plane_;
  double rounding_;
};

}  // namespace

void require_symmetric(const Scene& scene, const FieldModel& model) {
  for (int axis = 0; axis < 3; ++axis) {
    if (model.folding.parity[axis] != 0) {
      Mirror(scene, model, axis).check();
    }
  }
}

}  // namespace warpglass::fdtd
