// Measures the figures in docs/using/benchmarks.md:  speed_bench [cpu] [gpu] [fields] [cloth] [display]
// [window] [FRACTAL.toml...]

#include <fmt/format.h>

#include <QApplication>
#include <QOffscreenSurface>
#include <numeric>
#include <set>

#include "app/window/gl_setup.hpp"
#include "app/worker/frame_publisher.hpp"
#include "compute/core/capabilities/still_image.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "tests/bench/window_bench.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

constexpr auto whole_set =
    "view = {center_re = '-0.5', radius = '1.5'}\nimage = {width = 3840, height = 2160}";

constexpr auto tissue_ball = R"(
grid.cell = 0.002
material = [{name = "brain", permittivity = 45.8, conductivity = 0.77}]
object = [{center = [0, 0, 0], radius = 0.1, material = "brain"}]
)";

constexpr auto drape = R"(
material = [{name = "cotton"}]
body = [{origin = [-0.5, 0.65, -0.5], material = "cotton"}]
pin = [{min = [-0.501, 0.6, -0.501], max = [-0.499, 0.7, -0.499]}]
collider = [{center = [0, 0.3, 0], radius = 0.25, friction = 0.4}, {shape = "plane", friction = 0.6}]
)";

constexpr auto spheres = R"(
image = {width = 800, height = 600}
camera = {position = [0, 2, 8], look_at = [0, 0.8, 0]}
render = {integrator = "whitted", max_bounces = 5}
environment.radiance = [0.35, 0.45, 0.6]
light = [{position = [5, 8, 6], intensity = [300, 290, 270]}]
material = [{name = "steel", kind = "metal"}, {name = "glass", kind = "glass"}]
object = [{shape = "plane"}, {center = [-2.2, 1, 0]}, {center = [0, 1, -1], material = "steel"},
          {center = [1.9, 0.7, 1], radius = 0.7, material = "glass"}]
)";

/// The first run warms up, and is left out.
double median_of(int runs, const std::function<double()>& measure) {
  measure();
  std::vector<double> samples(runs);
  std::generate(samples.begin(), samples.end(), measure);
  return percentile(samples, 0.5);
}

/// The median stepping time by the wall clock, as summary.json gives it.
double stepping_seconds(Run& run, int runs) {
  return median_of(runs, [&] {
    run.rewind();
    run.advance_to(all_steps, [&](double /*fraction*/) { run.queue().take_frames(); });
    return run.seconds();
  });
}

void time_fractal(Backend backend, int runs) {
  for (const char* precision : {"float", "double"}) {
    for (const bool shortcuts : {true, false}) {
      Run run(scene_of("fractal", whole_set,
                       {fmt::format("formula.precision={}", precision),
                        fmt::format("formula.shortcuts={}", shortcuts)}),
              backend);
      fmt::print("Mandelbrot 4K, {}, shortcuts {}: {:.4g} ms\n", precision, shortcuts,
                 1e3 * stepping_seconds(run, runs));
    }
  }
}

/// Reports the stage "iterate" against the FP32 peak, at four instructions an iteration.
void time_shallow_kernel() {
  const Overrides seahorses{"view={center_re = -0.75, center_im = 0.1, radius = 0.3}"};
  const std::vector<std::pair<const char*, Overrides>> views{
      {"the whole set", {}},
      {"the whole set to 10,000", {"formula.max_iterations=10000"}},
      {"the seahorse valley", seahorses},
      {"the interior", {"view={center_re = -0.2, radius = 0.3}"}}};
  for (const auto& [name, view] : views) {
    for (const char* precision : {"float", "double"}) {
      Scene scene = scene_of("fractal", whole_set, view);
      scene.set("formula.precision", precision);
      scene.set("formula.shortcuts", false);
      Run run(scene, Backend::cuda);
      const double milliseconds = median_of(21, [&] {
        run.rewind();
        run.advance_to();
        run.queue().wait();
        return summarize(run.queue().take_frames()).at(0).total.milliseconds;
      });
      const std::vector<double> counts = Outcome{run.simulation().results()}.dataset("/iterations");
      const double iterations = std::accumulate(counts.begin(), counts.end(), 0.0);
      fmt::print("No shortcuts, {}, {}: {:.4g} ms, {:.4g} T instructions/s\n", name, precision, milliseconds,
                 4e-9 * iterations / milliseconds);
    }
  }
}

/// A whole frame at 1080p by the wall clock, colours included, once the reference is ready.
void time_location(const std::string& file) {
  Scene scene = load_scene(file);
  scene.type().still_image->resize(scene, 1920, 1080);
  fmt::print("{}:", file);
  for (const char* precision : {"auto", "float"}) {
    scene.set("formula.precision", precision);
    Run run(scene);
    run.advance_to();
    run.queue().wait();
    for (const StageSummary& stage : summarize(run.queue().take_frames())) {
      if (stage.total.name == "reference" && precision[0] == 'a') {
        fmt::print(" reference {:.3g} ms,", stage.total.milliseconds);
      }
    }
    const Buffer<Rgba> pixels(run.queue(), std::size_t{1920} * 1080);
    fmt::print(" {} {:.3g} ms", precision,
               1e3 * median_of(5, [&] {
                 const Stopwatch clock;
                 run.rewind();
                 run.advance_to(all_steps, [&](double /*fraction*/) { run.queue().take_frames(); });
                 run.simulation().draw({.picture = {1920, 1080, pixels.data()}});
                 run.queue().wait();
                 return clock.seconds();
               }));
  }
  fmt::print("\n");
}

/// The textbook loop over the same pixels.
template <class T>
double scalar_mandelbrot_seconds() {
  constexpr int width = 3840;
  constexpr int height = 2160;
  std::vector<int> counts(std::size_t{width} * height);
  const Stopwatch clock;
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const auto re = static_cast<T>(-0.5 + 1.5 * (2 * column + 1 - width) / height);
      const auto im = static_cast<T>(1.5 * (height - 1 - 2 * row) / height);
      int n = 0;
      for (T x = 0, y = 0; n < 1000 && x * x + y * y <= 4; ++n) {
        y = 2 * std::exchange(x, x * x - y * y + re) * y + im;
      }
      counts[row * width + column] = n;
    }
  }
  const double seconds = clock.seconds();
  return counts[height / 2 * width + width / 2] == 1000 ? seconds : 0;  // keeps the loop from being dropped
}

void time_field(const char* name, Backend backend, const Overrides& changes, int runs = 3) {
  const Stopwatch clock;
  Run run(scene_of("fdtd", tissue_ball, changes), backend);
  const double set_up = clock.seconds();
  const double bytes = Queue::bytes_held(backend);
  const double seconds = stepping_seconds(run, runs);
  const double work = run.progress().work;
  fmt::print(
      "FDTD {}, {} steps: {:.4g} G cell-steps/s, {:.3g} s after a set-up of {:.2g} s, {:.3g} bytes a cell\n",
      name, run.progress().steps, 1e-9 * work / seconds, seconds, set_up,
      bytes * static_cast<double>(run.progress().steps) / work);
}

/// The sides include 20 cells of PML. A plane wave is inside the grid from the first step to the last.
void time_fields_on_gpu() {
  const auto cube = [](int side, double duration, const std::string& source,
                       const std::string& more = "solver.method=auto") {
    const double size = 0.002 * (side - 20);
    return Overrides{fmt::format("grid.size=[{0}, {0}, {0}]", size),
                     fmt::format("object.0.radius={}", 0.4 * size), fmt::format("time.duration={}", duration),
                     fmt::format("source.0={{{}, band = [0.5e9, 1.5e9]}}",
                                 source.empty() ? fmt::format("position = [{}, 0, 0]", 0.45 * size) : source),
                     more};
  };
  const std::string along_z = "kind = 'plane_wave', direction = [0, 0, 1], polarization = [1, 0, 0]";
  const std::string oblique = "kind = 'plane_wave', direction = [1, 2, 2], polarization = [2, -2, 1]";
  time_field("512³, dipole", Backend::cuda, cube(512, 2e-9, ""));
  time_field("512³, plane wave along z", Backend::cuda, cube(512, 2e-9, along_z));
  time_field("512³, oblique plane wave", Backend::cuda, cube(512, 2e-9, oblique));
  time_field("512³, dipole, two passes", Backend::cuda, cube(512, 1e-9, "", "solver.method=passes"));
  time_field("512³, dipole, grey matter in Debye poles", Backend::cuda,
             cube(512, 1e-9, "", "object.0.material=grey_matter"));
  for (const int kilobytes : {99, 64}) {
    time_field(fmt::format("512³, dipole, {} kB of shared memory", kilobytes).c_str(), Backend::cuda,
               cube(512, 1e-9, "", fmt::format("solver.shared_memory={}", kilobytes)));
  }
  Overrides graded = cube(512, 1e-9, "", "object.0.material=pec");
  graded.emplace_back("grid.stretch=[1, 1, 1.000001]");  // takes the graded grid's path
  time_field("512³, dipole, unequal cells and a conformal metal ball", Backend::cuda, graded);
  time_field("256³, dipole", Backend::cuda, cube(256, 4e-9, ""));
  time_field("128³, dipole", Backend::cuda, cube(128, 8e-9, ""));
  time_field("128³, plane wave along z", Backend::cuda, cube(128, 5e-9, along_z));
  time_field("84³, dipole", Backend::cuda, cube(84, 8e-9, ""));
  time_field("64³, dipole", Backend::cuda, cube(64, 8e-9, ""));
  time_field("64³, plane wave along z", Backend::cuda, cube(64, 5e-9, along_z));
  time_field("1000³, dipole", Backend::cuda, cube(1000, 0.5e-9, ""), 1);
}

void time_cpu() {
  fmt::print("{}, {} threads, {}\n", cpu_info().name, cpu_threads(), cpu_info().vectors);
  time_field("200³, dipole", Backend::cpu,
             {"grid.size=[0.36, 0.36, 0.36]", "time.duration=1.14e-9",
              "source.0={position = [0.14, 0, 0], polarization = [0, 0, 1], band = [0.5e9, 1.5e9]}"});

  const int threads = cpu_threads();
  limit_cpu_threads(1);
  fmt::print("On one thread. Scalar loop: float {:.4g} ms, double {:.4g} ms\n",
             1e3 * median_of(3, scalar_mandelbrot_seconds<float>),
             1e3 * median_of(3, scalar_mandelbrot_seconds<double>));
  time_fractal(Backend::cpu, 3);
  limit_cpu_threads(threads);
}

void time_spheres() {
  Run run(scene_of("raytracer", spheres), Backend::cuda);
  const Buffer<Rgba> pixels(run.queue(), std::size_t{800} * 600);
  const double milliseconds = median_of(101, [&] {
    run.rewind();
    run.advance();
    run.simulation().draw({.picture = {800, 600, pixels.data()}});
    run.queue().end_frame();
    run.queue().wait();
    return run.queue().take_frames().back().milliseconds();
  });
  fmt::print("Spheres 800×600, all stages on the GPU: {:.3g} ms\n", milliseconds);
}

/// Fifty sheets of 70×70 vertices, 4 mm apart, that fall on a cylinder and slide off it to the floor.
Scene fifty_sheets() {
  std::string tables = R"(
material = [{name = "cotton", thickness = 0.001, density = 200, friction = 0.2}]
collider = [{shape = "cylinder", center = [0, 0.5, 0], height = 1.6, rotate = [90, 0, 0], friction = 0.2}, {shape = "plane"}]
)";
  for (int i = 0; i < 50; ++i) {
    tables += fmt::format("[[body]]\norigin = [-0.45, {}, -0.5]\nvertices = [70, 70]\nmaterial = 'cotton'\n",
                          0.75 + 0.004 * i);
  }
  return scene_of("cloth", tables);
}

void time_cloth(const char* name, const Scene& scene) {
  Run run(scene, Backend::cuda);
  double slowest = 0;
  while (!run.progress().finished()) {
    const double before = run.seconds();
    run.advance_to(run.progress().steps + 1, [&](double /*fraction*/) { run.queue().take_frames(); });
    slowest = std::max(slowest, run.seconds() - before);
  }
  const double seconds = run.seconds();
  const Outcome outcome{run.simulation().results()};
  const auto total = [&](const char* path) {
    const std::vector<double> counts = outcome.dataset(path);
    return std::accumulate(counts.begin(), counts.end(), 0.0);
  };
  fmt::print(
      "{}, {} vertices: {:.3g} s, {:.3g} ms a step, the slowest {:.3g} ms; {} Newton and {} linear "
      "iterations. {}\n",
      name, outcome.dataset("/masses").size(), seconds,
      1e3 * seconds / static_cast<double>(run.progress().steps), 1e3 * slowest,
      total("/history/newton_iterations"), total("/history/solver_iterations"),
      fmt::join(run.warnings(), " "));
}

void time_cloths() {
  for (const char* vertices : {"[65, 65]", "[317, 317]", "[1000, 1000]"}) {
    time_cloth("Drape", scene_of("cloth", drape, {std::string("body.0.vertices=") + vertices}));
  }
  time_cloth("Dress", example("dress"));
  time_cloth("Fifty sheets", fifty_sheets());
}

void time_gpu() {
  fmt::print("{}\n", gpu_info().name);
  time_fractal(Backend::cuda, 101);
  time_shallow_kernel();
  time_spheres();

  for (const std::optional<Backend> backend :
       {std::optional(Backend::cpu), std::optional(Backend::cuda), std::optional<Backend>()}) {
    Run coarse(scene_of("cloth", drape, {"body.0.vertices=[21, 21]"}), backend);
    fmt::print("Drape 21×21, {}{}: {:.3g} s\n", backend ? "" : "auto takes ",
               backend_name(coarse.queue().backend()), stepping_seconds(coarse, 3));
  }
}

/// Times the latency from a finished step to a frame that the viewport can show.
void time_display() {
  QOffscreenSurface surface;
  surface.create();
  FrameExchange frames;
  FramePublisher publisher(frames, surface);
  for (const Scene& scene :
       {example("mandelbrot"), example("tissue"), scene_of("cloth", drape, {"body.0.vertices=[256, 256]"}),
        scene_of("raytracer", spheres)}) {
    Run run(scene);
    run.advance_to(1);
    for (const bool interop : {true, false}) {
      publisher.allowInterop(interop);
      double bytes = 0;
      const double seconds = median_of(201, [&] {
        const Stopwatch clock;
        publisher.publish(run);
        run.queue().end_frame();
        bytes = run.queue().take_frames().back().bus_bytes;
        return clock.seconds();
      });
      fmt::print("{}, {}: {:.3g} ms, {} bytes\n", scene.type().label, publisher.path().toStdString(),
                 1e3 * seconds, bytes);
    }
    publisher.forgetRun();
  }
}

}  // namespace
}  // namespace warpglass::test

int main(int argc, char** argv) try {
  const std::set<std::string> parts(argv + 1, argv + argc);
  if (parts.empty()) {
    std::puts("usage: speed_bench [cpu] [gpu] [fields] [cloth] [display] [window] [FRACTAL.toml...]");
  }
  if (parts.contains("cpu")) {
    warpglass::test::time_cpu();
  }
  if (parts.contains("gpu")) {
    warpglass::test::time_gpu();
  }
  if (parts.contains("fields")) {
    warpglass::test::time_fields_on_gpu();
  }
  if (parts.contains("cloth")) {
    warpglass::test::time_cloths();
  }
  for (const std::string& part : parts) {
    if (part.find('.') != std::string::npos) {
      warpglass::test::time_location(part);
    }
  }
  if (parts.contains("display") || parts.contains("window")) {
    warpglass::gpu_info();  // before Qt starts its threads
    warpglass::requestSharedGl();
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("warpglass");
    if (parts.contains("display")) {
      warpglass::test::time_display();
    }
    if (parts.contains("window")) {
      warpglass::test::timeWindow();
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
