#include "compute/fdtd/scene/fractal_box.hpp"

#include <algorithm>
#include <complex>
#include <map>
#include <mutex>
#include <random>

#include <fmt/format.h>
#include <unsupported/Eigen/FFT>

#include "compute/core/device/parallel.hpp"
#include "compute/fdtd/physics/yee.hpp"
#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

constexpr double max_fractal_voxels = 2e8;

/// The 3D Fourier transform of an array indexed [x][y][z], in place.
void fft_3d(std::vector<std::complex<float>>& values, Vec3i counts) {
  std::int64_t stride = std::ssize(values);
  for (int axis = 0; axis < 3; ++axis) {
    const int count = counts[axis];
    stride /= count;
    parallel_for(count > 1 ? std::ssize(values) / count : 0, 256, [&](std::int64_t begin, std::int64_t end) {
      Eigen::FFT<float> transform;
      std::vector<std::complex<float>> line(count);
      std::vector<std::complex<float>> turned;
      for (std::int64_t i = begin; i < end; ++i) {
        std::complex<float>* const first = &values[i / stride * stride * count + i % stride];
        for (int k = 0; k < count; ++k) {
          line[k] = first[k * stride];
        }
        transform.fwd(turned, line);
        for (int k = 0; k < count; ++k) {
          first[k * stride] = turned[k];
        }
      }
    });
  }
}

/// White noise through the filter 1 / |k|^dimension, scaled to run from 0 to 1, as [x][y][z].
std::vector<float> fractal_noise(Vec3i counts, Vec3d weights, double dimension, double seed) {
  std::mt19937_64 random(static_cast<std::uint64_t>(std::abs(seed)));
  std::normal_distribution<float> normal;
  std::vector<std::complex<float>> values;
  values.reserve(static_cast<std::size_t>(counts.x) * counts.y * counts.z);
  const auto weighted_wavenumber = [&](int index, int axis) {
    return weights[axis] * min(index, counts[axis] - index);
  };
  for (int row = 0; row < counts.x * counts.y; ++row) {
    for (int z = 0; z < counts.z; ++z) {
      const double wavenumber =
          length(Vec3d{weighted_wavenumber(row / counts.y, 0), weighted_wavenumber(row % counts.y, 1),
                       weighted_wavenumber(z, 2)});
      const float real = normal(random);
      const double gain = values.empty() ? 0 : (wavenumber > 0 ? std::pow(wavenumber, -dimension) : 1 / 0.9);
      values.push_back(static_cast<float>(gain) * std::complex(real, normal(random)));
    }
  }
  fft_3d(values, counts);
  std::vector<float> noise(values.size());
  std::ranges::transform(values, noise.begin(), [](std::complex<float> value) { return value.real(); });
  const auto [low, high] = std::ranges::minmax(noise);
  std::ranges::transform(noise, noise.begin(), [low = low, span = high - low](float value) {
    return span > 0 ? (value - low) / span : 0;
  });
  return noise;
}

/// A rectangle on one side of the box, and the levels that it moves between. All is in voxels from the box's
/// corner.
struct Side {
  std::span<const double> row;
  int axis;
  bool is_high;
  Vec3i first;
  Vec3i counts;
  int lowest;
  int highest;

  Vec3i column(int index) const {
    return first + Vec3i{index / counts.z / counts.y, index / counts.z % counts.y, index % counts.z};
  }
  int columns() const { return counts.x * counts.y * counts.z; }
};

class FractalBox {
 public:
  FractalBox(const Entry& entry, const Bounds<double>& drawn)
      : entry_(entry),
        corner_(drawn.low),
        voxel_(read_diagonal(entry, "voxel")),
        bins_(entry.integer("bins")) {
    for (int axis = 0; axis < 3; ++axis) {
      own_.high[axis] = level_of(axis, drawn.high[axis]);
    }
    if (max_component(-own_.high) >= 0) {
      entry.fail("max", "the box must be a voxel or more along each axis");
    }
    whole_ = own_;
    rough_ = read_sides("surfaces", 12, 8);
    grass_ = read_sides("grass", 10, 6);
    if (whole_.volume() > max_fractal_voxels) {
      entry.fail("voxel", fmt::format("a fractal may have {:.0e} voxels, and this has {:.2g}",
                                      max_fractal_voxels, whole_.volume()));
    }
  }

  Bounds<double> bounds() const {
    return {corner_ + voxel_ * whole_.low.as<double>(), corner_ + voxel_ * whole_.high.as<double>()};
  }

  Voxels make() && {
    fill_soil();
    voxels_.labels.assign(soil_.size(), Voxels::empty);
    const Side all{.counts = own_.size()};
    for (int index = 0; index < all.columns(); ++index) {
      voxels_.labels[index_of(all.column(index))] = soil_[index_of(all.column(index))];
    }
    for (const Side& side : rough_) {
      roughen(side);
    }
    for (const Side& side : grass_) {
      plant(side);
    }
    std::vector<bool> seen(Voxels::empty + 1);
    for (const std::uint16_t label : voxels_.labels) {
      seen[label] = true;
    }
    for (int label = 1; label <= bins_ + 2; ++label) {
      if (seen[label]) {
        voxels_.distinct.push_back(label);
      }
    }
    return std::move(voxels_);
  }

 private:
  int level_of(int axis, double position) const {
    return static_cast<int>(clamped(std::round((position - corner_[axis]) / voxel_[axis]), -1e6, 1e6));
  }
  std::size_t index_of(Vec3i voxel) const {
    const Vec3i at = voxel - whole_.low;
    return (static_cast<std::size_t>(at.x) * whole_.size().y + at.y) * whole_.size().z + at.z;
  }
  bool is_soil(Vec3i voxel) const { return voxels_.at(voxel - whole_.low) <= bins_; }

  std::vector<Side> read_sides(const char* key, std::size_t width, std::size_t levels) {
    std::vector<Side> sides;
    for (std::span<const double> rest = entry_.numbers(key); !rest.empty(); rest = rest.subspan(width)) {
      const double number = std::abs(rest[0]);
      if ((number != 1 && number != 2 && number != 3) || (levels == 6 && rest[0] < 0)) {
        entry_.fail(key,
                    "a row starts with its side: 1, 2 or 3 for the high x, y or z or, but for grass, the "
                    "same negated for the low one");
      }
      const int axis = static_cast<int>(number) - 1;
      Side& side = sides.emplace_back(Side{rest,
                                           axis,
                                           rest[0] > 0,
                                           {},
                                           {1, 1, 1},
                                           level_of(axis, rest[levels]),
                                           level_of(axis, rest[levels + 1])});
      for (const auto& [across, column] : {std::pair{axis == 0 ? 1 : 0, 1}, {axis == 2 ? 1 : 2, 2}}) {
        side.first[across] = max(level_of(across, rest[column]), 0);
        side.counts[across] = min(level_of(across, rest[column + 2]), own_.high[across]) - side.first[across];
      }
      if (max_component(-side.counts) >= 0 || side.lowest > side.highest ||
          (levels == 6 && (rest[8] < 0 || rest[8] > side.columns()))) {
        entry_.fail(
            key,
            "a row's corners and levels must rise, on the box, and grass has at most a blade on each voxel");
      }
      whole_.low[axis] = side.is_high ? whole_.low[axis] : min(whole_.low[axis], side.lowest);
      whole_.high[axis] = side.is_high ? max(whole_.high[axis], side.highest) : whole_.high[axis];
    }
    return sides;
  }

  /// The weights are scaled by the sides, so that equal ones make the soil alike in all directions.
  void fill_soil() {
    const Vec3i counts = voxels_.counts = whole_.size();
    soil_.assign(static_cast<std::size_t>(whole_.volume()), 1);
    if (bins_ > 1) {
      const Vec3d weights = max_component(counts) * entry_.vector("weights") *
                            Vec3d{1.0 / counts.x, 1.0 / counts.y, 1.0 / counts.z};
      std::ranges::transform(
          fractal_noise(counts, weights, entry_.number("dimension"), entry_.number("seed")), soil_.begin(),
          [this](float share) {
            return static_cast<std::uint16_t>(1 + std::ceil(share * static_cast<float>(bins_ - 1)));
          });
    }
  }

  void roughen(const Side& side) {
    const std::span<const double> row = side.row;
    const std::vector<float> noise =
        fractal_noise(side.counts, {row[6], side.axis == 0 ? row[6] : row[7], row[7]}, row[5], row[11]);
    const int water = level_of(side.axis, row[10]);
    for (int index = 0; index < side.columns(); ++index) {
      const double surface = std::lerp(1.0 * side.lowest, 1.0 * side.highest, noise[index]);
      for (int level = max(side.lowest, whole_.low[side.axis]);
           level < min(side.highest, whole_.high[side.axis]); ++level) {
        const std::size_t at = index_of(side.column(index) + level * unit_vector<int>(side.axis));
        const auto is_under = [&](double top) { return side.is_high ? level < top : level > top; };
        voxels_.labels[at] = is_under(surface)
                                 ? soil_[at]
                                 : (is_under(water) ? static_cast<std::uint16_t>(bins_ + 1) : Voxels::empty);
      }
    }
  }

  /// Blades are likelier where a fractal surface is high. Each bends as a parabola, and its root is a random
  /// walk as long.
  void plant(const Side& side) {
    const std::span<const double> row = side.row;
    std::vector<float> density = fractal_noise(side.counts, {1, 1, 1}, row[5], row[9]);
    const auto lift = static_cast<float>(max(0.0, row[6] / (row[7] - row[6] + voxel_[side.axis])));
    std::ranges::transform(density, density.begin(), [lift](float share) { return share + lift + 1e-6F; });
    std::mt19937_64 random(static_cast<std::uint64_t>(std::abs(row[9])) + 1);
    std::discrete_distribution<int> place(density.begin(), density.end());
    const auto between = [&](double low, double high) {
      return std::uniform_real_distribution(low, high)(random);
    };
    const Vec3i up = unit_vector<int>(side.axis);
    const auto put = [&](Vec3i voxel) {
      const bool is_inside = max_component(whole_.low - voxel) <= 0 && max_component(voxel - whole_.high) < 0;
      if (is_inside) {
        voxels_.labels[index_of(voxel)] = static_cast<std::uint16_t>(bins_ + 2);
      }
      return is_inside;
    };
    for (int blade = 0; blade < row[8]; ++blade) {
      const Vec3i base = side.column(place(random));
      const auto tip = static_cast<int>(std::floor(between(side.lowest, side.highest + 1e-9)));
      int ground = whole_.high[side.axis];
      while (ground > whole_.low[side.axis] && !is_soil(base + (ground - 1) * up)) {
        --ground;
      }
      Vec3d bend;
      for (const int across : {next_axis(side.axis), last_axis(side.axis)}) {
        const double scale = between(10, 30);
        bend[across] = (between(0, 1) < 0.5 ? -1 : 1) / square(scale);
      }
      for (int level = ground;
           level < tip && put(base + level * up + nearest_node(square(level - ground) * bend)); ++level) {
      }
      Vec3d drift;
      for (int level = ground - 1; level > 2 * own_.high[side.axis] - tip; --level) {
        for (const int across : {next_axis(side.axis), last_axis(side.axis)}) {
          drift[across] += between(-1, 1);
        }
        if (!put(base + level * up + nearest_node(drift))) {
          break;
        }
      }
    }
  }

  const Entry& entry_;
  Vec3d corner_;
  Vec3d voxel_;
  int bins_;
  Bounds<int> own_{{}, {}};
  Bounds<int> whole_;
  std::vector<Side> rough_;
  std::vector<Side> grass_;
  std::vector<std::uint16_t> soil_;
  Voxels voxels_;
};

}  // namespace

void read_fractal_box(const Entry& entry, Object& object) {
  FractalBox box(entry, object.drawn);
  object.kind = Object::Kind::voxels;
  object.drawn = box.bounds();
  std::vector<Value> key;
  for (const char* name :
       {"min", "max", "voxel", "bins", "dimension", "weights", "seed", "surfaces", "grass"}) {
    key.push_back(entry.value(name));
  }

  // Each edit of a form reads the scene again.
  constexpr std::size_t max_kept = 8;
  static std::mutex mutex;
  static std::map<std::vector<Value>, std::shared_ptr<const Voxels>> kept;
  const std::lock_guard lock(mutex);
  if (!kept.contains(key)) {
    std::erase_if(kept,
                  [&](const auto& each) { return kept.size() > max_kept && each.second.use_count() == 1; });
    kept[key] = std::make_shared<const Voxels>(std::move(box).make());
  }
  object.voxels = kept[key];
}

}  // namespace warpglass::fdtd
