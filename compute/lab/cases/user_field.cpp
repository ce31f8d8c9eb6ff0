#include "compute/lab/cases/user_field.hpp"

#include <fmt/format.h>

#include "compute/core/scene/numeric_text.hpp"
#include "compute/lab/cases/shader_trial.hpp"
#include "compute/lab/measure/pictures.hpp"
#include "compute/lab/measure/scene_trial.hpp"
#include "compute/lab/report/excerpts.hpp"
#include "compute/raytracer/scene/layout.hpp"
#include "compute/raytracer/scene/model_fixtures.hpp"
#include "compute/raytracer/scene/options.hpp"
#include "compute/raytracer/sdf/field_kernel.hpp"

namespace warpglass::lab {
namespace {

using raytracer::DistanceField;

/// The scene with that field alone, in its normals' colours. The camera turns in place of the field.
Scene field_alone(Scene scene, std::size_t object) {
  raytracer::adopt_model_camera(scene);
  for (std::size_t index = scene.count("object"); index-- > 0;) {
    if (index != object) {
      scene.remove("object", index);
    }
  }
  const Vec3d origin = scene.entry("object").vector("translate");
  const Affine<double> back = inverse(euler_rotation(scene.entry("object").vector("rotate")));
  for (const std::string key : {"position", "look_at", "up"}) {
    const Vec3d value = back.vector(scene.entry("camera").vector(key) - (key == "up" ? Vec3d{} : origin));
    scene.set("camera." + key, numbers_of(value));
  }
  for (const char* path : {"object.0.translate", "object.0.rotate"}) {
    scene.set(path, Numbers{0, 0, 0});
  }
  scene.edit("render.integrator", "normals");
  scene.edit("environment.kind", "uniform");
  scene.set("environment.radiance", Numbers{0.2, 0.2, 0.2});
  scene.set("render.samples", 1.0);
  scene.set("render.denoise", "off");
  scene.set("render.view", "picture");
  scene.set("camera.aperture", 0.0);
  return scene;
}

/// The constants of field.glsl, in the field's own space. They are valid CUDA too.
std::string view_constants(const raytracer::Options& options, const raytracer::FieldFrame& frame) {
  constexpr float farthest_in_sizes = 1e5F;
  const auto vector = [](Vec3 value) {
    return fmt::format("WG_VECTOR({:e}F, {:e}F, {:e}F)", value.x, value.y, value.z);
  };
  const Camera& camera = options.camera;
  const float pixel = 2 * camera.tan_half_fov / static_cast<float>(options.height);
  const Vec3 corner = camera.forward + camera.tan_half_fov * camera.up -
                      (0.5F * pixel * static_cast<float>(options.width)) * camera.right;
  const Vec3 eye = frame.local(camera.position);
  return fmt::format(
      "#define WG_EYE {}\n#define WG_CORNER {}\n#define WG_RIGHT {}\n#define WG_DOWN {}\n#define WG_BOUNDS "
      "{:e}F\n"
      "#define WG_DETAIL {:e}F\n#define WG_STEP_SHARE {:e}F\n#define WG_STEPS {}\n#define WG_WIDTH "
      "{}\n#define WG_HEIGHT {}\n",
      vector(eye), vector(corner), vector(pixel * camera.right), vector(-pixel * camera.up),
      frame.bounds > 0 ? 1.01F * frame.bounds : farthest_in_sizes * (2 * length(eye) + 1), frame.detail,
      frame.step_share, frame.max_steps, options.width, options.height);
}

class PlainCuda final : public PictureTrial {
 public:
  PlainCuda(Workbench& bench, const raytracer::BoundField& field, const std::string& constants,
            const ScreenOptions& options, const Stage& stage)
      : PictureTrial(bench, Backend::cuda, options),
        kernel_(queue(), field,
                {"#define WG_VECTOR(...) Vec3{__VA_ARGS__}\n" + constants + excerpt("field.cu.txt"),
                 "warpglass::raytracer::draw_field"}),
        stage_(stage) {}

  void frame() override {
    screen().show([&](FrameTarget target) {
      const auto scope = queue().measure(stage_);
      kernel_.launch(
          queue(),
          divide_rounding_up(target.picture.width, 16) * divide_rounding_up(target.picture.height, 8),
          {static_cast<void*>(&target.picture.pixels)});
    });
  }

 private:
  raytracer::FieldKernel kernel_;
  Stage stage_;
};

class FieldComparison {
 public:
  FieldComparison(Workbench& bench, Scene scene)
      : bench_(bench),
        scene_(std::move(scene)),
        options_(raytracer::read_options(scene_)),
        field_(raytracer::lay_out(scene_, raytracer::collect_stats(scene_), options_.origin).fields.front()),
        constants_(view_constants(options_, field_.frame)),
        stage_{"march", 1.0 * sizeof(Rgba) * options_.width * options_.height} {}

  void run(Case& into) const {
    // Rounding moves the normals of a fractal, or of noise that is made with a sine, on part of the picture.
    const Comparison comparison{
        "the field alone",
        {.tolerance = 8, .share_exempt = 0.1},
        nullptr,
        {{.name = "compute shader",
          .backend = "glsl",
          .change = "Your GLSL, with a plain marcher, compiled by OpenGL.",
          .sources = {"field.glsl"},
          .make = shader(true)},
         {.name = "fragment shader",
          .backend = "glsl",
          .change = "The same code as a fragment shader.",
          .sources = {"field.glsl"},
          .make = shader(false)},
         {.name = "CUDA",
          .backend = "cuda",
          .follows = "compute shader",
          .change = "The CUDA that is generated from your GLSL, with the same marcher.",
          .sources = {"field.cu.txt"},
          .make = [this] { return plain_cuda(); }},
         {.name = "Warpglass",
          .backend = "cuda",
          .change = "The ray tracer, which also refines each hit, and keeps a film of floats.",
          .sources = {"march.hpp:March"},
          .make = product(Backend::cuda)},
         {.name = "Warpglass, CPU",
          .backend = "cpu",
          .change = "The ray tracer, interpreting your GLSL with SIMD.",
          .sources = {"march.hpp:March"},
          .make = product(Backend::cpu)}}};
    const std::vector<float> levels = run_comparison(comparison, bench_, into);
    into.pictures.push_back(picture_of_levels("The field alone", options_.width, options_.height, levels));
  }

 private:
  TrialMaker shader(bool computes) const {
    return [=, this] {
      const std::string text = fmt::format(
          "#version 430\n#define texture2D texture\n#define textureCube texture\n#define WG_VECTOR "
          "vec3\n{}{}{}{}",
          computes ? "#define WG_COMPUTES\n" : "", constants_, field_.function.code->glsl,
          excerpt("field.glsl"));
      auto trial = std::make_unique<ShaderTrial>(bench_, GlSource{"the field", text, computes}, stage_,
                                                 options_.width, options_.height);
      for (const raytracer::FieldUniform& uniform : field_.function.uniforms) {
        trial->program().set_uniform(uniform.name, uniform.values);
      }
      return trial;
    };
  }

  std::unique_ptr<Trial> plain_cuda() const {
    if constexpr (built_with_cuda) {
      return std::make_unique<PlainCuda>(bench_, field_.function, constants_,
                                         ScreenOptions{options_.width, options_.height}, stage_);
    }
    throw Unavailable(gpu_info().why_not);
  }

  TrialMaker product(Backend backend) const {
    return [=, this] { return finished_picture_trial(bench_, scene_, backend, Route::stays); };
  }

  Workbench& bench_;
  Scene scene_;
  raytracer::Options options_;
  DistanceField field_;
  std::string constants_;
  Stage stage_;
};

}  // namespace

void compare_user_field(const Scene& scene, Workbench& bench, Case& into) {
  if (std::string_view(scene.type().name) != "raytracer") {
    return;
  }
  for (const Entry& object : scene.entries("object")) {
    if (object.text("shape") == "sdf") {
      FieldComparison(bench, field_alone(scene, object.index())).run(into);
      return;
    }
  }
}

}  // namespace warpglass::lab
