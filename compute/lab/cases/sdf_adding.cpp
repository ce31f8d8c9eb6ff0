// A control experiment: with no marching at all, how much of the difference between CUDA and a shader is
// left?

#include "compute/core/device/parallel.hpp"
#include "compute/lab/cases/sdf.hpp"
#include "compute/lab/cases/shader_trial.hpp"

namespace warpglass::lab::sdf {
namespace {

struct Addends {
  int width;
  int height;
  std::vector<Texel> a;
  std::vector<Texel> b;

  Stage stage() const {
    return {"add", (2.0 * sizeof(Texel) + sizeof(Rgba)) * width * height, 3.0 * width * height};
  }
};

Addends make_addends(int width, int height) {
  Addends addends{width, height};
  for (int i = 0; i < width * height; ++i) {
    addends.a.push_back({Vec3i{i % 101, i % 103, i % 107}.as<float>() / 255});
    addends.b.push_back({Vec3i{i % 109, i % 113, i % 127}.as<float>() / 255});
  }
  return addends;
}

void add_on_cpu(const PictureTarget& target, const Texel* a, const Texel* b) {
  parallel_for(std::int64_t{target.width} * target.height, 1 << 14,
               [&](std::int64_t begin, std::int64_t end) {
                 for (std::int64_t i = begin; i < end; ++i) {
                   target.pixels[i] = pack(a[i].color + b[i].color);
                 }
               });
}

class AddInKernel final : public PictureTrial {
 public:
  AddInKernel(Workbench& bench, Backend backend, Route route, const Addends& addends)
      : PictureTrial(bench, backend, {addends.width, addends.height, route}),
        stage_(addends.stage()),
        a_(queue(), addends.a),
        b_(queue(), addends.b),
        add_(queue().on_gpu()
                 ? add_on_gpu(queue(), a_.data(), b_.data(), addends.width, addends.height)
                 : [this](const PictureTarget& target) { add_on_cpu(target, a_.data(), b_.data()); }) {}

  void frame() override {
    screen().show([&](const FrameTarget& target) {
      const auto scope = queue().measure(stage_);
      add_(target.picture);
    });
  }

 private:
  Stage stage_;
  Buffer<Texel> a_;
  Buffer<Texel> b_;
  std::function<void(const PictureTarget&)> add_;
};

class AddInShader final : public ShaderTrial {
 public:
  AddInShader(Workbench& bench, const Addends& addends)
      : ShaderTrial(bench, embedded_shader("add.frag"), addends.stage(), addends.width, addends.height),
        a_(addends.width, addends.height, true),
        b_(addends.width, addends.height, true) {
    program().set_uniform("size", {1.0 * addends.width, 1.0 * addends.height});
    // Uploading binds each texture to its own unit, where it stays.
    glActiveTexture(GL_TEXTURE1);
    a_.upload(addends.a.data());
    glActiveTexture(GL_TEXTURE2);
    b_.upload(addends.b.data());
    glActiveTexture(GL_TEXTURE0);
  }

 private:
  GlTexture a_;
  GlTexture b_;
};

}  // namespace

Comparison adding_comparison(Workbench& bench, int width, int height) {
  const auto addends = std::make_shared<const Addends>(make_addends(width, height));
  const auto kernel = [&](Backend backend, Route route) -> TrialMaker {
    return [=, &bench] { return std::make_unique<AddInKernel>(bench, backend, route, *addends); };
  };
  const std::string source = "sdf_kernels.cu:add_textures";
  return {.name = "adding two textures",
          .agreement = {.tolerance = 0.01},
          .expected =
              [addends](std::size_t index) {
                return 255.0 * (addends->a[index / 3].color +
                                addends->b[index / 3].color)[static_cast<int>(index % 3)];
              },
          .variants = {
              {.name = "CUDA, read back",
               .backend = "cuda",
               .change = "The sum is read back and handed to OpenGL.",
               .sources = {source, "screen.cpp:show_by_read_back"},
               .make = kernel(Backend::cuda, Route::read_back)},
              {.name = "CUDA, interop",
               .backend = "cuda",
               .change = "The kernel writes into OpenGL's texture.",
               .sources = {source, "screen.cpp:show_by_interop"},
               .make = kernel(Backend::cuda, Route::interop)},
              {.name = "CUDA",
               .backend = "cuda",
               .change = "The sum stays in CUDA's memory.",
               .sources = {source},
               .make = kernel(Backend::cuda, Route::stays)},
              {.name = "fragment shader",
               .backend = "glsl",
               .change = "The same sum as a fragment shader.",
               .belief = "Shaders are faster than CUDA",
               .sources = {"add.frag"},
               .make = [&bench, addends] { return std::make_unique<AddInShader>(bench, *addends); }},
              {.name = "CPU",
               .backend = "cpu",
               .follows = "CUDA",
               .change = "The same sum on all threads.",
               .sources = {"sdf_adding.cpp:add_on_cpu"},
               .make = kernel(Backend::cpu, Route::stays)},
          }};
}

}  // namespace warpglass::lab::sdf
