#include "compute/io/results/checkpoint.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Outcome step_by_step(const Scene& scene, Backend backend) {
  warpglass::Run run(scene, backend);
  while (!run.progress().finished()) {
    run.advance(1);
    run.queue().clear_timeline();
  }
  return {run.simulation().results()};
}

BACKEND_SUITE(FdtdStepping);

TEST_P(FdtdStepping, AWaveThatHasLeftLeavesTheSameBitsHoweverTheRunIsSliced) {
  const Scene scene = scene_of("fdtd", R"(
grid = {size = [0.012, 0.012, 0.012], cell = 0.001, layers = 4}
time = {duration = 7e-9}
material = [{name = "m", permittivity = 45.8, conductivity = 0.77}]
object = [{center = [0, 0, 0], radius = 0.004, material = "m"}]
source = [{kind = "plane_wave", direction = [0, 0, 1], polarization = [1, 0, 0], band = [0.5e9, 1.5e9]}]
monitor = [{name = "p", position = [0, 0, 0]}]
)");
  expect_same_results(finish(scene, GetParam()), step_by_step(scene, GetParam()), 0);
}

TEST_P(FdtdStepping, BlocksOfStepsGiveTheBitsOfSingleSteps) {
  for (const char* walls : {"absorbing", "pec", "periodic"}) {
    const Scene scene = scene_of(
        "fdtd", field_medley, {fmt::format("grid={{boundary = '{}', size = [0.036, 0.035, 0.023]}}", walls)});
    SCOPED_TRACE(walls);
    expect_same_results(finish(scene, GetParam()), step_by_step(scene, GetParam()), 0);
  }
}

TEST_P(FdtdStepping, AResumedRunGivesTheSameNumbers) {
  const ScratchFolder folder;
  for (const char* change : {"solver.method=tiles", "material.0.permittivity=[4, 5, 6, 1, 1, 1]"}) {
    const Scene scene = scene_of("fdtd", field_medley, {change});
    warpglass::Run first(scene, GetParam());
    first.advance_to(131);
    Checkpoints(first, folder.path()).save();
    warpglass::Run second(scene, GetParam());
    load_checkpoint(second, folder / "checkpoint.bin");
    EXPECT_EQ(second.progress().steps, 131);
    second.advance_to();
    expect_same_results({second.simulation().results()}, finish(scene, GetParam()), 0);
  }
}

TEST_P(FdtdStepping, LayersOfTenCellsReflectUnderMinusSeventyDecibels) {
  constexpr auto pulse = R"(
grid.cell = 0.001
time.duration = 2.6e-10
material = [{name = "wet", permittivity = 2, debye = [[2, 1e-11]], permeability = 1.5}]
source = [{position = [0, 0, 0], polarization = [1, 2, 3], band = [3e9, 30e9]}]
monitor = [{name = "corner", position = [0.008, -0.007, 0.008]}, {name = "face", position = [0, 0, 0.008]}])";
  for (const std::string background : {"vacuum", "wet"}) {
    const auto within = [&](const char* size) {
      return finish(scene_of("fdtd", pulse, {size, "grid.background=" + background}), GetParam());
    };
    // Nothing comes back from the larger grid's walls in time.
    const Outcome small = within("grid.size=[0.02, 0.02, 0.02]");
    const Outcome large =
        within(background == "wet" ? "grid.size=[0.06, 0.06, 0.06]" : "grid.size=[0.08, 0.08, 0.08]");
    for (const char* probe : {"corner", "face"}) {
      const double decibels =
          20 * std::log10(relative_rms(small.column(probe, "ex"), large.column(probe, "ex")));
      RecordProperty(background + "_" + probe, fmt::format("{:.1f}", decibels));
      EXPECT_LT(decibels, -70);
    }
  }
}

TEST_P(FdtdStepping, NothingGrowsInAMillionSteps) {
  // The CPU takes a slice of the GPU's grid, so that it is done in seconds.
  const std::string size = GetParam() == Backend::cpu
                               ? "grid={size = [0.001, 0.008, 0.008], boundary_x = 'periodic'}"
                               : "grid.size=[0.02, 0.02, 0.02]";
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid.cell = 0.001
time.duration = 1.907e-6
material = [{name = "m", permittivity = 3, debye = [[5, 2e-11]]}]
object = [{center = [0, 0.002, 0], radius = 0.002, material = "m"}]
source = [{position = [0, 0, 0], polarization = [1, 2, 3], band = [3e9, 30e9]}])",
                                          {size}),
                                 GetParam());
  const std::vector<double> energy = outcome.dataset("/_energy/energy_j");
  const double early = *std::max_element(energy.begin() + 20, energy.begin() + 100);
  RecordProperty("last_over_early", fmt::format("{:.6g}", energy.back() / early));
  EXPECT_LT(*std::max_element(energy.begin() + 100, energy.end()), 1.001 * early);
}

TEST_P(FdtdStepping, ALongRunStillSeesItsPulsesPeak) {
  constexpr auto brief = R"(
grid = {size = [0.001, 0.001, 0.016], cell = 0.001, boundary = "periodic", boundary_z = "absorbing"}
time.duration = 6e-7
source = [{position = [0, 0, 0], band = [3e9, 30e9]}]
monitor = [{kind = "line", name = "l", from = [0, 0, 0], to = [0, 0, 0], points = 1, frequencies = [9e9]}])";
  const auto peak = [&](const Overrides& changes) {
    const std::vector<double> energy =
        finish(scene_of("fdtd", brief, changes), GetParam()).dataset("/_energy/energy_j");
    return *std::max_element(energy.begin(), energy.end());
  };
  EXPECT_EQ(peak({}), peak({"time.duration=1e-9"}));
}

TEST_P(FdtdStepping, AFlatGridGivesWhatTheSameOneOnItsSideDoes) {
  const auto turned = [](int turns) {
    const auto vector = [turns](double x, double y, double z) {
      const Vec3d v{x, y, z};
      return fmt::format("[{}, {}, {}]", v[(3 - turns) % 3], v[(4 - turns) % 3], v[(5 - turns) % 3]);
    };
    return scene_of("fdtd", fmt::format(R"(
grid = {{size = {}, cell = 0.001, boundary_{} = "periodic"}}
time.duration = 8e-10
material = [{{name = "m", permittivity = {}, permeability = {}, debye = [[3, 2e-11]]}}]
object = [{{shape = "box", min = {}, max = {}, material = "m"}}]
source = [{{kind = "plane_wave", direction = {}, polarization = {}, band = [2e9, 12e9]}},
          {{position = {}, polarization = {}, amplitude = 1e-8, band = [2e9, 12e9]}}]
monitor = [{{name = "p", position = {}}}])",
                                        vector(0.03, 0.021, 0.001), "zxy"[turns], vector(2, 3, 4),
                                        vector(3, 1, 2), vector(-0.004, 0.0025, -1), vector(1, 0.0075, 1),
                                        vector(3, 4, 0), vector(4, -3, 5), vector(-0.009, 0.001, 0),
                                        vector(1, 2, 3), vector(0.003, 0.004, 0)));
  };
  const Outcome flat = finish(turned(0), GetParam());
  const Outcome on_its_side = finish(turned(1), GetParam());
  for (const auto& [before, after] : {std::pair{"ex", "ey"}, {"ez", "ex"}, {"hy", "hz"}}) {
    EXPECT_LT(relative_rms(flat.column("p", before), on_its_side.column("p", after)), 1e-4) << before;
  }
}

TEST_P(FdtdStepping, StretchedCellsGiveHertzsField) {
  const Outcome outcome = finish(scene_of("fdtd", R"(
grid = {size = [0.06, 0.03, 0.03], cell = 0.002, stretch = [1, 0.75, 0.5]}
time.duration = 1.6e-9
source = [{position = [-0.02, 0, 0.0005], polarization = [0, 0, 1], amplitude = 0.002, band = [1e9, 6e9]}]
monitor = [{kind = "line", name = "e", from = [0.02, 0, 0.0005], to = [0.02, 0, 0.0005], points = 1, frequencies = [3e9]}])"),
                                 GetParam());
  const Complex ikr(0, 2 * pi * 3e9 * 0.04 / light_speed);
  const Complex theory =
      -impedance * 0.002 / (4 * pi * square(0.04)) * (ikr + 1.0 + 1.0 / ikr) * std::exp(-ikr);
  EXPECT_LT(std::abs(phasor(outcome, "e", 2) / theory - 1.0), 0.01);
}

TEST(FdtdOnGpu, EveryMethodGivesTheSameBitsAndTheCpusNumbers) {
  SKIP_WITHOUT_GPU();
  const Overrides lean{
      "material=[{name = 'a', permittivity = 4, conductivity = 0.3, density = 1000}, {name = 'b', "
      "permittivity = 2}]",
      "object.1.max=[0.008, 0.002, 0.009]"};
  const Overrides graded{"grid={cell = 0, resolution = 7}", "object.2.material=copper",
                         "object.3={center = [-0.004, -0.004, 0.006], radius = 0.003, material = 'copper'}"};
  for (const char* walls : {"absorbing", "pec", "periodic"}) {
    for (const char* size : {"0.021, 0.018, 0.023", "0.019, 0.047, 0.12", "0.07, 0.02, 0.064"}) {
      for (Overrides changes : {Overrides{}, lean, graded}) {
        SCOPED_TRACE(fmt::format("{}, {}, {}", walls, size, changes.size()));
        changes.insert(changes.end(), {fmt::format("grid={{boundary = '{}', size = [{}]}}", walls, size),
                                       "solver.method=passes"});
        const Outcome passes = finish(scene_of("fdtd", field_medley, changes), Backend::cuda);
        expect_same_results(passes, finish(scene_of("fdtd", field_medley, changes), Backend::cpu), 1e-3);
        for (const char* method : {"solver.method=tiles", "solver.method=resident"}) {
          changes.back() = method;
          expect_same_results(finish(scene_of("fdtd", field_medley, changes), Backend::cuda), passes, 0);
        }
      }
    }
  }
}

TEST(FdtdOnGpu, TheSliceOfSarIsTheCpus) {
  SKIP_WITHOUT_GPU();
  const Scene scene = scene_of("fdtd", field_medley, {"view.component=sar"});
  EXPECT_LT(relative_rms(finish(scene, Backend::cuda).dataset("/_slice/values"),
                         finish(scene, Backend::cpu).dataset("/_slice/values")),
            1e-3);
}

TEST(FdtdOnGpu, TilesOfAnySharedMemoryGiveTheBitsOfPasses) {
  SKIP_WITHOUT_GPU();
  // The grid is so long that blocks write over what earlier ones have read, and most of it is air or one
  // tissue.
  constexpr auto rod = R"(
grid = {size = [0.4, 0.06, 0.14], cell = 0.001, layers = 6}
time.duration = 2.5e-10
material = [{name = "a", permittivity = 4}]
object = [{shape = "cylinder", from = [-0.15, 0, 0], to = [0.15, 0, 0], radius = 0.025, material = "a"}]
source = [{kind = "plane_wave", direction = [0, 3, 4], polarization = [5, 4, -3], band = [5e9, 30e9]},
          {position = [0.1, 0.02, 0.03], amplitude = 1e-7, band = [5e9, 30e9]}]
monitor = [{name = "p", position = [0.1, 0, 0]}, {kind = "snapshot", name = "s", time = 2.4e-10, stride = 3}])";
  for (const char* change : {"material.0.conductivity=1", "material.0.debye=[[5, 1e-11], [9, 4e-11]]",
                             "material.0.debye=[[5, 1e-11], [9, 4e-11], [3, 2e-10]]",
                             "object.0.material=copper", "grid.boundary_y=periodic"}) {
    SCOPED_TRACE(change);
    const Outcome passes = finish(scene_of("fdtd", rod, {change, "solver.method=passes"}), Backend::cuda);
    for (const int kilobytes : {0, 99, 64, 32}) {
      const std::string tiles = fmt::format("solver={{method = 'tiles', shared_memory = {}}}", kilobytes);
      expect_same_results(finish(scene_of("fdtd", rod, {change, tiles}), Backend::cuda), passes, 0);
    }
  }
}

TEST(FdtdCheckpoints, OfTheFirstLayoutGoOnToTheSameResults) {
  const Scene scene = load_scene("tests/data/first-layout.toml");
  warpglass::Run run(scene, Backend::cpu);
  load_checkpoint(run, "tests/data/first-layout.bin");
  EXPECT_GT(run.progress().steps, 200);
  run.advance_to();
  // The last slice is left out: by then the field has decayed to its rounding errors.
  Outcome unbroken = finish(scene, Backend::cpu);
  std::erase_if(unbroken.results.datasets, [](const Dataset& d) { return d.path.starts_with("/_slice"); });
  expect_same_results({run.simulation().results()}, unbroken, 1e-3);
}

TEST(FdtdCheckpoints, ThatAreDamagedOrOfAnotherSceneAreRefused) {
  const ScratchFolder folder;
  warpglass::Run run(scene_of("fdtd", field_medley), Backend::cpu);
  run.advance_to(20);
  Checkpoints(run, folder.path()).save();
  const auto loading = [&](const std::string& path, const Overrides& changes = {}) {
    return [=] {
      warpglass::Run other(scene_of("fdtd", field_medley, changes), Backend::cpu);
      load_checkpoint(other, path);
    };
  };
  std::string bytes = read_file(folder / "checkpoint.bin");
  EXPECT_NO_THROW(loading(folder / "checkpoint.bin", {"view.component=hx"})());
  EXPECT_THAT(loading(folder / "checkpoint.bin", {"object.0.radius=0.004"}),
              ThrowsMessage<InputError>(HasSubstr("a different scene")));
  EXPECT_THAT(loading(folder / "none"), ThrowsMessage<InputError>(HasSubstr("there is no checkpoint")));
  EXPECT_THAT(loading(folder.write("short", bytes.substr(0, bytes.size() / 2))),
              ThrowsMessage<InputError>(HasSubstr("cut short")));
  bytes[bytes.size() / 3] ^= 1;
  EXPECT_THAT(loading(folder.write("flipped", bytes)), ThrowsMessage<InputError>(HasSubstr("damaged")));
}

}  // namespace
}  // namespace warpglass::test
