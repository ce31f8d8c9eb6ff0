#pragma once

#include "compute/lab/apis/gl_context.hpp"
#include "compute/lab/apis/gl_objects.hpp"
#include "compute/lab/measure/screen.hpp"

namespace warpglass::lab {

/// A shader that draws into an 8-bit texture, which is also where the other variants' pictures end up.
class ShaderTrial : public Trial {
 public:
  ShaderTrial(Workbench& bench, const GlSource& source, const Stage& stage, int width, int height)
      : Trial(bench.queue(Backend::cpu)),
        gl_(bench.gl()),
        program_(source),
        target_(width, height, false),
        stage_(stage) {}

  const GlProgram& program() const { return program_; }
  ExecutionSite site() const override { return gl_.site(); }
  std::vector<float> result() override { return levels_of(target_.download()); }

  void frame() override {
    gl_.run(queue(), stage_, [&] { program_.cover(target_); });
  }

 private:
  const GlContext& gl_;
  GlProgram program_;
  GlTexture target_;
  Stage stage_;
};

}  // namespace warpglass::lab
