#include <QComboBox>
#include <QScreen>
#include <QTest>

#include "tests/window/user.hpp"
#include "widgets/plots/result_plot.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

BACKEND_SUITE(FieldWindow);

TEST_P(FieldWindow, AnEngineerSeesTheGeometryRunsAnAntennaAndExportsItsResults) {
  User user(example("antenna", {"view.steps_per_second=20",
                                "grid={cell = 0.006, size = [0.228, 0.204, 0.21], layers = 6}",
                                "source.0={from = [0.09, 0, -0.003], to = [0.09, 0, 0.003]}"}),
            GetParam());
  user.trigger("run");
  user.trigger("reset");
  user.waitUntilIdle();
  ASSERT_EQ(user.status().progress.steps, 0);
  user.screenshot("antenna-in-space");
  user.trigger("page.picture");
  user.waitUntilIdle();
  const QImage geometry = user.shownPicture();
  user.screenshot("antenna-geometry");

  const QPointF middle = user.viewport().rect().center();
  user.drag(middle, middle + QPointF(60, 10));
  user.waitUntilIdle();
  EXPECT_NE(user.textAt("view.azimuth"), "-55°");
  EXPECT_NE(user.shownPicture(), geometry);

  user.type("view.steps_per_second", "0");
  user.trigger("run");
  waitUntil([&] { return user.status().progress.finished(); });
  user.choose("view.component", "sar");
  user.waitUntilIdle();
  user.screenshot("antenna-sar");
  EXPECT_THAT(read_file(user.exportTo("results", "s11.csv")), HasSubstr("S11: |S11| (dB)"));

  QComboBox& chooser = *user.find<ResultPlot>().findChild<QComboBox*>();
  emit chooser.activated(chooser.findText("Pattern", Qt::MatchStartsWith));
  user.waitUntilIdle();
  user.screenshot("antenna-pattern");
  EXPECT_THAT(read_file(user.exportTo("results", "pattern.svg")),
              AllOf(HasSubstr("Gain (dBi)"), HasSubstr("270°")));

  user.exportTo("data", "results.h5");
  EXPECT_THAT(user.folder().names(), IsSupersetOf({"results.h5", "results-feed.s1p", "results-head.vti",
                                                   "results-head.tissues.csv"}));
}

TEST_P(FieldWindow, ADesignerRefinesAPatchThatHasNoGridAndExportsItsMatch) {
  User user(example("patch", {"view.steps_per_second=0", "grid.resolution=6"}), GetParam());
  waitUntil([&] { return user.status().progress.finished(); });
  const double coarse = user.status().progress.work;
  user.type("grid.lines_x", "0.01");
  EXPECT_THAT(user.errorAt("grid.lines_x").toStdString(), HasSubstr("two lines or more"));
  user.type("grid.lines_x", "");
  user.type("grid.resolution", "10");
  user.waitUntilObeyed();
  if (user.status().editing) {
    user.trigger("run");  // it is quick only on a GPU
  }
  waitUntil([&] { return user.status().progress.finished() && user.status().progress.work > coarse; });
  user.waitUntilIdle();
  user.screenshot("patch");
  EXPECT_TRUE(user.status().warnings.isEmpty());

  user.choose("view.layout", "all");
  user.choose("view.component", "material");
  user.waitUntilIdle();
  user.screenshot("patch-materials");
  user.exportTo("data", "results.h5");
  EXPECT_THAT(read_file(user.folder() / "results-feed.s1p"), HasSubstr("\n2440000000 "));
}

TEST_P(FieldWindow, ADesignerSeesAFiltersModesAndExportsItsMatrix) {
  User user(example("filter", {"view.steps_per_second=20", "grid.resolution=10"}), GetParam());
  user.trigger("run");
  user.trigger("reset");
  user.waitUntilIdle();
  ASSERT_EQ(user.status().progress.steps, 0);
  user.trigger("page.geometry");
  user.waitUntilIdle();
  user.screenshot("filter-in-space");
  user.trigger("page.picture");
  user.waitUntilIdle();
  const QImage slice = user.shownPicture();
  user.choose("view.layout", "modes");
  user.waitUntilIdle();
  EXPECT_NE(user.shownPicture(), slice);
  QComboBox& chooser = *user.find<ResultPlot>().findChild<QComboBox*>();
  emit chooser.activated(chooser.findText("Mode of port 2: impedance"));
  user.waitUntilIdle();
  user.screenshot("filter-modes");
  EXPECT_NEAR(user.find<ResultPlot>().data().series.at(0).values.at(0), 50, 1.5);

  user.choose("view.layout", "slice");
  user.type("monitor.0.impedance", "75 ohm");
  user.type("view.steps_per_second", "0");
  user.waitUntilObeyed();
  user.trigger("run");
  waitUntil([&] { return user.status().progress.finished(); });
  user.waitUntilIdle();
  emit chooser.activated(chooser.findText("Network filter: S-parameters"));
  user.waitUntilIdle();
  user.screenshot("filter-matrix");
  EXPECT_THAT(read_file(user.exportTo("results", "matrix.svg")), AllOf(HasSubstr("S21"), HasSubstr("S22")));
  user.exportTo("data", "results.h5");
  EXPECT_THAT(read_file(user.folder() / "results-filter.s2p"), HasSubstr("# Hz S RI R 75"));
}

TEST(ColorBar, FollowsTheComponentOnAFinishedRun) {
  User user(example("tissue", {"grid.cell=0.01", "time.duration=3e-9", "view.steps_per_second=0"}));
  user.waitUntilIdle();
  // QWidget::grab would paint everything afresh.
  const auto onScreen = [&] {
    QTest::qWait(200);
    const QRect area(user.viewport().mapTo(&user.window(), QPoint()), user.viewport().size());
    return user.window()
        .screen()
        ->grabWindow(user.window().winId(), area.x(), area.y(), area.width(), area.height())
        .toImage();
  };
  const QImage before = onScreen();
  user.window().document().edit("view.component", "hy");
  user.waitUntilIdle();
  const QImage after = onScreen();
  EXPECT_FALSE(after == before);
  user.window().update();
  EXPECT_TRUE(onScreen() == after);
}

TEST(GprmaxWindow, AGprmaxModelThatIsDroppedRunsAsAScanAndIsNeverSavedOver) {
  User user(example("mandelbrot"));
  user.drop(user.folder().write(
      "pipe.in",
      "#domain: 0.2 0.16 0.002\n#dx_dy_dz: 0.002 0.002 0.002\n#time_window: 2.5e-9\n#material: 5 0 1 0 sand\n"
      "#box: 0 0 0 0.2 0.12 0.002 sand\n#cylinder: 0.1 0.06 0 0.1 0.06 0.002 0.008 pec\n#waveform: ricker 1 "
      "2e9 w\n"
      "#hertzian_dipole: z 0.03 0.12 0 w\n#rx: 0.05 0.12 0\n#src_steps: 0.006 0 0\n#rx_steps: 0.006 0 0\n"));
  waitUntil([&] { return user.draft().type().name == "fdtd"; });
  user.type("scan.traces", "20");
  user.waitUntilIdle();
  user.screenshot("b-scan");
  EXPECT_EQ(read_dataset(user.exportTo("data", "scan.h5"), "/rxs/rx1/Ez").shape.at(1), 20);
  EXPECT_TRUE(user.window().document().path().isEmpty());
}

}  // namespace
}  // namespace warpglass::test
