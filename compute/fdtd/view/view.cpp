#include "compute/fdtd/view/view.hpp"

#include <fmt/format.h>

#include "compute/core/text.hpp"

namespace warpglass::fdtd {
namespace {

constexpr double decibels_shown = 60;
constexpr double shortest_long_side = 1024;
constexpr int panel_side = 512;

/// The CPU renders a coarser volume, so that a frame stays quick.
int texels_across(const Queue& queue) {
  return queue.on_gpu() ? 192 : 64;
}

int rendering_side(const Queue& queue) {
  return queue.on_gpu() ? 768 : 288;
}

Stage painting(const PixelRect& panel) {
  constexpr double flops_per_pixel = 25;
  const double pixels = 1.0 * panel.width * panel.height;
  return {"draw", sizeof(Rgba) * pixels, flops_per_pixel * pixels};
}

}  // namespace

bool navigate(Scene& scene, const Gesture& gesture) {
  const Entry view = scene.entry("view");
  if (gesture.kind == Gesture::Kind::drag &&
      (view.text("layout") == "all" || view.text("layout") == "volume")) {
    constexpr double degrees_per_unit = 120;
    const double elevation =
        clamped(view.number("elevation") - degrees_per_unit * gesture.moved.y, -90.0, 90.0);
    scene.set(
        "view.azimuth",
        std::round(10 * std::remainder(view.number("azimuth") - degrees_per_unit * gesture.moved.x, 360)) /
            10);
    scene.set("view.elevation", std::round(10 * elevation) / 10);
    return true;
  }
  if (gesture.kind != Gesture::Kind::scroll) {
    return false;
  }
  const int axis = view.choice<int>("axis");
  const double now = view.number("position");
  double position = 0;
  if (const std::optional<Grid> given = given_grid(scene)) {
    position = now + gesture.amount / given->interior()[axis];
  } else {
    const FieldModel model = read_model(scene);
    const Bounds<double> region = model.region();
    const double place =
        model.lines[axis].place(std::lerp(region.low[axis], region.high[axis], now)) + gesture.amount;
    position = (model.lines[axis].position(place) - region.low[axis]) / region.size()[axis];
  }
  position = clamped(position, 0.0, 1.0);
  scene.set("view.position", std::round(1e5 * position) / 1e5);
  return true;
}

View::View(const Scene& scene, const FieldModel& model, const Receivers& receivers, Queue& queue)
    : model_(model),
      receivers_(receivers),
      queue_(queue),
      pixels_(model, max_slice_pixels(model), queue),
      sequential_(queue, sequential_color_map()),
      diverging_(queue, diverging_color_map()) {
  apply(scene);
}

void View::apply(const Scene& scene) {
  const Entry view = scene.entry("view");
  settings_ = {view.text("layout") == "modes" ? Layout::slice : view.choice<Layout>("layout"),
               view.choice<Quantity>("component"),
               view.text("field") == "total",
               view.choice<int>("axis"),
               view.vector("crossing"),
               view.text("scale") == "db",
               view.number("range"),
               view.number("azimuth"),
               view.number("elevation")};
  settings_.positions[settings_.normal] = view.number("position");
  if (settings_.layout == Layout::scan && (model_.scan.traces == 1 || receivers_.plot_titles().empty())) {
    settings_.layout = Layout::slice;
  }
  held_peak_ = 0;
  for (int normal = 0; normal < 3; ++normal) {
    if (slices_.at(normal).size() == 0 && (has_slice(normal) || normal == settings_.normal)) {
      slices_.at(normal) =
          Buffer<SliceCell>(queue_, static_cast<std::size_t>(columns(normal)) * rows(normal));
    }
  }
  if (has_volume() && texels_.size() == 0) {
    texel_raster_ = RasterStorage(model_, texels_across(queue_), queue_);
    const Vec3i counts = texel_raster_.raster().counts;
    texels_ = Buffer<SliceCell>(queue_, static_cast<std::size_t>(counts.x) * counts.y * counts.z);
    texture_ = {counts, texels_.data()};
    rendering_ = Buffer<Rgba>(queue_, square<std::size_t>(rendering_side(queue_)));
  }
}

void View::rewind() {
  held_peak_ = 0;
  trace_in_scan_ = -1;
}

bool View::has_slice(int normal) const {
  return settings_.layout == Layout::all ||
         (settings_.layout != Layout::volume && normal == settings_.normal);
}

double View::depth(int normal) const {
  const Bounds<double> region = model_.region();
  return model_.lines.is_uniform()
             ? model_.grid.layers[normal] + settings_.positions[normal] * model_.grid.interior()[normal]
             : model_.lines[normal].place(
                   std::lerp(region.low[normal], region.high[normal], settings_.positions[normal]));
}

FrameLayout View::layout() const {
  if (settings_.layout != Layout::slice) {
    return {2 * panel_side, (settings_.layout == Layout::scan ? 1 : 2) * panel_side};
  }
  const int normal = settings_.normal;
  const double height = aspect(normal) * rows(normal);
  const double pixels_per_cell = std::ceil(shortest_long_side / std::max<double>(columns(normal), height));
  return {static_cast<int>(pixels_per_cell) * columns(normal),
          static_cast<int>(clamped(pixels_per_cell * height, 1.0, 4e4))};
}

PixelRect View::panel(int index, int width, int height) const {
  if (settings_.layout == Layout::slice || settings_.layout == Layout::volume) {
    return {0, 0, width, height};
  }
  const bool is_scan = settings_.layout == Layout::scan;
  const bool right = is_scan ? index == 3 : index % 2 == 1;
  const bool lower = !is_scan && index >= 2;
  return {right ? width / 2 : 0, lower ? height / 2 : 0, right ? width - width / 2 : width / 2,
          is_scan ? height : (lower ? height - height / 2 : height / 2)};
}

float View::sample_slice(const DisplayedField& shown, int normal) {
  const SampleSlice body{shown, pixels_.raster(), normal, static_cast<float>(depth(normal)),
                         slices_.at(normal).data()};
  const Totals own = reduce(queue_, sampling("draw", 1.0 * columns(normal) * rows(normal)),
                            {columns(normal), rows(normal), 1024}, body);
  slices_.at(normal).merge();
  return total_of(queue_.ranks().all_gather(own)).peak;
}

float View::sample_volume(const DisplayedField& shown, int trace) {
  const bool is_new = std::exchange(trace_in_texture_, trace) != trace;
  const Totals own = reduce(queue_, sampling("draw", texels_.count()),
                            {texture_.counts.z, texture_.counts.x * texture_.counts.y, 1024},
                            SampleTexture{shown, texel_raster_.raster(), texture_, is_new});
  texels_.merge();
  return total_of(queue_.ranks().all_gather(own)).peak;
}

/// The top of the automatic colour scale. It rises at once and decays over a few periods, so that it does not
/// flicker.
double View::top_of_scale(double peak, double time) {
  constexpr double periods_to_sink = 2;
  const double frequency = model_.sources.empty() ? 0 : model_.sources.front().pulse.center_frequency;
  held_peak_ =
      std::max(peak, held_peak_ * std::exp(std::min(held_at_ - time, 0.0) * frequency / periods_to_sink));
  held_at_ = time;
  if (settings_.range > 0) {
    return settings_.range;
  }
  return held_peak_ > 0 ? held_peak_ : 1;
}

Coloring View::coloring(double top, bool of_materials, ColorBar& bar) const {
  const bool is_signed = static_cast<int>(settings_.quantity) < field_components && !settings_.decibels;
  const auto [symbol, unit] = naming(settings_.quantity);
  const double per_tenfold = settings_.decibels ? (shows_sar() ? 10 : 20) : 0;
  bar = {fmt::format("{} ({})", symbol, unit), is_signed ? -top : 0, top,
         is_signed ? diverging_color_map() : sequential_color_map()};
  if (settings_.decibels) {
    bar.label = fmt::format("{} (dB re 1 {})", symbol, unit);
    bar.high = std::ceil(per_tenfold * std::log10(top));
    bar.low = bar.high - decibels_shown * per_tenfold / 20;
  }
  return {of_materials,
          is_signed,
          static_cast<float>(per_tenfold),
          static_cast<float>(bar.low),
          static_cast<float>(bar.high),
          (is_signed ? diverging_ : sequential_).data()};
}

void View::paint(const ColorSlice& body) {
  launch(queue_, painting(body.panel), {body.panel.width, body.panel.height, 16384}, body);
}

void View::draw_volume(const Coloring& coloring, const PictureTarget& target) {
  const Vec3d stretch = texel_raster_.sides() / max_component(texel_raster_.sides());
  const Vec3d to_texels{1 / stretch.x, 1 / stretch.y, 1 / stretch.z};
  const double azimuth = settings_.azimuth * pi / 180;
  const double elevation = settings_.elevation * pi / 180;
  const Vec3d right{-std::sin(azimuth), std::cos(azimuth), 0};
  const Vec3d forward = -Vec3d{std::cos(elevation) * std::cos(azimuth),
                               std::cos(elevation) * std::sin(azimuth), std::sin(elevation)};
  const double radius = 0.51 * length(stretch * texture_.counts.as<double>());
  const int side = rendering_side(queue_);
  const double samples = 0.3 * side * side * max_component(texture_.counts);
  launch(queue_, {"draw", 1.0 * sizeof(SliceCell) * texels_.count(), 60 * samples}, {side, side, 512},
         RenderVolume{texture_, coloring, (radius * to_texels * right).as<float>(),
                      (radius * to_texels * cross(right, forward)).as<float>(),
                      (0.9 * normalized(to_texels * forward)).as<float>(), model_.background_material, side,
                      rendering_.data()});
  const PixelRect place = panel(3, target.width, target.height);
  launch(queue_, painting(place), {place.width, place.height, 16384},
         PlacePicture{rendering_.data(), side, place, target});
}

/// Draws the B-scan so far, with time running down. The scale is a fraction of the direct wave, so that
/// echoes show.
void View::draw_scan(const ViewInputs& inputs, const PictureTarget& target) {
  constexpr float share_of_peak = 0.25F;
  const int done =
      inputs.trace + (inputs.time >= static_cast<double>(model_.steps) * model_.grid.time_step ? 1 : 0);
  if (std::exchange(trace_in_scan_, done) != done) {
    std::vector<SliceCell> cells;
    scan_peak_ = std::numeric_limits<float>::min();
    for (const float value : receivers_.radargram()) {
      cells.push_back({value, 0});
      scan_peak_ = std::max(scan_peak_, std::abs(value));
    }
    scan_ = Buffer<SliceCell>(queue_, cells);
  }
  const PixelRect place = panel(3, target.width, target.height);
  const int iterations = scan_.count() / model_.scan.traces;
  const double aspect =
      1.0 * place.height * model_.scan.traces / (1.0 * std::max(place.width, 1) * iterations);
  paint({scan_.data(),
         model_.scan.traces,
         iterations,
         static_cast<float>(aspect),
         {false, true, 0, -share_of_peak * scan_peak_, share_of_peak * scan_peak_, diverging_.data()},
         place,
         target});
}

std::string View::caption(const ViewInputs& inputs) const {
  std::string text = "t = " + with_prefix(inputs.time, "s");
  for (int normal = 0; normal < 3; ++normal) {
    if (has_slice(normal)) {
      const double height = model_.lines[normal].position(depth(normal));
      text += fmt::format(", {} = {}", "xyz"[normal],
                          with_prefix(std::abs(height) < 1e-9 * model_.grid.cell ? 0 : height, "m"));
    }
  }
  text += inputs.time == 0 && settings_.quantity != Quantity::permittivity
              ? ", materials"
              : (settings_.total ? "" : ", scattered field");
  text += model_.scan.traces > 1 ? fmt::format(", trace {} of {}", inputs.trace + 1, model_.scan.traces) : "";
  text += shows_sar() && inputs.sar.values == nullptr ? "; a sar monitor fills this in at the end" : "";
  return text;
}

std::string View::orientation_text() const {
  if (has_volume()) {
    return settings_.layout == Layout::all ? "; yz, zx, xy and the volume" : "; z up";
  }
  return fmt::format("; {} right, {} up", "xyz"[next_axis(settings_.normal)],
                     "xyz"[last_axis(settings_.normal)]);
}

/// Until there is something else to see, the materials are shown.
bool View::is_blank(const ViewInputs& inputs) const {
  return shows_sar() ? inputs.sar.values == nullptr
                     : inputs.time == 0 && settings_.quantity != Quantity::permittivity;
}

Coloring View::sample(const ViewInputs& inputs, bool with_volume, FrameNotes& notes) {
  const DisplayedField shown{inputs.fields, settings_.quantity, settings_.total, inputs.sar};
  float peak = with_volume ? sample_volume(shown, inputs.trace) : 0;
  for (int normal = 0; normal < 3; ++normal) {
    peak = has_slice(normal) ? std::max(peak, sample_slice(shown, normal)) : peak;
  }

  const bool of_materials = settings_.quantity == Quantity::material;
  ColorBar bar;
  const Coloring colors = coloring(top_of_scale(peak, inputs.time), is_blank(inputs) || of_materials, bar);
  notes.caption = caption(inputs);
  notes.color_bar = of_materials ? std::nullopt : std::optional(std::move(bar));
  return colors;
}

FrameNotes View::draw(const ViewInputs& inputs, const PictureTarget& target) {
  FrameNotes notes;
  const Coloring colors = sample(inputs, has_volume(), notes);
  notes.caption += orientation_text();
  for (int normal = 0; normal < 3; ++normal) {
    if (has_slice(normal)) {
      paint({slices_.at(normal).data(), columns(normal), rows(normal), static_cast<float>(aspect(normal)),
             colors, panel(normal, target.width, target.height), target});
    }
  }
  if (has_volume()) {
    draw_volume(colors, target);
  } else if (settings_.layout == Layout::scan) {
    draw_scan(inputs, target);
  }
  return notes;
}

/// Each slice's normal, and its place in the picture and in space.
std::vector<std::pair<int, PlacedSlice>> View::placed_slices() const {
  constexpr int min_side = 512;
  constexpr int max_side = 2048;
  std::vector<std::pair<int, PlacedSlice>> slices;
  int left = 0;
  for (int normal = 0; normal < 3; ++normal) {
    if (has_slice(normal)) {
      const int zoom = divide_rounding_up(min_side, std::max(columns(normal), rows(normal)));
      const Vec3d size = pixels_.sides() * pixels_.raster().counts.as<double>();
      PlacedSlice slice{
          {left, 0, std::min(zoom * columns(normal), max_side), std::min(zoom * rows(normal), max_side)},
          model_.region().low,
          size * unit_vector<double>(next_axis(normal)),
          size * unit_vector<double>(last_axis(normal))};
      slice.corner[normal] = model_.lines[normal].position(depth(normal));
      left += slice.pixels.width;
      slices.emplace_back(normal, slice);
    }
  }
  return slices;
}

PlacedVolume View::placed_volume() const {
  const Vec3i counts = texture_.counts;
  const Vec3d low = model_.region().low;
  return {counts, static_cast<int>(std::ceil(std::sqrt(counts.z))), low,
          low + texel_raster_.sides() * counts.as<double>()};
}

FrameLayout View::spatial_layout() const {
  if (settings_.layout == Layout::volume) {
    const PlacedVolume volume = placed_volume();
    return {volume.tiles_in_row * volume.counts.x,
            divide_rounding_up(volume.counts.z, volume.tiles_in_row) * volume.counts.y};
  }
  FrameLayout layout;
  for (const auto& [normal, slice] : placed_slices()) {
    layout.width += slice.pixels.width;
    layout.height = std::max(layout.height, slice.pixels.height);
  }
  return layout;
}

FrameNotes View::draw_spatial(const ViewInputs& inputs, const PictureTarget& target) {
  FrameNotes notes;
  const Coloring colors = sample(inputs, settings_.layout == Layout::volume, notes);
  if (is_blank(inputs)) {
    return {.caption = notes.caption};
  }
  if (settings_.layout == Layout::volume && !colors.of_materials) {
    notes.volume = placed_volume();
    launch(queue_, painting({0, 0, target.width, target.height}), {target.width, target.height, 16384},
           ColorTexels{texture_, colors, notes.volume->tiles_in_row, target});
  }
  for (const auto& [normal, slice] : placed_slices()) {
    const double stretch = 1.0 * slice.pixels.height * columns(normal) / slice.pixels.width / rows(normal);
    paint({slices_.at(normal).data(), columns(normal), rows(normal), static_cast<float>(stretch), colors,
           slice.pixels, target});
    notes.slices.push_back(slice);
  }
  return notes;
}

std::string View::inspect(PicturePoint point) const {
  const FrameLayout whole = layout();
  for (int normal = 0; normal < 3; ++normal) {
    const PixelRect place = panel(normal, whole.width, whole.height);
    const double x = 0.5 * (whole.width + point.x * whole.height) - place.left - 0.5 * place.width;
    const double y = 0.5 * whole.height * (1 - point.y) - place.top - 0.5 * place.height;
    const double scale =
        std::max(1.0 * columns(normal) / place.width, aspect(normal) * rows(normal) / place.height);
    const double column = std::floor(0.5 * columns(normal) + scale * x);
    const double row = std::floor(0.5 * rows(normal) + scale * y / aspect(normal));
    if (!has_slice(normal) || !(column >= 0 && row >= 0 && column < columns(normal) && row < rows(normal))) {
      continue;
    }
    const SliceCell cell = slices_.at(normal).at(static_cast<std::size_t>(row * columns(normal) + column));
    const int across = next_axis(normal);
    const int up = last_axis(normal);
    const Vec3d position =
        model_.region().low + pixels_.sides() * ((column + 0.5) * unit_vector<double>(across) +
                                                 (rows(normal) - row - 0.5) * unit_vector<double>(up));
    const std::string where =
        fmt::format("at {} = {}, {} = {}", "xyz"[across], with_prefix(position[across], "m"), "xyz"[up],
                    with_prefix(position[up], "m"));
    const std::string cell_material = cell.cell_material >= probe_marker
                                          ? (cell.cell_material == source_marker ? "a source" : "a probe")
                                          : model_.materials[cell.cell_material].name;
    const auto [symbol, unit] = naming(settings_.quantity);
    return settings_.quantity == Quantity::material
               ? fmt::format("{} {}", cell_material, where)
               : fmt::format("{} = {:.4g} {} {}{}", symbol, cell.value, unit, where,
                             cell.cell_material == vacuum_material ? "" : ", in " + cell_material);
  }
  return "";
}

void View::add_results(const ViewInputs& inputs, Results& results) {
  const int normal = settings_.normal;
  sample_slice({inputs.fields, settings_.quantity, settings_.total, inputs.sar}, normal);
  std::vector<float> values;
  values.reserve(slices_.at(normal).size());
  for (const SliceCell& cell : slices_.at(normal).download()) {
    values.push_back(cell.value);
  }
  results.datasets.push_back(
      {"/_slice/values",
       settings_.quantity == Quantity::permittivity ? "1" : naming(settings_.quantity).unit,
       {static_cast<std::size_t>(rows(normal)), static_cast<std::size_t>(columns(normal))},
       std::move(values)});

  Vec3d low = model_.region().low;
  Vec3d high = low + pixels_.sides() * pixels_.raster().counts.as<double>();
  low[normal] = high[normal] = model_.lines[normal].position(depth(normal));
  results.attributes.push_back({"/_slice", "low_m", std::vector{low.x, low.y, low.z}});
  results.attributes.push_back({"/_slice", "high_m", std::vector{high.x, high.y, high.z}});
  results.attributes.push_back({"/_slice", "time_s", std::vector{inputs.time}});
}

}  // namespace warpglass::fdtd
