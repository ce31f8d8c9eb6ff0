#include "widgets/figures/figure_style.hpp"

#include <fmt/format.h>

namespace warpglass {
namespace {

Parameter textSetting(const char* key, const char* label, const char* help) {
  return {.key = key, .label = label, .type = Type::text, .initial = "", .help = help};
}

Parameter choiceSetting(const char* key, const char* label, std::vector<std::string> choices,
                        const char* help) {
  Value initial = choices.front();
  return {.key = key,
          .label = label,
          .type = Type::choice,
          .initial = std::move(initial),
          .choices = std::move(choices),
          .help = help};
}

Parameter numberSetting(const char* key, const char* label, double initial, const char* unit, Range range,
                        const char* help) {
  return {.key = key, .label = label, .initial = initial, .unit = unit, .range = range, .help = help};
}

Parameter limitsSetting(const char* key, const char* label, const char* help) {
  return {.key = key,
          .label = label,
          .type = Type::numbers,
          .initial = Numbers(2, automaticLimit),
          .length = 2,
          .help = help,
          .automatic = automaticLimit};
}

Parameter flagSetting(const char* key, const char* label, const char* help) {
  return {.key = key, .label = label, .type = Type::flag, .initial = true, .help = help};
}

std::vector<Section> figureSections() {
  constexpr Range anySide{0.02, 1};
  return {
      {.key = "figure",
       .label = "Figure",
       .parameters =
           {
               numberSetting("width", "Width", 0.12, "m", anySide,
                             "On the page. A journal's column is about 85 mm."),
               numberSetting("height", "Height", 0.08, "m", anySide, "On the page."),
               numberSetting("dpi", "DPI", 300, "", {30, 2400}, "A PNG's pixels to an inch."),
               textSetting(
                   "font", "Font",
                   "A font's family, such as Liberation Serif. If empty, it is the system's sans serif."),
               numberSetting("font_size", "Font size", 9, "pt", {3, 72}, "Of all the text."),
               textSetting("title", "Title", "Above the axes. If empty, a field has its position there."),
               textSetting("x_label", "X label", "If empty, it is the plot's own."),
               textSetting("y_label", "Y label", "If empty, it is the plot's own."),
               limitsSetting("x_limits", "X limits", "The low and the high end, in the axis's own unit."),
               limitsSetting("y_limits", "Y limits", "The low and the high end, in the axis's own unit."),
           }},
      {.key = "lines",
       .label = "Lines",
       .parameters =
           {
               numberSetting("width", "Line width", 1, "pt", {0.1, 10}, "Of every curve."),
               choiceSetting("marker", "Marker", {"none", "minimum", "peak", "bandwidth"},
                             "Marks each curve, and puts its numbers in the legend."),
               choiceSetting("legend", "Legend",
                             {"below", "top_right", "top_left", "bottom_right", "bottom_left", "none"},
                             "Under the axes, or in one of their corners."),
               flagSetting("grid", "Grid", "Lines at the ticks."),
           }},
      {.key = "curve",
       .label = "Curves",
       .max_items = 1000,
       .parameters =
           {
               textSetting("label", "Label", "Its name in the legend. If empty, it is the curve's own."),
               choiceSetting("color", "Colour",
                             {"auto", "blue", "orange", "green", "pink", "red", "grey", "black"},
                             "All are distinct with colour-vision deficiency."),
               choiceSetting("line", "Line", {"solid", "dashed", "dotted", "dash_dot", "points", "hidden"},
                             "How it is drawn."),
           }},
      {.key = "field",
       .label = "Field",
       .parameters = {
           choiceSetting("axis", "Normal", {"x", "y", "z"}, "The axis that a volume is sliced across."),
           {.key = "position",
            .label = "Position",
            .initial = 0.5,
            .range = {0, 1},
            .slider = Slider::linear,
            .help = "Where along that axis, as a fraction of the volume."},
           choiceSetting("scale", "Scale", {"linear", "db"},
                         "Linear, or the top 60 dB of a field and 30 dB of a power."),
           limitsSetting("limits", "Colour limits", "The ends of the colour bar, in its own unit."),
           flagSetting("scale_bar", "Scale bar", "A bar of a round length."),
       }}};
}

std::vector<Diagnostic> checkFigure(const Scene& style) {
  constexpr double maxPixels = 2e8;
  constexpr double metresInInch = 0.0254;
  const Entry figure = style.entry("figure");
  const double pixels =
      figure.number("width") * figure.number("height") * square(figure.number("dpi") / metresInInch);
  if (pixels > maxPixels) {
    figure.fail("dpi",
                fmt::format("this makes {:.2g} pixels, and a figure may have {:.0g}", pixels, maxPixels));
  }
  for (const char* path : {"figure.x_limits", "figure.y_limits", "field.limits"}) {
    const auto [entry, key] = style.locate(path);
    if (const Numbers& ends = entry.numbers(key); ends[0] != automaticLimit && ends[0] >= ends[1]) {
      entry.fail(key, "expected the low end, and then the high one");
    }
  }
  return {};
}

}  // namespace

const SimulationType& figureType() {
  static const SimulationType type{
      .name = "figure", .label = "A figure", .sections = figureSections(), .check = checkFigure};
  return type;
}

std::string figureMarkerName(MarkerKind kind) {
  return Scene(figureType()).entry("lines").parameter("marker").choices.at(static_cast<std::size_t>(kind));
}

}  // namespace warpglass
