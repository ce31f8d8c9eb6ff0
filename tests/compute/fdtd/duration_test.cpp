#include "compute/io/results/checkpoint.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// A Fabry–Pérot cavity between mirrors of quarter-wave layers. With no loss, its peak transmission is 1.
Scene resonator(int layers, double low, double high, const Overrides& changes = {}) {
  std::string text = fmt::format(R"(
grid = {{size = [0.0005, 0.0005, 0.26], cell = 0.0005, boundary = "periodic", boundary_z = "absorbing"}}
material = [{{name = "hi", permittivity = 9}}]
source = [{{kind = "plane_wave", band = [4e9, 6e9]}}]
monitor = [{{kind = "line", name = "t", from = [0, 0, 0.125], to = [0, 0, 0.125], points = 1, frequencies = [{}, {}], sweep = 1000}}]
)",
                                 low, high);
  for (int layer = 0; layer < layers; ++layer) {
    for (const double start : {0.015 + 0.02 * layer, -0.02 - 0.02 * layer}) {
      text += fmt::format(
          "[[object]]\nshape = 'box'\nmaterial = 'hi'\nmin = [-1, -1, {:.3f}]\nmax = [1, 1, {:.3f}]\n", start,
          start + 0.005);
    }
  }
  return scene_of("fdtd", text, changes);
}

double highest(const std::vector<double>& values) {
  return *std::max_element(values.begin(), values.end());
}

BACKEND_SUITE(FdtdDuration);

TEST_P(FdtdDuration, AResonatorTransmitsAllAtItsPeakLongBeforeItHasDecayed) {
  for (const auto& [layers, low, high] : {std::tuple{3, 4.95e9, 5.05e9}, {5, 4.994e9, 4.996e9}}) {
    const Outcome outcome = finish(resonator(layers, low, high), GetParam());
    EXPECT_THAT(outcome.warnings, IsEmpty());
    EXPECT_NEAR(highest(outcome.column("t", "e_abs")), 1, 0.005) << layers;
    const std::vector<double> energy = outcome.dataset("/_energy/energy_j");
    EXPECT_GT(energy.back(), 1e-4 * highest(energy));
  }
}

TEST_P(FdtdDuration, AGivenDurationIsObeyedAndReportedWhenOnlyTheResultsShowThatItIsShort) {
  // So little of this wide pulse enters the cavity that the energy seems to have decayed.
  const Outcome outcome = finish(
      resonator(6, 4.994e9, 4.996e9,
                {"time.duration=1e-7", "source.0.band=[3.8e9, 6.2e9]", "grid.size=[0.0005, 0.0005, 0.3]"}),
      GetParam());
  EXPECT_NEAR(outcome.dataset("/_energy/time_s").back(), 1e-7, 1e-11);
  const std::vector<double> energy = outcome.dataset("/_energy/energy_j");
  EXPECT_LT(energy.back(), 1e-4 * highest(energy));
  EXPECT_THAT(outcome.warnings, Contains(HasSubstr("still ringing")));
}

TEST_P(FdtdDuration, ANarrowPulseOrASteadyWaveRunsUntilItsResultIsRight) {
  for (const char* wave : {"band = [2.4e9, 2.5e9]", "waveform = 'steady', frequency = 2.45e9"}) {
    const Outcome outcome = finish(scene_of("fdtd", fmt::format(R"(
grid = {{size = [0.001, 0.001, 0.1], cell = 0.001, boundary = "periodic", boundary_z = "absorbing"}}
material = [{{name = "g", permittivity = 4}}]
object = [{{shape = "box", min = [-9, -9, 0], max = [9, 9, 9], material = "g"}}]
source = [{{kind = "plane_wave", {}}}]
monitor = [{{kind = "line", name = "r", from = [0, 0, -0.03], to = [0, 0, -0.03], points = 1, field = "scattered", frequencies = [2.45e9]}}])",
                                                                wave)),
                                   GetParam());
    EXPECT_THAT(outcome.warnings, IsEmpty());
    EXPECT_NEAR(outcome.column("r", "e_abs")[0], 1.0 / 3, 0.002) << wave;
  }
}

TEST_P(FdtdDuration, ALosslessClosedCavityEndsAndSaysWhy) {
  for (const char* monitor :
       {"name = 'p', position = [0.01, 0, 0]",
        "kind = 'line', name = 'l', from = [0.01, 0, 0], to = [0.01, 0, 0], frequencies = [3e9]"}) {
    const Outcome outcome = finish(scene_of("fdtd", fmt::format(R"(
grid = {{size = [0.1, 0.08, 0.06], cell = 0.01, boundary = "pec"}}
source = [{{position = [0.012, -0.008, 0.005], polarization = [0, 0, 1], band = [1e9, 2.9e9]}}]
monitor = [{{{}}}])",
                                                                monitor)),
                                   GetParam());
    EXPECT_THAT(outcome.warnings, Contains(HasSubstr("can never decay")));
  }
}

TEST_P(FdtdDuration, ARunEndsAtTheSameStepWithTheSameBitsWhereverItIsResumed) {
  const ScratchFolder folder;
  const Scene two_ports = scene_of("fdtd", R"(
grid = {resolution = 6, layers = 5}
object = [{shape = "wire", from = [0, 0, -0.03], to = [0, 0, 0.03], material = "copper"}]
source = [{kind = "port", from = [0, 0, -0.002], to = [0, 0, 0.002], band = [1e9, 3e9]},
          {kind = "port", from = [0, 0, 0.015], to = [0, 0, 0.019], band = [1e9, 3e9]}]
monitor = [{kind = "port", name = "a", frequencies = [1e9, 3e9], sweep = 5}, {name = "p", position = [0.01, 0, 0]}])");
  const Scene bloch = resonator(1, 4.9e9, 5.1e9,
                                {"monitor.0.sweep=2", "source.0.direction=[0, 0.6, 0.8]",
                                 "object.0.max=[1, 0, 0.02]", "grid.size=[0.0005, 0.002, 0.26]"});
  const Scene network =
      scene_of("fdtd", R"(
grid = {size = [0.02286, 0.01016, 0.03], resolution = 10, boundary = "pec", boundary_z = "absorbing", symmetry_x = "magnetic"}
element = [{from = [0, -0.00508, 0], to = [0, 0.00508, 0], inductance = 1e-9, capacitance = 5e-14}]
)" + facing_ports(0.01, 8.2e9, 12.4e9) +
                           "[[monitor]]\nkind = 'resonance'\nname = 'ring'\nposition = [0, 0, 0.003]");
  for (const Scene& scene : {resonator(3, 4.95e9, 5.05e9), two_ports, bloch, network}) {
    warpglass::Run whole(scene, GetParam());
    whole.advance_to();
    for (const double share : {0.3, 0.55, 0.97}) {
      warpglass::Run first(scene, GetParam());
      first.advance_to(static_cast<std::int64_t>(share * static_cast<double>(whole.progress().steps)));
      EXPECT_GT(first.progress().total_steps, first.progress().steps);
      Checkpoints(first, folder.path()).save();
      warpglass::Run second(scene, GetParam());
      load_checkpoint(second, folder / "checkpoint.bin");
      second.advance_to();
      EXPECT_EQ(second.progress().steps, whole.progress().steps);
      expect_same_results({second.simulation().results()}, {whole.simulation().results()}, 0);
    }
  }
}

}  // namespace
}  // namespace warpglass::test
