#include "compute/core/design/transform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "compute/core/scene/numeric_text.hpp"
#include "compute/core/scene/variables.hpp"
#include "compute/core/simulation.hpp"
#include "compute/core/text.hpp"

namespace warpglass {
namespace {

bool has(const Entry& item, const std::string& key) {
  return item.section().find(key) != nullptr && item.applies(item.parameter(key)) && !item.error(key);
}

bool has_any(const Entry& item, const std::vector<std::string>& keys) {
  return std::ranges::any_of(keys, [&](const std::string& key) { return has(item, key); });
}

/// Rounds to nine digits of a size, which drops the rounding errors of a rotation.
double tidy(double value, double size) {
  const double step = std::pow(10.0, std::floor(std::log10(size)) - 8);
  return size > 0 ? units::snapped(std::round(value / step) * step) : value;
}

/// The angles about x, then y, then z, that make a rotation.
Vec3d euler_degrees(const Affine<double>& rotation) {
  const double level = std::hypot(rotation.x.x, rotation.x.y);
  const bool is_gimbal_locked = level < 1e-9;
  return 180 / pi *
         Vec3d{is_gimbal_locked ? std::atan2(-rotation.z.y, rotation.y.y)
                                : std::atan2(rotation.y.z, rotation.z.z),
               std::atan2(-rotation.x.z, level),
               is_gimbal_locked ? 0 : std::atan2(rotation.x.y, rotation.x.x)};
}

/// An expression that keeps its variables and comes to `value`. An offset that it ends in is replaced.
std::string with_offset(const std::string& expression, double value, std::string_view unit,
                        const units::Scope& scope) {
  static const std::regex ends_in_offset(R"((.*[^-+*/^( ]) [-+] [0-9.]+(e-?[0-9]+)? ?(.?m|µm|°)?)");
  std::smatch parts;
  const std::string base = std::regex_match(expression, parts, ends_in_offset) ? parts[1].str() : expression;
  const units::Quantity start = units::evaluate(base, scope);
  const double from = units::number_in(start, unit);
  const double offset = tidy(value - from, std::max(std::abs(value), std::abs(from)));
  return offset == 0 ? base
                     : fmt::format("{} {} {}", base, offset < 0 ? '-' : '+',
                                   units::quantity_text(std::abs(offset), start.has_units ? unit : ""));
}

class Transformer {
 public:
  Transformer(Scene& scene, const Entry& item, const SpatialKeys& keys, const ItemTransform& transform)
      : scene_(scene), item_(item), keys_(keys), transform_(transform), map_(transform.map()) {}

  void run() && {
    if (transform_.kind == ItemTransform::Kind::size) {
      size_lengths();
    }
    for (const std::string& key : keys_.points) {
      if (has(item_, key)) {
        set(key, map_.point(item_.vector(key)));
      }
    }
    move_corners();
    move_offset();
    if (transform_.kind == ItemTransform::Kind::turn) {
      turn();
    }
    for (auto& [path, text] : edits_) {
      scene_.set(path, std::move(text));
    }
  }

 private:
  void set(const std::string& key, Vec3d vector) { set(key, numbers_of(vector)); }

  void set(const std::string& key, const Numbers& numbers) {
    const Parameter& parameter = item_.parameter(key);
    const Numbers old = numbers_of(item_.value(key));
    const units::Scope scope = scene_.variables().scope();
    std::vector<std::string> components = components_of(item_, key);
    components.resize(numbers.size(), components.front());

    double size = 0;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      size = parameter.automatic == old[i] ? size : std::max({size, std::abs(numbers[i]), std::abs(old[i])});
    }
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const double value = tidy(numbers[i], size);
      std::string& text = components[i];
      if (parameter.automatic == old[i] || value == tidy(old[i], size)) {
        continue;
      }
      if (!units::names_in(text).empty()) {
        text = with_offset(text, value, parameter.unit, scope);
      } else {
        text = parse_number(text) ? exact_text(value) : units::quantity_text(value, parameter.unit);
      }
    }
    edits_.emplace_back(item_.path(key), join_components(parameter, components));
  }

  void move_corners() {
    const auto& [low, high] = keys_.corners;
    if (has(item_, low) && has(item_, high)) {
      const Bounds<double> box =
          Bounds<double>{}.with(map_.point(item_.vector(low))).with(map_.point(item_.vector(high)));
      set(low, box.low);
      set(high, box.high);
    }
  }

  void move_offset() {
    const auto& [offset, axis_key] = keys_.offset_and_axis;
    if (has(item_, offset) && transform_.kind == ItemTransform::Kind::move) {
      set(offset, Numbers{item_.number(offset) + map_.shift[item_.choice<int>(axis_key)]});
    }
  }

  Affine<double> own_rotation() const {
    return has(item_, keys_.rotation) ? euler_rotation(item_.vector(keys_.rotation)) : Affine<double>{};
  }

  void turn() {
    for (const std::string& key : keys_.directions) {
      if (has(item_, key)) {
        set(key, map_.vector(item_.vector(key)));
      }
    }
    if (!has(item_, keys_.rotation)) {
      return;
    }
    if (!has(item_, keys_.corners.first) && !has(item_, keys_.ends.first)) {
      set(keys_.rotation, euler_degrees(map_ * own_rotation()));
    } else if (item_.vector(keys_.rotation) != Vec3d{}) {
      // Its corners or its ends have taken the turn.
      set(keys_.rotation, euler_degrees(map_ * own_rotation() * inverse(map_)));
    }
  }

  void scale_all(const std::string& key) {
    set(key, Numbers{transform_.amount * numbers_of(item_.value(key)).front()});
    map_ = Affine<double>::shifting(transform_.pivot) *
           Affine<double>::scaling(transform_.amount * Vec3d{1, 1, 1}) *
           Affine<double>::shifting(-transform_.pivot);
  }

  /// Scales the lengths along the item's own axis that is nearest to the transform's.
  void size_lengths() {
    const Vec3d along = absolute(inverse(own_rotation()).vector(unit_vector<double>(transform_.axis)));
    const int own_axis = along.x >= max(along.y, along.z) ? 0 : (along.y >= along.z ? 1 : 2);
    for (const std::string& key : keys_.sizes) {
      Numbers lengths = has(item_, key) ? numbers_of(item_.value(key)) : Numbers{};
      if (lengths.size() == 1) {
        scale_all(key);
      } else if (lengths.size() == 3 || (lengths.size() == 2 && own_axis != 1)) {
        lengths[lengths.size() == 2 ? own_axis / 2 : own_axis] *= transform_.amount;
        set(key, lengths);
      }
    }

    const auto& [from, to] = keys_.ends;
    const bool is_rod = has(item_, from) && has(item_, to);
    const bool is_lengthwise =
        is_rod ? std::abs(normalized(item_.vector(to) - item_.vector(from))[transform_.axis]) > 0.5
               : has(item_, keys_.height) && own_axis == 1;
    const std::string& key = is_lengthwise ? keys_.height : keys_.radius;
    if (has(item_, key)) {
      set(key, Numbers{transform_.amount * item_.number(key)});
    }
  }

  Scene& scene_;
  Entry item_;
  const SpatialKeys& keys_;
  ItemTransform transform_;
  Affine<double> map_;
  std::vector<std::pair<std::string, std::string>>
      edits_;  ///< Made at the end, so that all start from the old values.
};

}  // namespace

Affine<double> ItemTransform::map() const {
  const Vec3d along = unit_vector<double>(axis);
  if (kind == Kind::move) {
    return Affine<double>::shifting(amount * along);
  }
  const Affine<double> linear = kind == Kind::turn
                                    ? euler_rotation(amount * along)
                                    : Affine<double>::scaling(Vec3d{1, 1, 1} + (amount - 1) * along);
  return Affine<double>::shifting(pivot) * linear * Affine<double>::shifting(-pivot);
}

std::optional<Entry> item_at(const Scene& scene, std::string_view item) {
  const std::string_view key = item.substr(0, item.find('.'));
  const auto section = std::ranges::find(scene.type().sections, key, &Section::key);
  if (section == scene.type().sections.end()) {
    return std::nullopt;
  }
  const std::string_view rest = item.substr(std::min(item.size(), key.size() + 1));
  const double index = section->is_list() ? parse_number(rest.substr(0, rest.find('.'))).value_or(-1) : 0;
  return index >= 0 && index < static_cast<double>(scene.count(key))
             ? std::optional(scene.entry(key, static_cast<std::size_t>(index)))
             : std::nullopt;
}

Freedom freedom_of(const Entry& item, const SpatialKeys& keys) {
  const auto is_finite = [&](const std::string& key) {
    return has(item, key) && std::ranges::none_of(item.numbers(key), [&](double each) {
             return item.parameter(key).automatic == each;
           });
  };
  const bool is_box = is_finite(keys.corners.first) && is_finite(keys.corners.second);
  const bool is_on_axis = has(item, keys.offset_and_axis.first);
  const auto points =
      std::ranges::count_if(keys.points, [&](const std::string& key) { return has(item, key); });
  return {
      .moves = is_box || is_on_axis || points > 0,
      .turns =
          !is_on_axis && (is_box || points > 1 || has(item, keys.rotation) || has_any(item, keys.directions)),
      .sizes = is_box || has(item, keys.ends.first) || has(item, keys.radius) || has_any(item, keys.sizes),
      .turns_by_right_angles = is_box};
}

void transform_item(Scene& scene, const std::string& item, const SpatialKeys& keys,
                    const ItemTransform& transform) {
  if (const std::optional<Entry> entry = item_at(scene, item)) {
    Transformer(scene, *entry, keys, transform).run();
  }
}

}  // namespace warpglass
