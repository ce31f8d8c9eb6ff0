// A .kfr file is lines of "Key: value". The imaginary axis points down, unless ImagPointsUp says otherwise.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compute/core/text.hpp"
#include "compute/fractal/locations/common.hpp"
#include "compute/fractal/locations/locations.hpp"
#include "compute/fractal/scene/parameters.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass::fractal {
namespace {

constexpr double kfr_high_bailout = 10'000;
constexpr double kfr_iterations_in_a_cycle = 1024;

/// FractalType's values, in the order of Fold.
constexpr std::array kfr_types{0, 1, 4};

/// Whether Kalles Fraktaler has a formula. Its Burning Ships and Mandelbars stop at the fifth power, and its
/// cubic Mandelbar differs.
bool kfr_has(FormulaSpec law) {
  return law.fold == Fold::none || (law.power <= 5 && !(law.fold == Fold::tricorn && law.power == 3));
}

/// Whether a line continues a wrapped number. One with stray characters counts, so that the value is then
/// refused. A row of dashes does not.
bool is_part_of_number(std::string_view line) {
  const std::size_t digit = line.find_first_not_of("+-.,eE >");
  return digit == std::string_view::npos ? line.size() <= 1 : line[digit] >= '0' && line[digit] <= '9';
}

class KfrReader {
 public:
  explicit KfrReader(const std::string& path) : scene_(scene_from(path)) {
    const std::string text = read_text_lines(path, "a location", largest_location_bytes);
    for (const Line& line : unwrapped_lines(text)) {
      if (const auto [old, is_new] = lines_.emplace(lower_case(line.key), line);
          !is_new && old->second.value != line.value) {
        throw InputError({path, line.number}, line.key,
                         fmt::format("line {} gives it another value", old->second.number));
      }
    }
  }

  Scene read() {
    for (const char* key : {"Re", "Im", "Zoom"}) {
      if (take(key) == nullptr) {
        throw InputError({scene_.source}, key,
                         fmt::format("missing; a location has a line such as \"{}: 1\"", key));
      }
    }
    scene_.set("view.center_re", take("Re")->value, place("Re"));
    scene_.set("view.center_im", take("Im")->value, place("Im"));
    set_zoom(scene_, take("Zoom")->value, place("Zoom"), "Zoom");
    scene_.set("formula.max_iterations", number("Iterations", 200), place("Iterations"));
    scene_.set("image.width", number("ImageWidth", 640), place("ImageWidth"));
    scene_.set("image.height", number("ImageHeight", 360), place("ImageHeight"));
    read_formula();
    read_orientation();
    read_colors();
    note_the_rest();
    return scene_;
  }

 private:
  struct Line {
    std::string key;
    std::string value;
    int number = 0;
    bool taken = false;
  };

  /// Mail and forums wrap long numbers, so a line of digits with no key goes on with the value before it.
  static std::vector<Line> unwrapped_lines(std::string_view text) {
    std::vector<Line> lines;
    int number = 0;
    for (const std::string_view whole : lines_of(text)) {
      ++number;
      const std::string_view line = trimmed(whole);
      if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
        lines.push_back({std::string(trimmed(line.substr(0, colon))),
                         std::string(trimmed(line.substr(colon + 1))), number});
      } else if (!lines.empty() && is_part_of_number(line)) {
        lines.back().value += line;
      }
    }
    return lines;
  }

  const Line* take(const char* key) {
    const auto found = lines_.find(lower_case(key));
    if (found == lines_.end()) {
      return nullptr;
    }
    found->second.taken = true;
    return &found->second;
  }

  SourceLocation place(const char* key) {
    const Line* line = take(key);
    return {scene_.source, line == nullptr ? 0 : line->number};
  }

  double number(const char* key, double otherwise) {
    const Line* line = take(key);
    const auto value = line == nullptr ? otherwise : parse_number(line->value);
    if (!value || !std::isfinite(*value)) {
      throw InputError(place(key), key, "expected a number, not " + in_quotes(line->value));
    }
    return *value;
  }

  void require(const char* key, double default_value, const char* otherwise) {
    if (number(key, default_value) != default_value) {
      throw InputError(place(key), key,
                       fmt::format("{} is not supported; it would be another picture", otherwise));
    }
  }

  void read_formula() {
    require("UseHybridFormula", 0, "a hybrid formula");
    require("SeedR", 0, "a seed other than 0");
    require("SeedI", 0, "a seed other than 0");
    require("FactorAR", 1, "a factor other than 1");
    require("FactorAI", 0, "a factor other than 1");
    require("ExponentialMap", 0, "the exponential map");

    const double type = number("FractalType", 0);
    const auto* known = std::find(kfr_types.begin(), kfr_types.end(), type);
    if (known == kfr_types.end()) {
      throw InputError(place("FractalType"), "FractalType",
                       fmt::format("formula {} is not supported; 0 (Mandelbrot), 1 (Burning Ship) and 4 "
                                   "(Mandelbar) are",
                                   type));
    }
    const double power = number("Power", 2);
    const FormulaSpec law{static_cast<Fold>(known - kfr_types.begin()),
                          static_cast<int>(clamped(power, 2.0, 1.0 * highest_power))};
    if (law.power != power || !kfr_has(law)) {
      throw InputError(place("Power"), "Power",
                       fmt::format("power {} of formula {} is not supported", power, type));
    }
    set_law(scene_, law, place("Power"));

    // The low preset is below 2 at higher powers, which changes a count by one at most.
    const double preset = number("BailoutRadiusPreset", number("SmoothMethod", 0));
    const double custom = number("BailoutRadiusCustom", 2);
    const double wanted = preset == 3 ? custom : (preset == 1 ? 2 : std::pow(2, 1 / (power - 1)));
    const double radius = preset >= 1 && preset <= 3 ? wanted : kfr_high_bailout;
    scene_.set("formula.escape_radius", clamped(radius, 2.0, largest_escape_radius));
    if (radius < 2 || radius > largest_escape_radius) {
      left_out_.push_back(fmt::format("an escape radius of {:.4g}", radius));
    }
  }

  void read_orientation() {
    const bool up = number("ImagPointsUp", 0) != 0;
    const double turn = number("RotateAngle", 0);
    const double angle = number("StretchAngle", 0) - turn;
    set_orientation(scene_, up ? -turn : turn, !up, std::exp2(number("StretchAmount", 0)),
                    up ? -angle : angle, place("StretchAmount"));
  }

  /// Reads colours from bytes in the order blue, green, red.
  std::vector<Vec3> colors(const char* key) {
    const Line* line = take(key);
    const Value value =
        value_from_text({.type = Type::numbers, .initial = Numbers{}}, line == nullptr ? "" : line->value);
    const auto* bytes = std::get_if<Numbers>(&value);
    if (bytes == nullptr || bytes->size() % 3 != 0) {
      throw InputError(place(key), key, "expected numbers in threes, with commas between them");
    }
    std::vector<Vec3> all;
    for (std::size_t i = 0; i < bytes->size(); i += 3) {
      all.push_back(
          decode_srgb(pack(Vec3d{(*bytes)[i + 2], (*bytes)[i + 1], (*bytes)[i]}.as<float>() / 255)));
    }
    return all;
  }

  void read_colors() {
    const auto tidy = [](Vec3 color) {
      const auto part = [](float value) { return std::round(1e5 * value) / 1e5; };
      return Numbers{part(color.x), part(color.y), part(color.z)};
    };
    if (const std::vector<Vec3> interior = colors("InteriorColor"); !interior.empty()) {
      scene_.set("color.interior", tidy(interior.front()));
    }
    const std::vector<Vec3> keys = colors("Colors");
    if (keys.empty()) {
      return;
    }
    const std::size_t kept = std::min(keys.size(), longest_number_list / 4);
    Numbers stops;
    for (std::size_t i = 0; i < kept; ++i) {
      const Numbers color = tidy(keys[i * keys.size() / kept]);
      stops.push_back(std::round(1e5 * static_cast<double>(i) / static_cast<double>(kept)) / 1e5);
      stops.insert(stops.end(), color.begin(), color.end());
    }
    scene_.set("color.palette", "custom");
    scene_.set("color.stops", stops);
    scene_.set("color.smooth", number("Smooth", 1) != 0);
    scene_.set("color.offset", clamped(number("ColorOffset", 0) / kfr_iterations_in_a_cycle, 0.0, 1.0));
    if (number("Slopes", 0) != 0) {
      scene_.set("color.relief", clamped(number("SlopeRatio", 50) / 100, 0.0, 1.0));
    }
    read_color_scale();
  }

  /// Reads the colour method. The standard and square-root methods map exactly, and the distance methods
  /// approximately.
  void read_color_scale() {
    const double method = number("ColorMethod", 0);
    const double cycle = kfr_iterations_in_a_cycle * number("IterDiv", 1);
    if (method == 0 || method == 1) {
      scene_.set("color.scale", method == 0 ? "linear" : "root");
      scene_.set("color.density",
                 clamped((method == 0 ? 100 : 10) / cycle, color_densities.low, color_densities.high));
      return;
    }
    scene_.set("color.scale", method >= 5 && method <= 8 ? "distance" : "logarithm");
    left_out_.push_back(fmt::format("ColorMethod {}", method));
  }

  /// Lists the ignored settings, except those that are off, tune one that is off, or only say how to compute.
  void note_the_rest() {
    static const std::map<std::string, double> default_value{
        {"real", 1}, {"imag", 1}, {"bailoutnormpreset", 1}, {"ratio", 360}};
    constexpr std::array without_effect{
        "version",       "period",     "smoothingmethod", "bailoutnormcustom", "differences",  "slopepower",
        "sloperatio",    "slopeangle", "texturemerge",    "texturepower",      "textureratio", "texturefile",
        "textureresize", "glsl",       "multicolors",     "hybridformula",     "iterdiv",      "smooth"};
    constexpr std::size_t max_named = 40;
    for (const auto& [key, line] : lines_) {
      const auto known = default_value.find(key);
      const bool is_default = line.value.empty() ||
                              parse_number(line.value) == (known == default_value.end() ? 0 : known->second);
      if (!line.taken && !is_default && std::count(without_effect.begin(), without_effect.end(), key) == 0 &&
          left_out_.size() < max_named) {
        left_out_.push_back(in_quotes(line.key));
      }
    }
    note_unsupported(scene_, left_out_);
  }

  Scene scene_;
  std::map<std::string, Line> lines_;
  std::vector<std::string> left_out_;
};

std::string kfr_colors(const std::vector<Rgba>& colors, std::size_t stride) {
  std::string text;
  for (std::size_t i = 0; i < colors.size(); i += stride) {
    text += fmt::format("{},{},{},", colors[i].b, colors[i].g, colors[i].r);
  }
  return text;
}

}  // namespace

Scene read_kfr(const std::string& path) {
  return KfrReader(path).read();
}

std::string write_kfr(const Scene& scene) {
  const FormulaSpec law = law_to_save(scene, "Kalles Fraktaler");
  const Entry view_entry = scene.entry("view");
  const Entry formula = scene.entry("formula");
  if (!kfr_has(law)) {
    formula.fail("power", "Kalles Fraktaler does not have this formula at this power");
  }
  const FractalSettings settings = read_settings(scene);
  const Coloring& coloring = settings.coloring;
  const bool up = !view_entry.flag("mirror");
  const double sign = up ? -1 : 1;
  const bool linear = coloring.scale == ColorScale::linear;
  constexpr std::size_t colors_saved = 128;

  std::string text;
  const auto add = [&](const char* key, const auto& value) { text += fmt::format("{}: {}\r\n", key, value); };
  add("Re", view_entry.text("center_re"));
  add("Im", view_entry.text("center_im"));
  add("Zoom", zoom_of(scene));
  add("Iterations", settings.view.rule.limit);
  add("FractalType", kfr_types.at(static_cast<std::size_t>(law.fold)));
  add("Power", law.power);
  add("BailoutRadiusPreset", 3);
  add("BailoutRadiusCustom", formula.number("escape_radius"));
  add("ImagPointsUp", up ? 1 : 0);
  add("RotateAngle", sign * view_entry.number("rotation") + 0.0);
  add("StretchAngle", sign * (view_entry.number("stretch_angle") + view_entry.number("rotation")) + 0.0);
  add("StretchAmount", std::log2(view_entry.number("stretch")));
  add("ImageWidth", settings.view.width);
  add("ImageHeight", settings.view.height);
  add("ColorMethod", linear ? 0 : 1);
  add("IterDiv", (linear ? 100 : 10) / (kfr_iterations_in_a_cycle * scene.entry("color").number("density")));
  add("ColorOffset", static_cast<int>(coloring.offset * palette_size) % palette_size);
  add("Smooth", coloring.smooth ? 1 : 0);
  add("Colors", kfr_colors(settings.colors, palette_size / colors_saved));
  add("InteriorColor", kfr_colors({coloring.interior}, 1));
  return text;
}

}  // namespace warpglass::fractal
