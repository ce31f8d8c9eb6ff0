#include "compute/io/results/checkpoint.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {
namespace {

constexpr auto buried_pipe = R"(
grid = {size = [0.12, 0.1, 0.002], cell = 0.002, boundary_z = "periodic"}
time.duration = 1.5e-9
scan = {traces = 23, source_step = [0.004, 0, 0], receiver_step = [0.004, 0, 0]}
material = [{name = "soil", permittivity = 6, debye = [[2, 1e-10]]}]
object = [{shape = "box", min = [-1, -1, -1], max = [1, 0.03, 1], material = "soil"},
          {center = [0, 0, 0], radius = 0.01, material = "pec"}]
source = [{position = [-0.05, 0.03, 0], polarization = [0, 0, 1], band = [1e9, 5e9]}]
monitor = [{kind = "receiver", name = "rx", position = [-0.04, 0.03, 0]}, {kind = "snapshot", name = "s", time = 1e-9}]
)";

/// With no duration, each of the passes ends by itself.
constexpr auto three_dipoles = R"(
grid = {size = [0.03, 0.02, 0.03], cell = 0.002, layers = 5}
object = [{shape = "wire", from = [-0.008, 0, -0.01], to = [-0.008, 0, 0.01], material = "pec"},
          {shape = "wire", from = [0, 0, -0.008], to = [0, 0, 0.008], material = "pec"},
          {shape = "wire", from = [0.01, 0, -0.012], to = [0.01, 0, 0.006], material = "pec"}]
source = [{kind = "port", from = [-0.008, 0, -0.001], to = [-0.008, 0, 0.001], band = [4e9, 10e9]},
          {kind = "port", from = [0, 0, -0.001], to = [0, 0, 0.001], band = [4e9, 10e9]},
          {kind = "port", from = [0.01, 0, -0.001], to = [0.01, 0, 0.001], band = [4e9, 10e9]}]
monitor = [{kind = "network", name = "n", frequencies = [5e9, 7e9, 9e9]},
           {kind = "port", name = "second", port = 2, frequencies = [6e9]},
           {kind = "plane", name = "all", min = [-0.01, 0.004, -0.01], max = [0.01, 0.004, 0.01], frequencies = [7e9]},
           {name = "p", position = [0.004, 0.004, 0]}]
)";

Scene with_passes_at_once(const char* tables, int count) {
  return scene_of("fdtd", tables, {fmt::format("solver.concurrent_passes={}", count)});
}

BACKEND_SUITE(FdtdPasses);

TEST_P(FdtdPasses, TogetherGiveTheBitsOfOneAfterAnother) {
  for (const char* tables : {buried_pipe, three_dipoles}) {
    warpglass::Run alone(with_passes_at_once(tables, 1), GetParam());
    alone.advance_to();
    const Outcome expected{alone.simulation().results()};
    for (const int count : {2, 5}) {
      warpglass::Run run(with_passes_at_once(tables, count), GetParam());
      for (int repeat = 0; repeat < 2; ++repeat) {
        run.rewind();
        run.advance_to(all_steps, [](double fraction) { EXPECT_LE(fraction, 1); });
        expect_same_results({run.simulation().results()}, expected, 0);
        EXPECT_EQ(run.progress().steps, alone.progress().steps);
        EXPECT_EQ(run.progress().work, alone.progress().work);
        EXPECT_EQ(run.warnings(), alone.warnings());
      }
    }
  }
}

TEST_P(FdtdPasses, TogetherCanBeCountedOrResumedAtAnySlice) {
  const ScratchFolder folder;
  for (const char* tables : {buried_pipe, three_dipoles}) {
    const Outcome expected = finish(with_passes_at_once(tables, 1), GetParam());
    const Scene scene = with_passes_at_once(tables, 2);
    warpglass::Run first(scene, GetParam());
    first.advance();
    Checkpoints(first, folder.path()).save();

    const std::int64_t target = std::min(first.progress().steps + 500, first.progress().total_steps);
    first.advance_to(target);
    EXPECT_LE(first.progress().steps, target);
    first.advance_to();
    expect_same_results({first.simulation().results()}, expected, 0);

    warpglass::Run second(scene, GetParam());
    load_checkpoint(second, folder / "checkpoint.bin");
    second.advance_to();
    expect_same_results({second.simulation().results()}, expected, 0);
  }
}

TEST_P(FdtdPasses, ThatDivergeStopTheRun) {
  Scene scene = with_passes_at_once(buried_pipe, 3);
  scene.set("time.courant", 1.5);
  EXPECT_THROW(finish(scene, GetParam()), RunError);
}

}  // namespace
}  // namespace warpglass::test
