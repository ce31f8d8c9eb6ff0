#include "compute/charts/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compute/core/text.hpp"

namespace warpglass {
namespace {

bool continues_a_letter(char byte) {
  return (byte & 0xc0) == 0x80;
}

}  // namespace

double Scale::operator()(double value) const {
  const double share = logarithmic ? std::log(std::max(value, low) / low) / std::log(high / low)
                                   : (value - low) / (high - low);
  return std::lerp(from, to, std::clamp(share, 0.0, 1.0));
}

std::vector<double> Scale::ticks(double room) const {
  const double maximum = std::max(1.0, std::abs(to - from) / room);
  std::vector<double> values;
  if (logarithmic) {
    const auto decades_apart = static_cast<int>(std::ceil(std::log10(high / low) / maximum));
    for (auto power = static_cast<int>(std::ceil(std::log10(low) - 1e-9));
         std::pow(10.0, power) <= 1.001 * high; power += std::max(1, decades_apart)) {
      values.push_back(std::pow(10.0, power));
    }
    return values;
  }
  const double min_step = (high - low) / maximum;
  const double decade = std::pow(10.0, std::floor(std::log10(min_step)));
  const double step = decade * (min_step <= 2 * decade ? 2 : (min_step <= 5 * decade ? 5 : 10));
  const double first = std::ceil(low / step);
  for (int i = 0; (first + i) * step <= high; ++i) {
    values.push_back((first + i) * step + 0.0);
  }
  return values;
}

double Svg::text_width(std::string_view text) {
  double ems = 0;
  for (const char byte : text) {
    const bool is_wide = (byte >= '0' && byte <= 'Z') || byte == '_';
    ems += continues_a_letter(byte) ? 0 : (is_wide ? 0.7 : 0.55);
  }
  return font_size * ems;
}

std::string Svg::fitted(std::string_view text, double width) {
  if (text_width(text) <= width) {
    return std::string(text);
  }
  std::size_t size =
      std::min(text.size() - 1, static_cast<std::size_t>(std::max(1.0, width / text_width("n") - 1)));
  while (size > 0 && continues_a_letter(text[size])) {
    --size;
  }
  return std::string(text.substr(0, size)) + "…";
}

void Svg::box(double left, double top, double width, double height, std::string_view color) {
  body_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)", left, top,
                       width, height, color);
}

void Svg::line(double x1, double y1, double x2, double y2, std::string_view color, double thickness,
               bool dashed) {
  body_ += fmt::format(
      R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" stroke="{}" stroke-width="{}"{}/>)", x1, y1,
      x2, y2, color, thickness, dashed ? R"( stroke-dasharray="4,3")" : "");
}

void Svg::dot(double x, double y, std::string_view color) {
  body_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}"/>)", x, y, color);
}

void Svg::text(double x, double y, std::string_view words, std::string_view color, const char* anchor) {
  body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" fill="{}" text-anchor="{}">{}</text>)", x,
                       y + 0.35 * font_size, color, anchor, markup_text(words));
}

double Svg::legend(const std::vector<std::pair<std::string, std::string>>& names_and_colors, double top,
                   const ChartStyle& style) {
  constexpr double margin = 10;
  constexpr double row = 18;
  double x = margin;
  for (const auto& [name, color] : names_and_colors) {
    const double width = text_width(name) + 30;
    if (x > margin && x + width > style.width) {
      x = margin;
      top += row;
    }
    box(x, top + 4, 10, 10, color);
    text(x + 15, top + row / 2, name, style.text);
    x += width;
  }
  return top + row + 4;
}

std::string Svg::finish(double width, double height, std::string_view title) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
      R"(font-family="sans-serif" font-size="{2}" role="img"><title>{3}</title>{4}</svg>)",
      width, height, font_size, markup_text(title), body_);
}

}  // namespace warpglass
