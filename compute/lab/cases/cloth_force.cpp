#include "compute/lab/cases/cloth_force.hpp"

#include "compute/cloth/solver/dynamics.hpp"
#include "compute/core/device/parallel.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/lab/report/excerpts.hpp"

namespace warpglass::lab::cloth_force {
namespace {

constexpr cloth::Forces law{{0, -9.81F, 0}, 0.5F};

/// A cloth's vertices in main memory.
struct HostCloth {
  std::vector<Float4> rest;
  std::vector<Float4> positions;
  std::vector<Float4> velocities;
  std::vector<Float4> forces;
  std::vector<Float4> displacements;

  /// Creates vertices with arbitrary velocities.
  explicit HostCloth(int count) : forces(count), displacements(count) {
    for (int i = 0; i < count; ++i) {
      const Vec3 place = Vec3i{i % 97, i % 89, i % 83}.as<float>() / 100;
      rest.push_back({place, 1 + place.y});
      positions.push_back({place + 0.1F * Vec3{place.z, place.x, place.y}});
      velocities.push_back({{place.y, -place.z, place.x}});
    }
  }

  /// The exact result, with six values a vertex: its force, and its displacement.
  double expected(std::size_t index) const {
    const std::size_t i = index / 6;
    const auto axis = static_cast<int>(index % 3);
    return index % 6 < 3
               ? rest[i].w * (law.gravity[axis] - static_cast<double>(law.damping) * velocities[i].xyz[axis])
               : static_cast<double>(positions[i].xyz[axis]) - rest[i].xyz[axis];
  }
};

/// A cloth's vertices on a back end.
struct Arrays {
  Buffer<Float4> rest;
  Buffer<Float4> positions;
  Buffer<Float4> velocities;
  Buffer<Float4> forces;
  Buffer<Float4> displacements;

  Arrays(Queue& queue, const HostCloth& host)
      : rest(queue, host.rest),
        positions(queue, host.positions),
        velocities(queue, host.velocities),
        forces(queue, rest.size()),
        displacements(queue, rest.size()) {}

  Vertices vertices() const {
    return {rest.count(),      law,           rest.data(),         positions.data(),
            velocities.data(), forces.data(), displacements.data()};
  }
};

void force_on_cpu(Queue& queue, const Vertices& vertices) {
  const auto scope = queue.measure(vertices.stage());
  parallel_for(vertices.count, 8192, [&](std::int64_t begin, std::int64_t end) {
    const Vertices own = vertices;  // a local copy, which no store can alias
    for (auto i = static_cast<int>(begin); i < end; ++i) {
      PlainLoads{}(own, i);
    }
  });
}

void step_with_copies(Queue& queue, Arrays& device, HostCloth& host,
                      const std::function<void()>& apply_forces) {
  const std::size_t bytes = sizeof(Float4) * host.rest.size();
  queue.copy("upload", device.positions.data(), host.positions.data(), bytes);
  queue.copy("upload", device.velocities.data(), host.velocities.data(), bytes);
  apply_forces();
  queue.copy("read back", host.forces.data(), device.forces.data(), bytes);
  queue.copy("read back", host.displacements.data(), device.displacements.data(), bytes);
}

enum class Data : bool { resident, copied };

struct Approach {
  Backend backend = Backend::cuda;
  Data data = Data::resident;
  Blocks blocks = Blocks::right;
  Loads loads = Loads::plain;
};

class ForceAlone final : public Trial {
 public:
  ForceAlone(Workbench& bench, int count, Approach approach)
      : Trial(bench.queue(approach.backend)),
        data_(approach.data),
        host_(count),
        arrays_(queue(), host_),
        apply_(queue().on_gpu() ? force_on_gpu(queue(), arrays_.vertices(), approach.blocks, approach.loads)
                                : [this] { force_on_cpu(queue(), arrays_.vertices()); }) {}

  void frame() override {
    data_ == Data::copied ? step_with_copies(queue(), arrays_, host_, apply_) : apply_();
  }

  std::vector<float> result() override {
    const auto forces = data_ == Data::copied ? host_.forces : arrays_.forces.download();
    const auto moved = data_ == Data::copied ? host_.displacements : arrays_.displacements.download();
    std::vector<float> values;
    for (std::size_t i = 0; i < forces.size(); ++i) {
      values.insert(values.end(), {forces[i].xyz.x, forces[i].xyz.y, forces[i].xyz.z, moved[i].xyz.x,
                                   moved[i].xyz.y, moved[i].xyz.z});
    }
    return values;
  }

 private:
  Data data_;
  HostCloth host_;
  Arrays arrays_;
  std::function<void()> apply_;
};

Scene sheet_scene(int side) {
  Scene scene = parse_scene(excerpt("lab/cloth.toml"), "cloth");
  scene.set("body.0.vertices", Numbers{1.0 * side, 1.0 * side});
  return scene;
}

/// The sheet starts curved and stretched, since a flat one at rest would leave the solver nothing to do.
cloth::MeshLayout sagging_layout(const cloth::ClothSpec& spec, const Scene& scene) {
  cloth::MeshLayout layout = cloth::lay_out(spec, scene);
  for (Vec3d& position : layout.start) {
    position.y -= 0.05 * std::sin(pi * position.x) * (1 + position.z);
  }
  return layout;
}

/// One time step of the product's solver. Each frame starts from the same shape, so each solve is the same.
class WholeStep : public Trial {
 public:
  WholeStep(Queue& timed, Queue& stepping, int side)
      : Trial(timed),
        scene_(sheet_scene(side)),
        spec_(cloth::read_spec(scene_)),
        layout_(sagging_layout(spec_, scene_)),
        dynamics_(spec_, layout_, stepping),
        stepping_(stepping) {}

  void prepare() override { dynamics_.rewind(); }
  void frame() override { dynamics_.run(1, std::numeric_limits<float>::max()); }

  std::vector<float> result() override {
    std::vector<float> velocities(3 * layout_.nodes.size());
    stepping_.download(velocities.data(), dynamics_.world().shown_velocities,
                       sizeof(float) * velocities.size());
    return velocities;
  }

 protected:
  Scene scene_;
  cloth::ClothSpec spec_;
  cloth::MeshLayout layout_;
  cloth::Dynamics dynamics_;
  Queue& stepping_;
};

/// The forces on the GPU, and the rest of the step on the CPU.
class SplitStep final : public WholeStep {
 public:
  SplitStep(Queue& gpu, Queue& cpu, int side)
      : WholeStep(gpu, cpu, side),
        host_(side * side),
        arrays_(gpu, host_),
        apply_(force_on_gpu(gpu, arrays_.vertices(), Blocks::as_asked, Loads::plain)),
        forces_(host_.rest.size()) {
    for (std::size_t i = 0; i < host_.rest.size(); ++i) {
      host_.rest[i].w = layout_.nodes[i].mass;
    }
    arrays_.rest.upload(host_.rest);
    dynamics_.set_external_forces(forces_.data());
  }

  void frame() override {
    for (std::size_t i = 0; i < host_.rest.size(); ++i) {
      host_.positions[i] = {dynamics_.world().positions[i].as<float>()};
      host_.velocities[i] = {dynamics_.world().velocities[i].as<float>()};
    }
    step_with_copies(queue(), arrays_, host_, apply_);

    const auto scope = queue().measure_on_host({.name = "the step on the CPU"});
    std::transform(host_.forces.begin(), host_.forces.end(), forces_.begin(),
                   [](Float4 force) { return force.xyz; });
    WholeStep::frame();
    stepping_.clear_timeline();
  }

 private:
  HostCloth host_;
  Arrays arrays_;
  std::function<void()> apply_;
  std::vector<Vec3> forces_;
};

std::unique_ptr<Trial> whole_step(Workbench& bench, Backend backend, int side) {
  return std::make_unique<WholeStep>(bench.queue(backend), bench.queue(backend), side);
}

Comparison force_comparison(Workbench& bench, int count) {
  const auto with = [&bench, count](Approach approach) -> TrialMaker {
    return [=, &bench] { return std::make_unique<ForceAlone>(bench, count, approach); };
  };
  const std::string plain = "cloth_force.hpp:PlainLoads";
  const std::string kernel = "cloth_force_kernels.cu:apply_forces";
  const std::string right = "cloth_force_kernels.cu:launch_right";
  const std::string copies = "cloth_force.cpp:step_with_copies";
  return {.name = "forces, " + std::to_string(count) + " vertices",
          .agreement = {.tolerance = 1e-5},
          .expected = [host = HostCloth(count)](std::size_t index) { return host.expected(index); },
          .variants = {
              {.name = "N blocks of N/8, copies",
               .backend = "cuda",
               .change = "As asked: N blocks of N/8 threads, and four copies a step.",
               .sources = {plain, kernel, "cloth_force_kernels.cu:launch_as_asked", copies},
               .make = with({.data = Data::copied, .blocks = Blocks::as_asked})},
              {.name = "right launch, copies",
               .backend = "cuda",
               .change = "One thread a vertex, in blocks of 128.",
               .sources = {plain, kernel, right, copies},
               .make = with({.data = Data::copied})},
              {.name = "textures, copies",
               .backend = "cuda",
               .change = "The inputs are fetched through textures.",
               .belief = "Texture fetches beat plain loads",
               .sources = {"cloth_force_kernels.cu:TextureLoads", kernel, right, copies},
               .make = with({.data = Data::copied, .loads = Loads::textures})},
              {.name = "resident",
               .backend = "cuda",
               .follows = "right launch, copies",
               .change = "The arrays stay on the GPU.",
               .sources = {plain, kernel, right},
               .make = with({})},
              {.name = "CPU",
               .backend = "cpu",
               .change = "The same function in a loop.",
               .sources = {plain, "cloth_force.cpp:force_on_cpu"},
               .make = with({Backend::cpu})},
          }};
}

Comparison step_comparison(Workbench& bench, int side) {
  const std::string step = "substeps.hpp:Substeps";
  return {.name = "whole step, " + std::to_string(side * side) + " vertices",
          // The tolerance is in m/s. The fastest vertices reach about 3, and Newton's method is inexact.
          .agreement = {.tolerance = 0.01},
          .variants = {
              {.name = "Warpglass, CPU",
               .backend = "cpu",
               .change = "Forces, elements, assembly and solve, all on the CPU.",
               .sources = {step, "team_cpu.cpp:run_on_cpu"},
               .make = [&bench, side] { return whole_step(bench, Backend::cpu, side); }},
              {.name = "forces on the GPU",
               .backend = "cuda",
               .change = "As asked: the external forces move to the GPU, and the rest stays.",
               .belief = "Moving a loop to the GPU speeds the program up",
               .sources = {"cloth_force.cpp:SplitStep", step, "team_cpu.cpp:run_on_cpu"},
               .make =
                   [&bench, side] {
                     return std::make_unique<SplitStep>(bench.queue(Backend::cuda), bench.queue(Backend::cpu),
                                                        side);
                   }},
              {.name = "Warpglass",
               .backend = "cuda",
               .change = "The whole step is one kernel on the GPU.",
               .sources = {step, "team_cuda.cu:run_on_gpu"},
               .make = [&bench, side] { return whole_step(bench, Backend::cuda, side); }},
          }};
}

/// `first`, then four times as many, and so on.
std::vector<int> quadruples(int first, int last) {
  std::vector<int> counts;
  for (int count = first; count <= last; count *= 4) {
    counts.push_back(count);
  }
  return counts;
}

}  // namespace

void measure(Workbench& bench, Case& into) {
  const bool quick = bench.options().quick;
  const int side = quick ? 16 : 64;  // N/8 threads must fit in a block
  run_comparison(force_comparison(bench, side * side), bench, into);
  run_comparison(step_comparison(bench, side), bench, into);

  const auto force = [&bench](Approach approach) {
    return [&bench, approach](int count) { return std::make_unique<ForceAlone>(bench, count, approach); };
  };
  sweep("Forces by size", "Vertices", quadruples(64, quick ? 1 << 12 : 1 << 22),
        {{"CPU", force({Backend::cpu})},
         {"GPU, copies", force({.data = Data::copied})},
         {"GPU, resident", force({})}},
        bench, into);

  const auto step = [&bench](Backend backend) {
    return [&bench, backend](int count) {
      return whole_step(bench, backend, static_cast<int>(std::lround(std::sqrt(count))));
    };
  };
  sweep("Whole step by size", "Vertices",
        quadruples(16, quick ? 1 << 8 : (gpu_info().usable ? 1 << 16 : 1 << 14)),
        {{"CPU", step(Backend::cpu)}, {"GPU", step(Backend::cuda)}}, bench, into);
}

}  // namespace warpglass::lab::cloth_force
