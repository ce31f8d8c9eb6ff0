#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpglass {

/// A chart's width and colours. The defaults are for paper.
struct ChartStyle {
  double width = 900;
  std::string text = "#1b1f27";
  std::string muted = "#5d6675";
  std::string grid = "#d5d9e0";
};

/// Maps data values to pixel coordinates along one axis.
struct Scale {
  double low;
  double high;
  double from;
  double to;
  bool logarithmic;

  double operator()(double value) const;

  /// Tick values at round numbers, at least `room` pixels apart.
  std::vector<double> ticks(double room) const;
};

/// Writes the part of SVG that both browsers and Qt draw. Text is escaped.
class Svg {
 public:
  static constexpr double font_size = 12;

  /// An estimate of the text's width in pixels, since the viewer picks the font.
  static double text_width(std::string_view text);

  /// The text, cut short with an ellipsis if it is wider than `width`.
  static std::string fitted(std::string_view text, double width);

  void box(double left, double top, double width, double height, std::string_view color);
  void line(double x1, double y1, double x2, double y2, std::string_view color, double thickness = 1,
            bool dashed = false);
  void dot(double x, double y, std::string_view color);

  /// `y` is the middle of the letters, and `anchor` is start, middle or end.
  void text(double x, double y, std::string_view words, std::string_view color, const char* anchor = "start");

  /// Draws a legend in rows from `top` down. Returns the y of its bottom.
  double legend(const std::vector<std::pair<std::string, std::string>>& names_and_colors, double top,
                const ChartStyle& style);

  std::string finish(double width, double height, std::string_view title) const;

 private:
  std::string body_;
};

}  // namespace warpglass
