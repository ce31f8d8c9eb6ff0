#include <algorithm>

#include "compute/core/graphics/color.hpp"
#include "compute/lab/report/charts.hpp"

namespace warpglass::lab {
namespace {

constexpr const char* overhead_name = "launch and wait";
constexpr const char* wrong_color = "#e0463c";
constexpr double min_visible_share = 0.004;

/// The stages that take a visible part of a bar, and then the remainder.
std::vector<std::pair<std::string, double>> shares_of(const VariantResult& variant) {
  const double whole = std::max(variant.time.median, variant.frame.milliseconds());
  std::vector<std::pair<std::string, double>> shares;
  shares.reserve(variant.frame.stages.size() + 1);
  for (const StageTiming& stage : variant.frame.stages) {
    shares.emplace_back(stage.name, stage.milliseconds / whole);
  }
  shares.emplace_back(overhead_name, 1 - variant.frame.milliseconds() / whole);
  std::erase_if(shares, [](const auto& share) { return !(share.second >= min_visible_share); });
  return shares;
}

std::string label_of(const VariantResult& variant) {
  return duration_text(variant.time.median) + (variant.matches == false ? ", wrong result" : "") +
         (variant.ran() ? "" : ", recorded on " + variant.recorded_on) +
         (variant.baseline ? ", " + verdict(variant.time, *variant.baseline) : "");
}

class BarChart {
 public:
  BarChart(const std::vector<const VariantResult*>& variants, const ChartStyle& style)
      : variants_(variants), style_(style) {
    constexpr double max_linear_span = 40;
    double minimum = 0;
    double maximum = 0;
    double names = 0;
    double labels = 0;
    for (const VariantResult* variant : variants) {
      names = std::max(names, Svg::text_width(variant->short_name));
      if (variant->has_time()) {
        const double baseline = variant->baseline.value_or(variant->time).median;
        minimum = std::min({minimum > 0 ? minimum : baseline, baseline, variant->time.median});
        maximum = std::max({maximum, baseline, variant->time.p90, variant->time.median});
        labels = std::max(labels, Svg::text_width(label_of(*variant)));
      }
    }
    has_times_ = maximum > 0;
    const bool logarithmic = minimum > 0 && maximum > max_linear_span * minimum;
    const double left = std::min(names + 20, 0.35 * style.width);
    scale_ = {logarithmic ? std::pow(10.0, std::floor(std::log10(minimum / 2))) : 0,
              maximum > 0 ? maximum : 1, left, std::max(left + 40, style.width - labels - 24), logarithmic};
  }

  std::string draw() {
    const double bottom = bar_row_height * static_cast<double>(variants_.size());
    for (const double tick : has_times_ ? scale_.ticks(80) : std::vector<double>{}) {
      svg_.line(scale_(tick), 0, scale_(tick), bottom, style_.grid);
      svg_.text(scale_(tick), bottom + 10, tick > 0 ? duration_text(tick) : "0", style_.muted, "middle");
    }
    svg_.text(scale_.from - 24, bottom + 10, scale_.logarithmic ? "logarithmic" : "", style_.muted, "end");
    for (std::size_t row = 0; row < variants_.size(); ++row) {
      draw_row(*variants_[row], bar_row_height * (static_cast<double>(row) + 0.5));
    }
    if (std::any_of(variants_.begin(), variants_.end(),
                    [](const VariantResult* variant) { return variant->baseline; })) {
      legend_.emplace_back("baseline (dot)", style_.text);
    }
    return svg_.finish(style_.width, svg_.legend(legend_, bottom + 22, style_), "The time of each variant");
  }

 private:
  std::string color_of(const std::string& stage) {
    const auto known =
        std::find_if(legend_.begin(), legend_.end(), [&](const auto& entry) { return entry.first == stage; });
    if (known != legend_.end()) {
      return known->second;
    }
    return legend_.emplace_back(stage, stage == overhead_name ? style_.muted : series_color(stages_seen_++))
        .second;
  }

  void draw_row(const VariantResult& variant, double middle) {
    constexpr double thickness = 14;
    svg_.text(scale_.from - 8, middle, Svg::fitted(variant.short_name, scale_.from - 12),
              variant.ran() ? style_.text : style_.muted, "end");
    if (!variant.has_time()) {
      svg_.text(scale_.from + 6, middle, Svg::fitted(variant.skipped, style_.width - scale_.from - 8),
                variant.failed ? wrong_color : style_.muted);
      return;
    }
    const double length = scale_(variant.time.median) - scale_.from;
    double x = scale_.from;
    for (const auto& [stage, share] : shares_of(variant)) {
      svg_.box(x, middle - thickness / 2, share * length, thickness, color_of(stage));
      x += share * length;
    }
    svg_.line(scale_(variant.time.p10), middle, scale_(variant.time.p90), middle, style_.text);
    for (const double end : {variant.time.p10, variant.time.p90}) {
      svg_.line(scale_(end), middle - 4, scale_(end), middle + 4, style_.text);
    }
    double right = scale_(std::max(variant.time.p90, variant.time.median));
    if (variant.baseline) {
      svg_.dot(scale_(variant.baseline->median), middle, style_.text);
      right = std::max(right, scale_(variant.baseline->median));
    }
    svg_.text(right + 8, middle, label_of(variant), variant.matches == false ? wrong_color : style_.text);
  }

  const std::vector<const VariantResult*>& variants_;
  const ChartStyle& style_;
  Scale scale_{};
  bool has_times_ = false;
  Svg svg_;
  std::vector<std::pair<std::string, std::string>> legend_;
  std::size_t stages_seen_ = 0;
};

}  // namespace

std::string bar_chart(const std::vector<const VariantResult*>& variants, const ChartStyle& style) {
  return BarChart(variants, style).draw();
}

}  // namespace warpglass::lab
