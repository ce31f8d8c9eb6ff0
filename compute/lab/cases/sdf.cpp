#include "compute/lab/cases/sdf.hpp"

#include "compute/core/capabilities/still_image.hpp"
#include "compute/core/device/parallel.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/lab/cases/shader_trial.hpp"
#include "compute/lab/measure/pictures.hpp"
#include "compute/lab/measure/scene_trial.hpp"
#include "compute/lab/report/excerpts.hpp"

namespace warpglass::lab::sdf {
namespace {

Stage march_stage(Marcher marcher, const ScreenOptions& screen) {
  constexpr double flops_per_step = 15;
  constexpr double doubles_per_step = 2;
  constexpr int stride = 8;
  const double pixels = 1.0 * screen.width * screen.height;
  double steps = max_steps * pixels;
  if (marcher == Marcher::until_done) {
    steps = 0;
    for (int row = stride / 2; row < screen.height; row += stride) {
      for (int column = stride / 2; column < screen.width; column += stride) {
        steps += square(stride) *
                 march_until_done(direction_through(column, row, screen.width, screen.height)).steps;
      }
    }
  }
  return {.name = "march",
          .bytes = (screen.floats ? sizeof(Texel) : sizeof(Rgba)) * pixels,
          .flops = flops_per_step * steps,
          .double_share = marcher == Marcher::as_asked ? doubles_per_step / flops_per_step : 0};
}

void march_on_cpu(const PictureTarget& target) {
  parallel_for(target.height, 1, [&](std::int64_t begin, std::int64_t /*end*/) {
    const auto row = static_cast<int>(begin);
    for (int column = 0; column < target.width; ++column) {
      target.put(column, row,
                 pack(march_until_done(direction_through(column, row, target.width, target.height)).color()));
    }
  });
}

class Plain final : public PictureTrial {
 public:
  Plain(Workbench& bench, Backend backend, Marcher marcher, const ScreenOptions& options)
      : PictureTrial(bench, backend, options), marcher_(marcher), stage_(march_stage(marcher, options)) {}

  void frame() override {
    screen().show([&](const FrameTarget& target) {
      const auto scope = queue().measure(stage_);
      queue().on_gpu() ? march_on_gpu(queue(), marcher_, screen().options().floats, target.picture)
                       : march_on_cpu(target.picture);
    });
  }

 private:
  Marcher marcher_;
  Stage stage_;
};

class Comparisons {
 public:
  Comparisons(Workbench& bench, const Scene& scene)
      : bench_(bench),
        scene_(scene),
        width_(scene.entry("image").integer("width")),
        height_(scene.entry("image").integer("height")) {}

  Comparison to_the_screen() const {
    const std::string copy = "screen.cpp:show_by_read_back";
    const std::string interop = "screen.cpp:show_by_interop";
    return comparison(
        "to the screen",
        {
            {.name = "float4, read back",
             .backend = "cuda",
             .change = "As asked: 100 steps, double literals, and four floats a pixel read back "
                       "and handed to OpenGL.",
             .sources = {asked_, float4_, copy},
             .make = plain(Marcher::as_asked, Route::read_back, true)},
            {.name = "uchar4, read back",
             .backend = "cuda",
             .change = "Four bytes a pixel.",
             .sources = {asked_, uchar4_, copy},
             .make = plain(Marcher::as_asked, Route::read_back, false)},
            {.name = "uchar4, interop",
             .backend = "cuda",
             .change = "The kernel writes into OpenGL's texture.",
             .belief = "Interop beats a read-back",
             .sources = {asked_, uchar4_, interop},
             .make = plain(Marcher::as_asked, Route::interop, false)},
            {.name = "fragment shader",
             .backend = "glsl",
             .change = "The same 100 steps as a fragment shader, where literals are floats.",
             .belief = "Shaders are faster than CUDA",
             .sources = {"march.frag"},
             .make = shader("march.frag", Marcher::in_float)},
            {.name = "Warpglass",
             .backend = "cuda",
             .follows = "uchar4, interop",
             .change = tangent_,
             .sources = {product_, interop},
             .make = product(Backend::cuda, Route::interop)},
        });
  }

  Comparison marching_alone() const {
    const std::string early = "sdf.hpp:march_until_done";
    return comparison("marching alone",
                      {
                          {.name = "100 steps, double literals",
                           .backend = "cuda",
                           .change = "As asked, with the picture left on the GPU.",
                           .sources = {asked_, float4_},
                           .make = plain(Marcher::as_asked, Route::stays, true)},
                          {.name = "float literals",
                           .backend = "cuda",
                           .change = "0.999 and 0.001 get their F.",
                           .belief = "A stray double literal is costly",
                           .sources = {"sdf.hpp:march_in_float", float4_},
                           .make = plain(Marcher::in_float, Route::stays, true)},
                          {.name = "early exit",
                           .backend = "cuda",
                           .change = "A ray stops when it hits or leaves.",
                           .belief = "An early exit pays, though it diverges",
                           .sources = {early, float4_},
                           .make = plain(Marcher::until_done, Route::stays, true)},
                          {.name = "uchar4",
                           .backend = "cuda",
                           .change = "Four bytes a pixel.",
                           .sources = {early, uchar4_},
                           .make = plain(Marcher::until_done, Route::stays, false)},
                          {.name = "fragment shader, early exit",
                           .backend = "glsl",
                           .change = "The same code as a fragment shader.",
                           .sources = {"march_early.frag"},
                           .make = shader("march_early.frag", Marcher::until_done)},
                          {.name = "compute shader, early exit",
                           .backend = "glsl",
                           .change = "The same code as a compute shader.",
                           .sources = {"march_early.comp"},
                           .make = shader("march_early.comp", Marcher::until_done)},
                          {.name = "CPU",
                           .backend = "cpu",
                           .follows = "uchar4",
                           .change = "The same code on all threads.",
                           .sources = {early, "sdf.cpp:march_on_cpu"},
                           .make = plain(Marcher::until_done, Route::stays, false, Backend::cpu)},
                          {.name = "Warpglass, CPU",
                           .backend = "cpu",
                           .change = tangent_,
                           .sources = {product_},
                           .make = product(Backend::cpu, Route::stays)},
                          {.name = "Warpglass",
                           .backend = "cuda",
                           .follows = "uchar4",
                           .change = tangent_,
                           .sources = {product_},
                           .make = product(Backend::cuda, Route::stays)},
                      });
  }

 private:
  TrialMaker plain(Marcher marcher, Route route, bool floats, Backend backend = Backend::cuda) const {
    return [=, this] {
      return std::make_unique<Plain>(bench_, backend, marcher, ScreenOptions{width_, height_, route, floats});
    };
  }

  TrialMaker shader(const char* file, Marcher marcher) const {
    return [=, this] {
      auto trial = std::make_unique<ShaderTrial>(bench_, embedded_shader(file),
                                                 march_stage(marcher, {width_, height_}), width_, height_);
      trial->program().set_uniform("size", {1.0 * width_, 1.0 * height_});
      return trial;
    };
  }

  TrialMaker product(Backend backend, Route route) const {
    return [=, this] { return finished_picture_trial(bench_, scene_, backend, route); };
  }

  /// One channel of one pixel, from the exact ray-sphere intersection.
  double expected(std::size_t index) const {
    const auto pixel = static_cast<int>(index / 3);
    const Vec3d direction =
        normalized(direction_through(pixel % width_, pixel / width_, width_, height_).as<double>());
    const Vec3d nearest = eye().as<double>() - dot(eye().as<double>(), direction) * direction;
    const double half_chord_squared = square<double>(radius) - dot(nearest, nearest);
    if (half_chord_squared < 0) {
      return 255 * background;
    }
    const Vec3d normal = (nearest - std::sqrt(half_chord_squared) * direction) / radius;
    return 255 * 0.5 * (normal[static_cast<int>(index % 3)] + 1);
  }

  Comparison comparison(const std::string& name, std::vector<Variant> variants) const {
    // A ray that grazes the ball needs more than 100 steps, which leaves a rim of under a pixel.
    return {name,
            {.tolerance = 1.5, .share_exempt = 0.002},
            [this](std::size_t index) { return expected(index); },
            std::move(variants)};
  }

  const std::string asked_ = "sdf.hpp:march_as_asked";
  const std::string float4_ = "sdf_kernels.cu:store_float4";
  const std::string uchar4_ = "sdf_kernels.cu:store_uchar4";
  const std::string product_ = "shapes.hpp:march";
  const std::string tangent_ =
      "The product's marcher steps to the tangent plane. It takes any scene, and keeps a film of floats.";

  Workbench& bench_;
  const Scene& scene_;
  int width_;
  int height_;
};

}  // namespace

void measure(Workbench& bench, Case& into) {
  Scene scene = parse_scene(excerpt("lab/sdf.toml"), "sdf");
  if (bench.options().quick) {
    scene.type().still_image->resize(scene, 320, 184);
  }
  const int width = scene.entry("image").integer("width");
  const int height = scene.entry("image").integer("height");
  const Comparisons comparisons(bench, scene);
  run_comparison(comparisons.to_the_screen(), bench, into);
  into.pictures.push_back(picture_of_levels("The frame", width, height,
                                            run_comparison(comparisons.marching_alone(), bench, into)));
  run_comparison(adding_comparison(bench, width, height), bench, into);
}

}  // namespace warpglass::lab::sdf
