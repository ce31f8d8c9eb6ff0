#include "compute/fdtd/grid/subpixel.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace warpglass::fdtd {
namespace {

constexpr int lines_across_curve = 3;

double total_weight(const Mixture& mixture) {
  return std::accumulate(mixture.weights.begin(), mixture.weights.end(), 0.0);
}

void add_scaled(Mixture& sum, const Mixture& part, double scale) {
  for (std::size_t i = 0; i < part.weights.size(); ++i) {
    if (part.weights[i] > 0) {
      sum.add(part.materials[i], scale * part.weights[i]);
    }
  }
}

/// Rounds the fractions, and gives the largest what is left of 1.
template <class Round>
Mixture rounded_fractions(Mixture fractions, const Round& round) {
  const double total = total_weight(fractions);
  float& largest = *std::max_element(fractions.weights.begin(), fractions.weights.end());
  largest = 0;
  for (float& weight : fractions.weights) {
    weight = static_cast<float>(round(weight / total));
  }
  largest = static_cast<float>(1 - total_weight(fractions));
  return fractions;
}

}  // namespace

int most_crossed_axis(Vec3 normal, const Bounds<double>& box, int axis) {
  const auto tilt = [&](int along) { return std::abs(normal[along]) * box.size()[along]; };
  for (int other = 0; other < 3; ++other) {
    axis = tilt(other) > tilt(axis) ? other : axis;
  }
  return axis;
}

std::span<const Quadrature::Point> Quadrature::across(const Geometry& geometry, std::span<const int> objects,
                                                      int axis, double low, double high, int parts) {
  const FieldModel& model = geometry.model();
  const double period = geometry.periods()[axis];
  const double rounding = 1e-3 * (high - low);
  breaks_ = {low, high};
  const auto add_break = [&](double position) {
    if (position > low + rounding && position < high - rounding) {
      breaks_.push_back(position);
    }
  };
  for (const int index : objects) {
    const Object& object = model.objects[index];
    for (const double face : {object.extent.low[axis], object.extent.high[axis]}) {
      if (object.is_prism_along(axis)) {
        add_break(face);
        add_break(face - period);
      }
    }
  }
  add_break(period > 0 ? geometry.walls().low[axis] : low);
  std::sort(breaks_.begin(), breaks_.end());

  points_.clear();
  for (std::size_t i = 0; i + 1 < breaks_.size(); ++i) {
    const double share = (breaks_[i + 1] - breaks_[i]) / (high - low);
    const auto count = static_cast<int>(std::ceil(share * parts - 1e-6));
    for (int part = 0; part < count; ++part) {
      points_.push_back({std::lerp(breaks_[i], breaks_[i + 1], (part + 0.5) / count), share / count});
    }
  }
  return points_;
}

Averager::Averager(const Geometry& geometry, Tracer& tracer, const Precision& precision,
                   std::vector<std::uint8_t>& used)
    : geometry_(geometry), model_(geometry.model()), tracer_(tracer), precision_(precision), used_(used) {
  const double frequency = model_.middle_frequency();
  for (const Material& material : model_.materials) {
    auto& values = values_.emplace_back();
    const auto is_negative = [&](double at) { return material.permittivity_at(0, at).real() < 0; };
    is_plasmonic_.push_back(is_negative(model_.band[0]) || is_negative(frequency) ||
                            is_negative(model_.band[1]));
    for (int axis = 0; axis < 3; ++axis) {
      // A negative permittivity in series with a positive one would resonate, as no real interface does.
      const std::complex<double> permittivity = material.permittivity_at(axis, frequency);
      values.at(axis) = permittivity.real() >= 1 ? permittivity : max(1.0, std::abs(permittivity));
      const double magnetic_loss =
          material.magnetic_loss * light_speed / (2 * pi * frequency * vacuum_impedance);
      values.at(3 + axis) = {material.permeability[axis], -magnetic_loss};
    }
  }
}

std::complex<double> Averager::value_of(int component, int material) const {
  return values_[material].at(component);
}

/// The normal of the interface between dielectrics that is nearest to the box's centre along the axes.
std::optional<Vec3> Averager::nearest_normal(const Bounds<double>& box) {
  const Vec3d center = box.center();
  std::optional<Vec3> normal;
  double nearest = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < 3; ++axis) {
    const double side = box.size()[axis];
    const auto intervals =
        tracer_.trace({axis, center, center[axis] - 1.6 * side, center[axis] + 1.6 * side});
    for (std::size_t i = 1; i < intervals.size(); ++i) {
      const double distance = std::abs(intervals[i].start - center[axis]) / side;
      if (distance < nearest && !model_.is_metal(intervals[i].material) &&
          !model_.is_metal(intervals[i - 1].material)) {
        nearest = distance;
        normal = intervals[i].normal;
      }
    }
  }
  return normal;
}

/// Sets each material's share of the line's length, without metal, and returns their sum.
double Averager::add_line(const Segment& segment, Mixture& fractions, bool& has_film) {
  fractions = Mixture::empty();
  const auto intervals = tracer_.trace(segment);
  has_film |= intervals.size() > 2;
  for (const Interval& interval : intervals) {
    const double share = interval.length() / (segment.to - segment.from);
    if (!model_.is_metal(interval.material) && share > 1e-9) {
      fractions.add(interval.material, share);
      if (interval.object >= 0) {
        used_[interval.object] = 1;
      }
    }
  }
  return total_weight(fractions);
}

/// The weights for fractions that add up to 1, where `normal_share` of the field's square is along the
/// normal.
Mixture Averager::in_series(int component, const Mixture& fractions, double normal_share) const {
  std::complex<double> mean;
  std::complex<double> mean_inverse;
  for (std::size_t i = 0; i < fractions.weights.size(); ++i) {
    const std::complex<double> value = value_of(component, fractions.materials[i]);
    mean += 1.0 * fractions.weights[i] * value;
    mean_inverse += 1.0 * fractions.weights[i] / value;
  }
  const std::complex<double> effective = 1.0 / (normal_share * mean_inverse + (1 - normal_share) / mean);
  Mixture weighted = fractions;
  for (std::size_t i = 0; i < fractions.weights.size(); ++i) {
    const std::complex<double> value = value_of(component, fractions.materials[i]);
    const double field_squared =
        std::norm(effective) * (normal_share / std::norm(value) + (1 - normal_share) / std::norm(mean));
    weighted.weights[i] *= static_cast<float>(field_squared);
  }
  return weighted;
}

/// If the middles of two or more of a node's edges are in plasmonic metal, the sum of their directions.
std::optional<Vec3d> Averager::plasmonic_side(Vec3i node) {
  Vec3d sum;
  int count = 0;
  for (int edge = 0; edge < 6; ++edge) {
    const Vec3d direction = (edge < 3 ? 1.0 : -1.0) * unit_vector<double>(edge % 3);
    const Vec3d middle = model_.lines.to_metres(node.as<double>() + 0.5 * direction);
    const int material = tracer_.material_at(middle);
    if (is_plasmonic_[material] || model_.is_metal(material)) {
      sum = sum + direction;
      ++count;
    }
  }
  return count >= 2 ? std::optional(sum) : std::nullopt;
}

/// Any mean of plasmonic metal and a dielectric has a false resonance, and so has an edge that sticks out of
/// a staircase. So an edge is wholly of that metal if both its ends are, and otherwise has none of it.
Mixture Averager::staircase_plasmonic(int axis, const Bounds<double>& box, const Mixture& fractions) {
  std::array<Mixture, 2> sides{Mixture::empty(), Mixture::empty()};
  for (std::size_t i = 0; i < fractions.weights.size(); ++i) {
    if (fractions.weights[i] > 0) {
      sides.at(is_plasmonic_[fractions.materials[i]] ? 1 : 0)
          .add(fractions.materials[i], fractions.weights[i]);
    }
  }
  if (total_weight(sides[0]) == 0 || total_weight(sides[1]) == 0) {
    return fractions;
  }
  const Vec3i node = nearest_node(model_.lines.to_cells(box.center()) - 0.5 * unit_vector<double>(axis));
  const std::optional<Vec3d> low = plasmonic_side(node);
  const std::optional<Vec3d> high = plasmonic_side(node + unit_vector<int>(axis));
  // Ends whose metal lies away from each other are on the two sides of a gap.
  return sides.at(low && high && !((*low)[axis] < 0 && (*high)[axis] > 0) ? 1 : 0);
}

/// The tensor's off-diagonal terms are left out, and without them a smoothed oblique interface is biased,
/// which a staircase is not. So the cell that is averaged narrows as those terms grow: by this factor. The
/// strength was chosen on balls of permittivity 4 and 46.
double Averager::sharpness_of(int component, const Mixture& fractions, double normal_share) const {
  constexpr double strength = 2;
  double most = 1;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < fractions.weights.size(); ++i) {
    if (fractions.weights[i] > 0) {
      most = max(most, std::abs(value_of(component, fractions.materials[i])));
      least = min(least, std::abs(value_of(component, fractions.materials[i])));
    }
  }
  return 1 + strength * max(0.0, normal_share * (1 - normal_share)) * square(most - least) / (most * least);
}

/// The mixture for the fractions on the sides of a curved or slanted interface.
Mixture Averager::average_curved(int component, const Mixture& fractions, double normal_share,
                                 bool has_film) const {
  const auto to_steps = [](double value, int steps) { return std::round(value * steps) / steps; };
  const double sharpness = has_film ? 1 : sharpness_of(component, fractions, normal_share);
  Mixture rounded = rounded_fractions(fractions, [&](double whole) {
    const double fraction = max(0.0, 0.5 + (whole - 0.5) * sharpness);
    return has_film ? round_to_bits(fraction, precision_.metal_bits)
                    : to_steps(fraction, precision_.fractions);
  });
  rounded.sort();
  return in_series(component, rounded, to_steps(normal_share, precision_.normals));
}

/// Where all surfaces are faces of boxes, each line along the component is in series, and the lines are in
/// parallel.
std::optional<Mixture> Averager::average_part(int component, const Bounds<double>& box, bool is_flat) {
  const int own_axis = component % 3;
  const std::optional<Vec3> normal = is_flat ? std::nullopt : nearest_normal(box);
  const int axis = normal ? most_crossed_axis(*normal, box, own_axis) : own_axis;
  const auto points_along = [&](int which) {
    const int across = which == 0 ? next_axis(axis) : last_axis(axis);
    return quadratures_.at(which).across(geometry_, tracer_.objects, across, box.low[across],
                                         box.high[across], is_flat ? 1 : lines_across_curve);
  };

  Mixture sum = Mixture::empty();
  double open = 0;
  bool has_film = false;
  std::optional<Mixture> last_line;
  bool are_lines_equal = true;  // as they are across a flat interface that is normal to them
  Segment segment{axis, {}, box.low[axis], box.high[axis]};
  const auto seconds = points_along(1);
  for (const Quadrature::Point& first : points_along(0)) {
    for (const Quadrature::Point& second : seconds) {
      segment.point[next_axis(axis)] = first.position;
      segment.point[last_axis(axis)] = second.position;
      Mixture line;
      const double share = add_line(segment, line, has_film);
      const double weight = first.weight * second.weight;
      open += weight * share;
      are_lines_equal &= std::exchange(last_line, line).value_or(line) == line;
      if (is_flat && share > 0) {
        add_scaled(sum, in_series(component, rounded_fractions(line, std::identity()), 1), weight * share);
      } else {
        add_scaled(sum, line, weight);
      }
    }
  }
  if (open == 0) {
    return std::nullopt;
  }

  if (is_flat) {
    for (float& weight : sum.weights) {
      weight = round_to_bits(weight / open, precision_.bits);
    }
  } else {
    if (component < 3 && !has_film && !are_lines_equal) {
      sum = staircase_plasmonic(own_axis, box, sum);
    }
    sum = average_curved(component, sum, normal ? square<double>((*normal)[own_axis]) : 1.0 / 3, has_film);
  }
  sum.sort();
  return sum;
}

/// No one normal describes a cell that holds both a polygon's side and its end. The parts on each side of the
/// end are averaged apart, and are in parallel for a field that lies along it.
std::optional<Mixture> Averager::average(int component, const Bounds<double>& box, bool is_flat) {
  for (const int index : tracer_.objects) {
    const Object& object = model_.objects[index];
    const int axis = object.axis;
    if (axis < 0 || axis == component % 3 || model_.is_metal(object.material)) {
      continue;
    }
    for (const double end : {object.extent.low[axis], object.extent.high[axis]}) {
      const double share = (end - box.low[axis]) / box.size()[axis];
      if (share < 0.01 || share > 0.99) {
        continue;
      }
      std::array parts{box, box};
      parts[0].high[axis] = parts[1].low[axis] = end;
      const std::optional<Mixture> below = average_part(component, parts[0], false);
      const std::optional<Mixture> above = average_part(component, parts[1], false);
      if (below && above) {
        Mixture sum = Mixture::empty();
        add_scaled(sum, *below, round_to_bits(share, precision_.bits));
        add_scaled(sum, *above, 1 - round_to_bits(share, precision_.bits));
        sum.sort();
        return sum;
      }
    }
  }
  return average_part(component, box, is_flat);
}

}  // namespace warpglass::fdtd
