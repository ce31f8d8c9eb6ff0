#include "compute/lab/cases/cloth_force.hpp"

#include "compute/cloth/stepper.hpp"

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

  /// In some arbitrary motion.
  explicit HostCloth(int count) : forces(count), displacements(count) {
    for (int i = 0; i < count; ++i) {
      const Vec3 place = Vec3i{i % 97, i % 89, i % 83}.as<float>() / 100;
      rest.push_back({place, 1 + place.y});
      positions.push_back({place + 0.1F * Vec3{place.z, place.x, place.y}});
      velocities.push_back({{place.y, -place.z, place.x}});
    }
  }

  /// Six values a vertex: its force, and its displacement.
  double expected(std::size_t index) const {
    const std::size_t i = index / 6;
    const auto axis = static_cast<int>(index % 3);
    return index % 6 < 3
               ? rest[i].w * (law.gravity[axis] - static_cast<double>(law.damping) * velocities[i].xyz[axis])
               : static_cast<double>(positions[i].xyz[axis]) - rest[i].xyz[axis];
  }
};

/// The same on a back end.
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
    const Vertices own = vertices;  // which no store can alias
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

/// A metre of cotton, held along one edge, for one implicit step of 1/240 s.
cloth::Model sheet_model(int side) {
  return {.step = 1.0 / 240,
          .steps = 1,
          .tolerance = 1e-3,
          .most_iterations = 2000,
          .forces = law,
          .sheets =
              {{.width = 1, .depth = 1, .columns = side, .rows = side, .material = {400, 0.0005, 1e6, 0.3}}},
          .pins = {{{-1e-6, -1, -1}, {1e-6, 1, 2}}}};
}

/// A flat sheet at rest would leave the solver almost nothing to do.
cloth::Mesh sagging_mesh(const cloth::Model& model) {
  cloth::Mesh mesh = cloth::build_mesh(model);
  for (Vec3d& place : mesh.positions) {
    place.y -= 0.05 * std::sin(pi * place.x) * (1 + place.z);
  }
  return mesh;
}

/// The product's step. Each frame starts from the same shape, so each solve is the same.
class WholeStep : public Trial {
 public:
  WholeStep(Queue& timed, Queue& stepping, int side)
      : Trial(timed),
        model_(sheet_model(side)),
        mesh_(sagging_mesh(model_)),
        stepper_(model_, mesh_, stepping) {}

  void prepare() override { stepper_.rewind(); }
  void frame() override { stepper_.advance(model_); }

  std::vector<float> result() override {
    std::vector<float> values;
    for (const Vec3 velocity : stepper_.velocities().download()) {
      values.insert(values.end(), {velocity.x, velocity.y, velocity.z});
    }
    return values;
  }

  void annotate(FrameTiming& frame) override {
    const Stage work = stepper_.work_of(stepper_.take_counts());
    if (frame.find(work.name) != nullptr) {
      frame.add(StageTiming{
          .name = work.name, .bytes = work.bytes, .flops = work.flops, .on_host = !queue().on_gpu()});
    }
  }

 protected:
  cloth::Model model_;
  cloth::Mesh mesh_;
  cloth::Stepper stepper_;
};

/// The forces on the GPU, and the rest of the step on the CPU.
class SplitStep final : public WholeStep {
 public:
  SplitStep(Queue& gpu, Queue& cpu, int side)
      : WholeStep(gpu, cpu, side),
        cpu_(cpu),
        host_(side * side),
        arrays_(gpu, host_),
        apply_(force_on_gpu(gpu, arrays_.vertices(), Blocks::as_asked, Loads::plain)),
        forces_(host_.rest.size()) {
    for (std::size_t i = 0; i < host_.rest.size(); ++i) {
      host_.rest[i].w = mesh_.vertices[i].mass;
    }
    arrays_.rest.upload(host_.rest);
  }

  void frame() override {
    for (std::size_t i = 0; i < host_.rest.size(); ++i) {
      host_.positions[i] = {stepper_.positions().data()[i].as<float>()};
      host_.velocities[i] = {stepper_.velocities().data()[i]};
    }
    step_with_copies(queue(), arrays_, host_, apply_);

    const auto scope = queue().measure_on_host({.name = "the step on the CPU"});
    std::transform(host_.forces.begin(), host_.forces.end(), forces_.begin(),
                   [](Float4 force) { return force.xyz; });
    stepper_.advance(model_, forces_.data());
    cpu_.clear_timeline();
  }

 private:
  Queue& cpu_;
  HostCloth host_;
  Arrays arrays_;
  std::function<void()> apply_;
  std::vector<Vec3> forces_;
};

std::unique_ptr<Trial> whole_step(Workbench& bench, Backend backend, int side) {
  return std::make_unique<WholeStep>(bench.queue(backend), bench.queue(backend), side);
}

Ladder force_ladder(Workbench& bench, int count) {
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
          .rungs = {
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

Ladder step_ladder(Workbench& bench, int side) {
  const std::string step = "stepper.cpp:advance";
  return {.name = "whole step, " + std::to_string(side * side) + " vertices",
          // In m/s. The fastest vertices reach about 3, and each solve stops at a residual of a thousandth.
          .agreement = {.tolerance = 0.01},
          .rungs = {
              {.name = "Warpglass, CPU",
               .backend = "cpu",
               .change = "Forces, elements, assembly and solve, all on the CPU.",
               .sources = {step, "cloth/solver_cpu.cpp:solve_on_cpu"},
               .make = [&bench, side] { return whole_step(bench, Backend::cpu, side); }},
              {.name = "forces on the GPU",
               .backend = "cuda",
               .change = "As asked: the external forces move to the GPU, and the rest stays.",
               .belief = "Moving a loop to the GPU speeds the program up",
               .sources = {"cloth_force.cpp:SplitStep", step, "cloth/solver_cpu.cpp:solve_on_cpu"},
               .make =
                   [&bench, side] {
                     return std::make_unique<SplitStep>(bench.queue(Backend::cuda), bench.queue(Backend::cpu),
                                                        side);
                   }},
              {.name = "Warpglass",
               .backend = "cuda",
               .change = "The whole step is on the GPU, and its solve is one kernel.",
               .sources = {step, "cloth/solver_cuda.cu:solve"},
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
  climb(force_ladder(bench, side * side), bench, into);
  climb(step_ladder(bench, side), bench, into);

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
