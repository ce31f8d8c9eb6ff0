#include <QComboBox>
#include <QInputDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QTableWidget>
#include <QTest>

#include "app/export/figure_dialog.hpp"
#include "app/runs/key_figure_table.hpp"
#include "app/sweep/sweep_dialog.hpp"
#include "app/window/view_tabs.hpp"
#include "tests/window/user.hpp"
#include "widgets/plots/result_plot.hpp"
#include "widgets/plots/stage_colors.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

Scene coarseDipole() {
  return scene_of("fdtd", R"(
    variables = {length = "150 mm"}
    grid = {cell = "15 mm"}
    object = [{shape = "wire", from = [0, 0, "-length / 2"], to = [0, 0, "length / 2"], material = "pec"}]
    source = [{kind = "port", from = [0, 0, 0], to = [0, 0, "15 mm"], resistance = 73, band = [6e8, 1.3e9]}]
    monitor = [{kind = "port", name = "feed", frequencies = [6e8, 1.3e9], sweep = 71}])");
}

void waitForRuns(User& user, std::size_t count) {
  waitUntil([&] { return user.window().runs().items().size() == count; });
  user.waitUntilIdle();
}

void waitForCurves(User& user, std::size_t count) {
  waitUntil([&] { return user.find<ResultPlot>().data().series.size() == count; });
}

TEST(KeptRuns, AreOverlaidNamedReturnedToAndDeletedAndOutliveTheWindow) {
  {
    User user(coarseDipole());
    waitForRuns(user, 1);
    user.type("variables.length", "180 mm");
    waitForRuns(user, 2);
    waitForCurves(user, 2);
    auto& list = user.find<QListWidget>("runs");
    EXPECT_THAT(list.item(0)->text().toStdString(), HasSubstr("length: 150 mm → 180 mm"));
    list.item(1)->setCheckState(Qt::Unchecked);
    waitForCurves(user, 1);

    list.setCurrentRow(1);
    user.trigger("runs.name");
    user.find<QInputDialog>().setTextValue("<b>short");
    user.find<QInputDialog>().accept();
    user.trigger("runs.scene");
    EXPECT_EQ(user.textAt("variables.length"), "150 mm");
    user.screenshot("runs");
  }
  User user(example("julia", {"image.width=96", "image.height=64"}), Backend::cpu, User::Settings::kept);
  auto& list = user.find<QListWidget>("runs");
  const QList<QListWidgetItem*> named = list.findItems("<b>short", Qt::MatchStartsWith);
  ASSERT_EQ(named.size(), 1);
  list.setCurrentItem(named.front());
  EXPECT_EQ(user.find<ResultPlot>().title(), "Port feed: S11");

  const std::string folder = user.window().runs().chosen();
  answerNextQuestion(QMessageBox::Yes);
  user.trigger("runs.delete");
  EXPECT_FALSE(std::filesystem::exists(folder));
  EXPECT_TRUE(list.findItems("<b>short", Qt::MatchStartsWith).isEmpty());
}

TEST(KeptRuns, AnEditThatCannotChangeTheNumbersLeavesTheRunAlone) {
  User user(coarseDipole());
  waitForRuns(user, 1);
  int restarts = 0;
  QObject::connect(&user.window().worker(), &Worker::runReplaced, &user.window(), [&] { ++restarts; });
  user.type("monitor.0.name", "input");
  user.type("object.0.name", "rod");
  user.type("variables.length", "15 cm");
  user.type("title", "Dipole");
  user.waitUntilIdle();
  waitUntil([&] { return user.find<ResultPlot>().title() == "Port input: S11"; });
  EXPECT_EQ(restarts, 0);
  EXPECT_TRUE(user.status().progress.finished());

  user.trigger("reset");
  user.waitUntilIdle();
  EXPECT_EQ(user.status().progress.steps, 0) << "Reset does not run it again";
  EXPECT_EQ(user.window().runs().items().size(), 1);
}

TEST(KeptRuns, ALongRunGoesOnFromItsCheckpointInAnotherWindow) {
  const Scene scene = example("cavity", {"grid.cell=0.005", "time.duration=1e-5"});
  std::int64_t reached = 0;
  {
    User user(scene);
    user.window().worker().send(command::SetArchive{user.window().runs().archive(), 0.05});
    user.trigger("reset");
    user.waitUntilObeyed();
    waitUntil([&] { return !user.window().runs().items().empty(); });
    reached = user.status().progress.steps;
  }
  User user(example("julia", {"image.width=96", "image.height=64"}), Backend::cpu, User::Settings::kept);
  auto& list = user.find<QListWidget>("runs");
  ASSERT_EQ(list.count(), 1);
  EXPECT_THAT(list.item(0)->text().toStdString(), HasSubstr("unfinished"));
  std::int64_t first = -1;
  QObject::connect(&user.window().worker(), &Worker::statusChanged, &user.window(),
                   [&](const WorkerStatus& status) {
                     if (first <= 0 && status.progress.total_steps > 1000) {
                       first = status.progress.steps;
                     }
                   });
  list.setCurrentRow(0);
  user.trigger("runs.resume");
  waitUntil([&] { return first > 0; });
  EXPECT_GE(first, reached / 2);
  EXPECT_EQ(user.banner("inputBanner") + user.banner("runBanner"), "");
}

TEST(StoredResults, AFolderAndItsDataFileOpenWithTheirPlotsAndComputeNothing) {
  User user(coarseDipole());
  waitForRuns(user, 1);
  const std::vector<double> computed = user.find<ResultPlot>().data().series.at(0).values;
  const std::string folder = user.folder() / "from the cluster";
  std::filesystem::copy(user.window().runs().items().front().path, folder);
  for (const std::string& path : {folder, folder + "/data.h5", user.exportTo("data", "alone.h5")}) {
    user.pick("julia");
    user.drop(path);
    waitUntil([&] { return user.find<ViewTabs>().page() == ViewTabs::Page::results; });
    user.waitUntilIdle();
    EXPECT_TRUE(user.status().editing);
    EXPECT_EQ(user.textAt("variables.length"), "150 mm");
    EXPECT_LT(relative_rms(user.find<ResultPlot>().data().series.at(0).values, computed), 1e-9);
    EXPECT_THAT(user.find<KeyFigureTable>().plainText().toStdString(), HasSubstr("resonance"));
    EXPECT_GE(user.find<QComboBox>("stored.field").findText("Slice at the last step"), 0);
  }
  user.screenshot("stored");
  auto& list = user.find<QListWidget>("runs");
  list.setCurrentRow(1);
  user.find<QComboBox>("stored.field").setCurrentText("The last frame");
  list.item(0)->setCheckState(Qt::Checked);
  EXPECT_EQ(user.find<QComboBox>("stored.field").currentText(), "The last frame") << "a tick leaves it alone";
  user.drop(user.folder().write("broken.h5", "not HDF5"));
  waitUntil([&] { return user.banner("inputBanner").contains("broken.h5"); });
}

TEST(StoredResults, ASweepOverlaysItsCurvesAndARowOpensItsRun) {
  User user(coarseDipole());
  user.trigger("sweep");
  user.find<QComboBox>("sweep.key0").setCurrentText("variables.length");
  user.find<QLineEdit>("sweep.values0").setText("120mm:180mm:3");
  user.find<QLineEdit>("sweep.folder").setText((user.folder() / "sweep").c_str());
  user.find<QPushButton>("sweep.start").click();
  waitUntil([&] { return user.find<ResultPlot>("sweep.curves").data().series.size() == 3; });
  waitUntil([&] { return user.find<QPushButton>("sweep.export").isEnabled(); });
  user.find<SweepDialog>().reject();

  User reader(example("julia", {"image.width=96", "image.height=64"}));
  reader.drop(user.folder() / "sweep");
  waitUntil([&] { return reader.window().findChild<SweepDialog*>() != nullptr; });
  EXPECT_EQ(reader.find<ResultPlot>("sweep.curves").data().series.at(2).name, "length = 180 mm");
  reader.screenshot("sweep-stored", &reader.find<SweepDialog>());
  auto* table = reader.find<SweepDialog>().findChild<QTableView*>();
  emit table->activated(table->model()->index(2, 0));
  EXPECT_EQ(reader.textAt("variables.length"), "180 mm");
}

TEST(Reading, AStageKeepsItsColourInAnyOrderAndSharesItWithNoOther) {
  StageColors first("probe");
  std::map<QRgb, QString> stages;
  for (int stage = 0; stage < 30; ++stage) {
    const QString name = QString("stage %1").arg(stage);
    stages[first.of(name.toStdString()).rgb()] = name;
  }
  EXPECT_EQ(stages.size(), 30);
  StageColors later("probe");
  for (const auto& [color, name] : stages) {
    EXPECT_EQ(later.of(name.toStdString()).rgb(), color);
  }
}

TEST(Reading, AMeasurementLiesOverThePlotAndTheCursorReadsBoth) {
  User user(coarseDipole());
  waitForRuns(user, 1);
  user.drop(user.folder().write("bench.s1p", "# MHz S DB R 73\n600 -3 0\n950 -20 0\n1300 -3 0\n"));
  waitForCurves(user, 2);
  auto& plot = user.find<ResultPlot>();
  const Series measured = plot.data().series.back();
  EXPECT_THAT(measured.x, ::testing::Pointwise(::testing::DoubleNear(1e-9), {0.6, 0.95, 1.3}));
  EXPECT_NEAR(measured.values.at(1), -20, 1e-9);

  user.find<QComboBox>("marker").setCurrentText("Bandwidth");
  waitUntil([&] {
    plot.moveCursor(QPointF(plot.width() / 2.0, 40));
    return plot.reading().contains("bench");
  });
  EXPECT_THAT(plot.reading().toStdString(), ::testing::ContainsRegex("Hz.*Run 1: -[0-9.]+ dB.*bench: -"));
  user.screenshot("reading");
  emit plot.chosen(2);
  waitUntil([&] { return plot.data().smith; });
  EXPECT_NEAR(plot.data().series.back().values.at(1), 0.1, 1e-9);
  user.screenshot("smith");
}

}  // namespace
}  // namespace warpglass::test
