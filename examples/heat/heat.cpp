// A fifth simulation: a square metre of plate cools through its edges. It starts as sin(πx) sin(πy), which
// keeps its shape and decays as exp(−2π²αt), so the results can give their own error.

#include <warpglass/program.hpp>
#include <warpglass/warpglass.hpp>

using namespace warpglass;

struct Diffuse {
  const double* from;
  double* to;
  int side;
  double share;

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const int i = (y + 1) * side + x + 1;
    to[i] = from[i] + share * (from[i - 1] + from[i + 1] + from[i - side] + from[i + side] - 4 * from[i]);
  }
};

struct Paint {
  const double* heat;
  int side;
  const Rgba* colors;
  PictureTarget picture;

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const auto point = [&](int pixel, int pixels) { return static_cast<int>((pixel + 0.5) * side / pixels); };
    const double kelvin = heat[point(y, picture.height) * side + point(x, picture.width)];
    picture.put(x, y, colors[static_cast<int>(clamped(kelvin, 0.0, 1.0) * (color_map_size - 1))]);
  }
};

class Heat : public Simulation {
 public:
  Heat(const Scene& scene, Queue& queue)
      : queue_(queue),
        side_(scene.entry("plate").integer("cells") + 1),
        spread_(scene.entry("plate").number("diffusivity") * scene.entry("plate").number("duration")),
        now_(queue, std::size_t{1} * side_ * side_),
        next_(queue, now_.size()),
        colors_(queue, sequential_color_map()) {
    Heat::rewind();
  }

  void rewind() override {
    std::vector<double> start(now_.size());
    const auto wave = [this](int point) { return std::sin(pi * point / (side_ - 1)); };
    for (int i = 0; i < now_.count(); ++i) {
      start[i] = wave(i % side_) * wave(i / side_);
    }
    now_.upload(start);
    progress_ = {.total_steps = std::llround(std::ceil(spread_ * cells() / 0.2))};  // stable up to 0.25
  }

  void advance(std::int64_t most_steps) override {
    const Stage stage{.name = "diffuse", .bytes = 16 * cells(), .flops = 7 * cells(), .double_share = 1};
    const double share = spread_ * cells() / progress_.total_steps;
    for (int step = 0; step < std::min<std::int64_t>(most_steps, 50) && !progress_.finished(); ++step) {
      launch(queue_, stage, {side_ - 2, side_ - 2}, Diffuse{now_.data(), next_.data(), side_, share});
      std::swap(now_, next_);
      progress_.work = cells() * ++progress_.steps;
    }
  }

  FrameNotes draw(const FrameTarget& target) override {
    launch(queue_, {"paint"}, {target.picture.width, target.picture.height},
           Paint{now_.data(), side_, colors_.data(), target.picture});
    return {.color_bar = ColorBar{"Above the edges (K)", 0, 1, sequential_color_map()}};
  }

  Results results() override {
    const auto side = static_cast<std::size_t>(side_);
    const std::vector<double> heat = now_.download();
    const double error =
        heat[side / 2 * side + side / 2] - std::exp(-2 * pi * pi * spread_ * progress_.fraction());
    return {.datasets = {{"/centre_error", "K", {1}, std::vector{error}},
                         {"/temperature", "K", {side, side}, heat}}};
  }

  Progress progress() const override { return progress_; }
  FrameLayout layout() const override { return {720, 720}; }

 private:
  double cells() const { return (side_ - 1.0) * (side_ - 1); }

  Queue& queue_;
  int side_;
  double spread_;  ///< αt at the end.
  Buffer<double> now_;
  Buffer<double> next_;
  Buffer<Rgba> colors_;
  Progress progress_;
};

int main(int argc, char** argv) {
  const std::vector<Parameter> plate{
      {.key = "cells",
       .label = "Cells a side",
       .type = Type::integer,
       .initial = 256.0,
       .range = {2, 8192},
       .fineness = Fineness::divisions},
      {.key = "diffusivity", .label = "Diffusivity", .initial = 1.1e-4, .unit = "m²/s", .range = {1e-9, 1}},
      {.key = "duration", .label = "Duration", .initial = 600.0, .unit = "s", .range = {1e-3, 1e6}}};
  add_simulation({.name = "heat",
                  .label = "Heat",
                  .rate_unit = "cell-steps/s",
                  .sections = {{.key = "plate", .label = "Plate", .parameters = plate}},
                  .create = create_simulation<Heat>});
  add_example({"copper", "format = 1\nsimulation = 'heat'\ntitle = 'A copper plate'"});
  return run_program(argc, argv);
}
