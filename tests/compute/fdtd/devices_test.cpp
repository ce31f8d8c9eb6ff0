// Whole devices, against other programs and a paper.

#include "tests/support/fields.hpp"

namespace warpglass::test {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::IsEmpty;
using ::testing::Lt;
using ::testing::Pointwise;

/// The frequency, in GHz, at which a column is lowest within 5% of another.
double dip_near(const Outcome& outcome, const std::string& monitor, const std::string& column,
                double gigahertz) {
  const std::vector<double> frequencies = outcome.column(monitor, "frequency_hz");
  const std::vector<double> values = outcome.column(monitor, column);
  std::pair lowest{0.0, 0.0};
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::abs(1e-9 * frequencies[i] / gigahertz - 1) < 0.05) {
      lowest = std::min(lowest, {values[i], 1e-9 * frequencies[i]});
    }
  }
  return lowest.second;
}

BACKEND_SUITE(Devices);

// The filter and the patch are those of Sheen, Ali, Abouzahra and Kong (1990). openEMS is 0.0.35, on fine
// meshes.
TEST_P(Devices, TheLowPassFilterHasOpenEmsNulls) {
  const Outcome outcome = finish(example("filter", {"monitor.0.sweep=1981"}), GetParam());
  for (const auto& [column, of_openems] :
       {std::pair{"s11_db", 5.0}, {"s11_db", 10.912}, {"s21_db", 7.043}, {"s21_db", 8.187}}) {
    EXPECT_NEAR(dip_near(outcome, "filter", column, of_openems) / of_openems, 1, 0.005) << column;
  }
  EXPECT_THAT(outcome.column("filter", "reciprocity_error"), Each(Lt(0.005)));
  EXPECT_THAT(outcome.column("filter", "largest_gain"), Each(Lt(1.005)));
  EXPECT_THAT(outcome.warnings, IsEmpty());
}

TEST_P(Devices, TheLineFedPatchHasOpenEmsAndTheMeasuredResonances) {
  const Outcome outcome = finish(example("line-fed-patch", {"monitor.0.sweep=1981"}), GetParam());
  // The measurements are read from the paper's plot. Its own calculation differs from them by up to 2.3%.
  for (const auto& [of_openems, measured] :
       {std::pair{7.578, 7.42}, {10.129, 9.9}, {12.249, 12.3}, {14.683, 14.65}, {18.272, 18.42}}) {
    const double own = dip_near(outcome, "feed", "s11_db", of_openems);
    EXPECT_NEAR(own / of_openems, 1, 0.005);
    EXPECT_NEAR(own / measured, 1, 0.03);
  }
  EXPECT_THAT(outcome.warnings, IsEmpty());
}

TEST_P(Devices, ADirectionalCouplerSplitsAsInMeep) {
  // Two slab guides of 400 nm come within 160 nm of each other for 3 µm.
  const std::string guide = R"(shape = "polygon", material = "slab", heights = [-1, 1], points = [
  [-6e-6, 6e-7], [-4e-6, 6e-7], [-1.5e-6, 8e-8], [1.5e-6, 8e-8], [4e-6, 6e-7], [6e-6, 6e-7],
  [6e-6, 1e-6], [4e-6, 1e-6], [1.5e-6, 4.8e-7], [-1.5e-6, 4.8e-7], [-4e-6, 1e-6], [-6e-6, 1e-6]])";
  std::string scene = R"(
grid = {size = [9.6e-6, 3.8e-6, 0], lines_z = [-1e-8, 1e-8], boundary_z = "periodic", background = "oxide"}
material = [{name = "oxide", permittivity = 2.085}, {name = "slab", permittivity = 8.1}]
monitor = [{kind = "network", name = "net", frequencies = [187e12, 193.5e12, 200e12]}]
)" + fmt::format("object = [{{{0}}}, {{rotate = [0, 0, 180], {0}}}]\n", guide);
  for (const auto& [x, y] : {std::pair{-1, 1}, {1, 1}, {1, -1}, {-1, -1}}) {
    scene += fmt::format(R"([[source]]
kind = "mode"
mode = 2
min = [{0}, {1}, -1]
max = [{0}, {2}, 1]
direction = [{3}, 0, 0]
band = [182e12, 205e12]
)",
                         4.5e-6 * x, 0.8e-6 * (y - 1), 0.8e-6 * (y + 1), -x);
  }
  const Outcome outcome = finish(scene_of("fdtd", scene), GetParam());
  const auto power = [&](const std::string& name) {
    std::vector<double> values = outcome.column("net", name + "_db");
    std::ranges::transform(values, values.begin(),
                           [](double decibels) { return std::pow(10, decibels / 10); });
    return values;
  };
  // Meep 1.25, with 75 pixels in a micrometre. With 50, its values differ by up to 0.0014.
  for (const auto& [through, across] : {std::pair{"s21", "s31"}, {"s43", "s13"}}) {
    EXPECT_THAT(power(through), Pointwise(DoubleNear(0.01), {0.3843, 0.4944, 0.5685}));
    EXPECT_THAT(power(across), Pointwise(DoubleNear(0.01), {0.5612, 0.4295, 0.2872}));
  }
  EXPECT_THAT(outcome.column("net", "reciprocity_error"), Each(Lt(0.005)));
  EXPECT_THAT(outcome.warnings, IsEmpty());
}

}  // namespace
}  // namespace warpglass::test
