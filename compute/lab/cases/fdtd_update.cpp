#include "compute/lab/cases/fdtd_update.hpp"

#include "compute/core/device/buffer.hpp"
#include "compute/core/device/parallel.hpp"
#include "compute/lab/apis/gl_context.hpp"
#include "compute/lab/apis/gl_objects.hpp"
#include "compute/lab/measure/pictures.hpp"

namespace warpglass::lab::fdtd_update {
namespace {

fdtd::Grid grid_of(int side) {
  constexpr double cell = 0.002;
  return {.cells = {side, side, side},
          .periodic = {true, true, true},
          .pitch = side,
          .cell = cell,
          .time_step = courant * cell / fdtd::light_speed};
}

/// A pseudo-random value from -0.5 to 0.5, by two rounds of Knuth's multiplicative hash.
float noise(std::size_t index) {
  std::uint32_t bits = static_cast<std::uint32_t>(index) * 2654435761U;
  bits = (bits ^ bits >> 15) * 2654435761U;
  return static_cast<float>(bits >> 8) * 0x1p-24F - 0.5F;
}

/// Shells of anisotropic tissue in air, in a field of noise.
Body make_body(int side) {
  const std::size_t cells = Cube{side}.cells();
  Body body{side, std::vector<float>(3 * cells), std::vector<float>(3 * cells),
            std::vector<MaterialIndex>(cells)};
  parallel_for(static_cast<std::int64_t>(cells), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    for (auto cell = static_cast<int>(begin); cell < end; ++cell) {
      const Vec3 place =
          Vec3i{cell / side / side, cell / side % side, cell % side}.as<float>() / static_cast<float>(side);
      const float depth = 1 - 2 * length(place - Vec3{0.5F, 0.5F, 0.5F});
      body.tissue[cell] =
          static_cast<MaterialIndex>(clamped(static_cast<int>(depth * tissues), 0, tissues - 1));
      for (std::size_t i = cell; i < 3 * cells; i += cells) {
        body.e[i] = noise(2 * i);
        body.h[i] = noise(2 * i + 1);
      }
    }
  });
  for (int tissue = 0; tissue < tissues; ++tissue) {
    for (int axis = 0; axis < 3; ++axis) {
      body.coefficients.push_back(
          fdtd::edge_update({1.0 + tissue * (6 + axis), 0.1 * tissue * (1 + axis)}, grid_of(side)));
    }
  }
  return body;
}

/// One value of E after one step, straight from Yee's equations in double.
double expected_e(const Body& body, std::size_t index) {
  const int side = body.side;
  const Cube cube{side};
  const auto read = [&](const std::vector<float>& field, int axis, Vec3i at) -> double {
    return field[axis * cube.cells() + cube.index(at.x, at.y, at.z)];
  };
  const auto circulation = [](const auto& field, int axis, Vec3i at, int way) {
    const int b = fdtd::next_axis(axis);
    const int c = fdtd::last_axis(axis);
    return way * (field(c, at + way * unit_vector<int>(b)) - field(c, at) -
                  field(b, at + way * unit_vector<int>(c)) + field(b, at));
  };
  const auto old_e = [&](int axis, Vec3i at) { return read(body.e, axis, at); };
  const auto new_h = [&](int axis, Vec3i at) {
    return read(body.h, axis, at) - courant * circulation(old_e, axis, at, 1);
  };

  const auto axis = static_cast<int>(index / cube.cells());
  const auto cell = static_cast<int>(index % cube.cells());
  const Vec3i at{cell / side / side, cell / side % side, cell % side};
  const EdgeUpdate edge = body.coefficients[3 * body.tissue[cell] + axis];
  return edge.keep * old_e(axis, at) + edge.gain * circulation(new_h, axis, at, -1);
}

template <class From, class To>
std::vector<float> rearranged(const std::vector<float>& values) {
  const auto cells = static_cast<int>(values.size() / From::floats_per_cell);
  std::vector<float> result(std::size_t{To::floats_per_cell} * cells);
  const From from{const_cast<float*>(values.data()), cells};
  const To to{result.data(), cells};
  parallel_for(cells, 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    for (auto cell = static_cast<int>(begin); cell < end; ++cell) {
      to.store(cell, from.load(cell));
    }
  });
  return result;
}

template <class Field>
void plain_step_on_cpu(Queue& queue, const Arrays& arrays) {
  const Cube& cube = arrays.cube;
  const Field e{arrays.e, cube.cells()};
  const Field h{arrays.h, cube.cells()};
  const auto for_each_cell = [&](const Stage& stage, const auto& update) {
    const auto scope = queue.measure(stage);
    parallel_for(cube.side, 1, [&](std::int64_t x, std::int64_t /*end*/) {
      for (int y = 0; y < cube.side; ++y) {
        for (int z = 0; z < cube.side; ++z) {
          update(Vec3i{static_cast<int>(x), y, z});
        }
      }
    });
  };
  for_each_cell(cube.stage_of_h(), [&](Vec3i at) { update_h(cube, e, h, at); });
  for_each_cell(cube.stage_of_e(),
                [&](Vec3i at) { update_e(cube, e, h, GlobalTable{arrays.coefficients}, at); });
}

/// The arrays that every variant with a queue reads.
struct Materials {
  Buffer<MaterialIndex> tissue;
  Buffer<EdgeUpdate> coefficients;

  Materials(Queue& queue, const Body& body)
      : tissue(queue, body.tissue), coefficients(queue, body.coefficients) {}
};

template <class Field>
class Plain final : public Trial {
 public:
  Plain(Queue& queue, const Body& body, Approach approach)
      : Trial(queue),
        materials_(queue, body),
        e_(queue, rearranged<SeparateField, Field>(body.e)),
        h_(queue, rearranged<SeparateField, Field>(body.h)) {
    const Arrays arrays{
        {body.side, materials_.tissue.data()}, e_.data(), h_.data(), materials_.coefficients.data()};
    step_ = queue.on_gpu() ? plain_step_on_gpu(queue, arrays, approach)
                           : [&queue, arrays] { plain_step_on_cpu<Field>(queue, arrays); };
  }

  void frame() override { step_(); }
  std::vector<float> result() override { return rearranged<Field, SeparateField>(e_.download()); }

 private:
  Materials materials_;
  Buffer<float> e_;
  Buffer<float> h_;
  std::function<void()> step_;
};

class Warpglass final : public Trial {
 public:
  Warpglass(Queue& queue, const Body& body)
      : Trial(queue), materials_(queue, body), cells_(body.tissue.size()) {
    fdtd::Fields& fields = solver_.fields;
    fields.grid = grid_of(body.side);
    fields.courant = courant;
    fields.component_stride = fdtd::component_stride(fields.grid);
    values_ = Buffer<float>(queue, fdtd::field_components * fields.component_stride);
    fields.values = values_.data();
    for (int axis = 0; axis < 3; ++axis) {
      queue.upload(fields.component(axis), &body.e[axis * cells_], sizeof(float) * cells_);
      queue.upload(fields.component(3 + axis), &body.h[axis * cells_], sizeof(float) * cells_);
      solver_.pml_of_e.at(axis) = solver_.pml_of_h.at(axis) = fdtd::pml_shape(fields.grid, axis);
    }
    fields.materials = materials_.tissue.data();
    fields.updates = materials_.coefficients.data();
  }

  void frame() override { fdtd::step_fields(queue(), solver_); }

  std::vector<float> result() override {
    std::vector<float> e(3 * cells_);
    for (int axis = 0; axis < 3; ++axis) {
      queue().download(&e[axis * cells_], solver_.fields.component(axis), sizeof(float) * cells_);
    }
    return e;
  }

 private:
  Materials materials_;
  std::size_t cells_;
  Buffer<float> values_;
  fdtd::Solver solver_;
};

class Shader final : public Trial {
 public:
  Shader(Queue& queue, const GlContext& gl, const Body& body)
      : Trial(queue),
        gl_(gl),
        cube_{body.side},
        e_(0, body.e),
        h_(1, body.h),
        tissue_(2, body.tissue),
        coefficients_(3, body.coefficients) {}

  ExecutionSite site() const override { return gl_.site(); }
  std::vector<float> result() override { return e_.download(); }

  void frame() override {
    program_.use();
    glUniform1i(0, cube_.side);
    for (const bool electric : {false, true}) {
      gl_.run(queue(), electric ? cube_.stage_of_e() : cube_.stage_of_h(), [&] {
        glUniform1i(1, electric ? 1 : 0);
        glDispatchCompute(cube_.side / 64, cube_.side / 4, cube_.side);
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
      });
    }
  }

 private:
  const GlContext& gl_;
  Cube cube_;
  GlProgram program_{embedded_shader("fdtd_update.comp")};
  GlStorage e_;
  GlStorage h_;
  GlStorage tissue_;
  GlStorage coefficients_;
};

template <class Field>
TrialMaker plain(Workbench& bench, const Body& body, Approach approach, Backend backend = Backend::cuda) {
  return [&bench, &body, approach, backend] {
    return std::make_unique<Plain<Field>>(bench.queue(backend), body, approach);
  };
}

std::vector<std::string> sources(const std::string& field, const std::string& table,
                                 const std::string& threads) {
  return {"fdtd_update.hpp:" + field, table, threads, "fdtd_update.hpp:curl", "fdtd_update.hpp:update_h",
          "fdtd_update.hpp:update_e"};
}

std::vector<Variant> variants(Workbench& bench, const Body& body) {
  const auto product = [&](Backend backend) -> TrialMaker {
    return [&bench, &body, backend] { return std::make_unique<Warpglass>(bench.queue(backend), body); };
  };
  const std::string global = "fdtd_update.hpp:GlobalTable";
  const std::string fast = "fdtd_update_kernels.cu:cell_along_fast_axis";
  return {
      {.name = "float3, slow axis",
       .backend = "cuda",
       .change = "As asked: a float3 a cell, indexed [x][y][z], with threadIdx.x as x.",
       .sources = sources("Float3Field", global, "fdtd_update_kernels.cu:cell_along_slow_axis"),
       .make = plain<Float3Field>(bench, body, {.threads_along = Axis::slow})},
      {.name = "float3",
       .backend = "cuda",
       .change = "threadIdx.x runs along z, the fast axis.",
       .belief = "Neighbouring threads should read neighbouring cells",
       .sources = sources("Float3Field", global, fast),
       .make = plain<Float3Field>(bench, body, {})},
      {.name = "float4",
       .backend = "cuda",
       .change = "Each cell is padded to 16 bytes, and loaded in one access.",
       .belief = "A padded float4 beats a float3",
       .sources = sources("Float4Field", global, fast),
       .make = plain<Float4Field>(bench, body, {Layout::float4})},
      {.name = "separate arrays",
       .backend = "cuda",
       .follows = "float3",
       .change = "Each component has an array of its own.",
       .belief = "Separate arrays beat interleaved ones",
       .sources = sources("SeparateField", global, fast),
       .make = plain<SeparateField>(bench, body, {Layout::separate})},
      {.name = "constant coefficients",
       .backend = "cuda",
       .change = "The tissues' table is in constant memory.",
       .belief = "A small table belongs in constant memory",
       .sources = sources("SeparateField", "fdtd_update_kernels.cu:ConstantTable", fast),
       .make = plain<SeparateField>(bench, body, {Layout::separate, Axis::fast, Memory::constant})},
      {.name = "texture coefficients",
       .backend = "cuda",
       .follows = "separate arrays",
       .change = "The tissues' table is a texture.",
       .belief = "Texture fetches beat plain loads",
       .sources = sources("SeparateField", "fdtd_update_kernels.cu:TextureTable", fast),
       .make = plain<SeparateField>(bench, body, {Layout::separate, Axis::fast, Memory::texture})},
      {.name = "GLSL",
       .backend = "glsl",
       .follows = "separate arrays",
       .change = "The same update as a compute shader.",
       .belief = "Shaders are faster than CUDA",
       .sources = {"fdtd_update.comp"},
       .make = [&] { return std::make_unique<Shader>(bench.queue(Backend::cpu), bench.gl(), body); }},
      {.name = "float3, CPU",
       .backend = "cpu",
       .follows = "float3",
       .change = "The same functions in loops, on all threads.",
       .sources = sources("Float3Field", global, "fdtd_update.cpp:plain_step_on_cpu"),
       .make = plain<Float3Field>(bench, body, {}, Backend::cpu)},
      {.name = "Warpglass, CPU",
       .backend = "cpu",
       .change = "Rows in vectors, with E following H through the cache in one sweep.",
       .sources = {"fdtd/solver/solver_cpu.cpp:PlaneUpdate", "fdtd/solver/solver_cpu.cpp:sweep_slab"},
       .make = product(Backend::cpu)},
      {.name = "Warpglass",
       .backend = "cuda",
       .follows = "separate arrays",
       .change =
           "A thread takes four cells, with 16-byte accesses. A longer run takes two time steps a sweep.",
       .sources = {"fdtd/solver/solver_cuda.cu:derivative", "fdtd/physics/update.hpp:HalfStep",
                   "fdtd/solver/solver_cuda.cu:update"},
       .make = product(Backend::cuda)},
  };
}

}  // namespace

void measure(Workbench& bench, Case& into) {
  // The grid is several times a typical last-level cache, or this would measure the cache.
  const int side = bench.options().quick ? 64 : (gpu_info().usable ? 256 : 128);
  const Body body = make_body(side);
  run_comparison({.name = std::to_string(side) + "³ cells",
                  .agreement = {.tolerance = 1e-5},
                  .expected = [&](std::size_t index) { return expected_e(body, index); },
                  .variants = variants(bench, body)},
                 bench, into);
  into.pictures.push_back(make_picture("The tissues, through the middle", side, side, [&](std::size_t cell) {
    return heat_color(body.tissue[body.tissue.size() / 2 + cell] / (tissues - 1.0));
  }));
}

}  // namespace warpglass::lab::fdtd_update
