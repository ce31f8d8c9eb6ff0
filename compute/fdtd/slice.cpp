#include "compute/fdtd/slice.hpp"

#include <fmt/format.h>

#include "compute/core/text.hpp"

namespace warpglass::fdtd {
namespace {

constexpr double decibels_shown = 60;
constexpr double shortest_long_side = 1024;

struct Naming {
  const char* symbol;
  const char* unit;
};

Naming naming(Quantity quantity) {
  constexpr std::array<Naming, 9> all{{{"Ex", "V/m"},
                                       {"Ey", "V/m"},
                                       {"Ez", "V/m"},
                                       {"Hx", "A/m"},
                                       {"Hy", "A/m"},
                                       {"Hz", "A/m"},
                                       {"|E|", "V/m"},
                                       {"|H|", "A/m"},
                                       {"Permittivity", "ε₀"}}};
  return all.at(static_cast<std::size_t>(quantity));
}

}  // namespace

bool navigate(Scene& scene, const Gesture& gesture) {
  if (gesture.kind != Gesture::Kind::scroll) {
    return false;
  }
  const Entry view = scene.entry("view");
  const double cells = read_model(scene).grid.interior()[view.choice<int>("axis")];
  const double position = clamped(view.number("position") + gesture.amount / cells, 0.0, 1.0);
  scene.set("view.position", std::round(1e5 * position) / 1e5);
  return true;
}

Slice::Slice(const Scene& scene, const Model& model, Queue& queue)
    : model_(model),
      queue_(queue),
      sequential_(queue, sequential_color_map()),
      diverging_(queue, diverging_color_map()) {
  apply(scene);
}

void Slice::apply(const Scene& scene) {
  const Entry view = scene.entry("view");
  view_ = {view.choice<Quantity>("component"), view.text("field") == "total",
           view.choice<int>("axis"),           view.number("position"),
           view.text("scale") == "db",         view.number("range")};
  held_peak_ = 0;
  if (const std::size_t count = static_cast<std::size_t>(columns()) * rows(); count != cells_.size()) {
    cells_ = Buffer<SliceCell>(queue_, count);
  }
}

double Slice::depth() const {
  return model_.grid.layers[view_.normal] + view_.position * model_.grid.interior()[view_.normal];
}

FrameLayout Slice::layout() const {
  const auto pixels_per_cell = static_cast<int>(std::ceil(shortest_long_side / std::max(columns(), rows())));
  return {pixels_per_cell * columns(), pixels_per_cell * rows()};
}

float Slice::sample(const Fields& fields) {
  const SampleSlice body{fields,       view_.quantity, view_.total, view_.normal, static_cast<float>(depth()),
                         cells_.data()};
  return reduce(queue_, sampling("draw", 1.0 * columns() * rows()), {columns(), rows(), 1024}, body).peak;
}

/// The automatic scale rises at once and sinks over a few periods, so that it does not flicker.
double Slice::top_of_scale(double peak, double time) {
  constexpr double periods_to_sink = 2;
  const double frequency = model_.sources.empty() ? 0 : model_.sources.front().pulse.center_frequency;
  held_peak_ =
      std::max(peak, held_peak_ * std::exp(std::min(held_at_ - time, 0.0) * frequency / periods_to_sink));
  held_at_ = time;
  if (view_.range > 0) {
    return view_.range;
  }
  return held_peak_ > 0 ? held_peak_ : 1;
}

FrameNotes Slice::draw(const Fields& fields, double time, const PictureTarget& target) {
  const double top = top_of_scale(sample(fields), time);
  const bool is_signed = static_cast<int>(view_.quantity) < field_components && !view_.decibels;
  const auto [symbol, unit] = naming(view_.quantity);

  ColorBar bar{fmt::format("{} ({})", symbol, unit), is_signed ? -top : 0, top,
               is_signed ? diverging_color_map() : sequential_color_map()};
  if (view_.decibels) {
    bar.label = fmt::format("{} (dB re 1 {})", symbol, unit);
    bar.high = std::ceil(20 * std::log10(top));
    bar.low = bar.high - decibels_shown;
  }
  constexpr double flops_per_pixel = 25;
  const double pixels = 1.0 * target.width * target.height;
  launch(queue_, {"draw", sizeof(Rgba) * pixels, flops_per_pixel * pixels},
         {target.width, target.height, 16384},
         ColorSlice{cells_.data(), columns(), rows(), view_.decibels, static_cast<float>(bar.low),
                    static_cast<float>(bar.high), (is_signed ? diverging_ : sequential_).data(), target});

  const int normal = view_.normal;
  const double height = model_.grid.to_metres(depth() * unit_vector<double>(normal))[normal];
  return {.caption = fmt::format("t = {}, {} = {}{}; {} right, {} up", with_prefix(time, "s"), "xyz"[normal],
                                 with_prefix(height, "m"), view_.total ? "" : ", scattered field",
                                 "xyz"[next_axis(normal)], "xyz"[last_axis(normal)]),
          .color_bar = std::move(bar)};
}

std::string Slice::inspect(PicturePoint point) const {
  const PixelIndex cell(point, columns(), rows());
  if (!cell.inside(columns(), rows())) {
    return "";
  }
  const double size = model_.grid.cell;
  const auto [symbol, unit] = naming(view_.quantity);
  return fmt::format(
      "{} = {:.4g} {} at {} = {}, {} = {}", symbol,
      cells_.at(static_cast<std::size_t>(cell.row) * columns() + cell.column).value, unit,
      "xyz"[next_axis(view_.normal)], with_prefix(size * (cell.column + 0.5 * (1 - columns())), "m"),
      "xyz"[last_axis(view_.normal)], with_prefix(size * (0.5 * (rows() - 1) - cell.row), "m"));
}

void Slice::add_results(const Fields& fields, Results& results) {
  sample(fields);
  std::vector<float> values;
  values.reserve(cells_.size());
  for (const SliceCell& cell : cells_.download()) {
    values.push_back(cell.value);
  }
  results.datasets.push_back({"/_slice/values",
                              view_.quantity == Quantity::permittivity ? "1" : naming(view_.quantity).unit,
                              {static_cast<std::size_t>(rows()), static_cast<std::size_t>(columns())},
                              std::move(values)});
}

}  // namespace warpglass::fdtd
