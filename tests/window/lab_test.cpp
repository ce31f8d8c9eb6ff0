#include <QComboBox>
#include <QDockWidget>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QTest>
#include <QTextBrowser>

#include "app/lab/lab_view.hpp"
#include "compute/core/files/atomic_file.hpp"
#include "tests/support/kernel_files.hpp"
#include "tests/window/user.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

Scene slowField() {
  return example("tissue", {"grid.cell=0.005", "view.steps_per_second=200"});
}

std::string textOf(User& user, const char* name) {
  return user.find<QTextBrowser>(name).toPlainText().toStdString();
}

lab::Report waitForLab(User& user) {
  LabSession& session = user.find<LabView>().session();
  waitUntil([&] { return !session.isMeasuring(); });
  return session.report();
}

void chooseInLab(User& user, const QString& name) {
  auto& list = user.find<QListWidget>("labList");
  QTest::mouseClick(list.viewport(), Qt::LeftButton, {},
                    list.visualItemRect(list.findItems(name, Qt::MatchEndsWith).at(0)).center());
  QApplication::processEvents();
}

QPlainTextEdit& openEditor(User& user) {
  return *qobject_cast<QPlainTextEdit*>(user.find<QTabWidget>("kernelFiles").currentWidget());
}

BACKEND_SUITE(Roofline);

TEST_P(Roofline, PlacesEveryStageAndShowsTheNextRunAgainstAPinnedOne) {
  User user(slowField(), GetParam());
  user.trigger("repeat");
  user.find<QDockWidget>("rooflineDock").raise();
  user.find<QDockWidget>("findingsDock").raise();
  waitUntil([&] {
    return user.framesShown() > 10 && textOf(user, "liveFindings").find("of this frame") != std::string::npos;
  });
  user.click("pinRun");
  user.type("grid.cell", "0.004");
  waitUntil([&] { return textOf(user, "liveFindings").find("in the baseline") != std::string::npos; });
  user.screenshot("roofline");

  EXPECT_THAT(read_file(user.exportTo("roofline", "roof.csv")),
              AllOf(HasSubstr("\nupdate H"), HasSubstr("\ndraw,")));
  EXPECT_THAT(read_file(user.exportTo("roofline", "roof.svg")), HasSubstr("% of "));
  EXPECT_THAT(read_file(user.exportTo("trace", "trace.json")), HasSubstr(R"("ph": "X", "name": "update H)"));
}

TEST(Lab, HoldsTheSimulationAndGivesItsDocksBack) {
  User user(slowField());
  user.trigger("repeat");
  user.press(Qt::Key_L, Qt::ControlModifier);
  user.waitUntilIdle();
  EXPECT_FALSE(user.find<QDockWidget>("parametersDock").isVisible());
  EXPECT_EQ(user.window().size(), QSize(1366, 768));

  user.press(Qt::Key_L, Qt::ControlModifier);
  user.waitUntilObeyed();
  EXPECT_TRUE(user.status().busy);
  EXPECT_TRUE(user.find<QDockWidget>("parametersDock").isVisible());
  EXPECT_TRUE(user.find<QAction>("save").isEnabled());
}

TEST(Lab, MeasuresACaseShowsWhatChangesAndComparesWithABaseline) {
  User user(slowField());
  user.trigger("lab");
  chooseInLab(user, "sdf");
  user.trigger("lab.quick");
  user.press(Qt::Key_F5);
  ASSERT_EQ(waitForLab(user).cases.size(), 1) << user.banner("labBanner").toStdString();

  QTest::keyClick(&user.find<QComboBox>("comparison"), Qt::Key_Down);
  QTest::mouseClick(&user.find<QWidget>("bars"), Qt::LeftButton, {}, {50, 10});
  QTest::keyClick(&user.find<QWidget>("bars"), Qt::Key_Down);
  EXPECT_THAT(textOf(user, "diff"), AllOf(HasSubstr("-     travelled += 0.999 * distance;"),
                                          HasSubstr("+     travelled += 0.999F * distance;")));
  EXPECT_THAT(textOf(user, "findings"), AllOf(HasSubstr("“march”, "), Not(HasSubstr("“add”, "))));

  user.trigger("lab.pin");
  user.press(Qt::Key_F5);
  EXPECT_TRUE(waitForLab(user).cases.at(0).variants.back().baseline.has_value());
  EXPECT_EQ(user.window().size(), QSize(1366, 768));
  user.screenshot("lab");
  user.trigger("lab.report");
  EXPECT_THAT(read_file(user.finishExport("lab.html")), HasSubstr("The baseline took"));
  user.waitForExport();

  user.press(Qt::Key_F5);
  user.press(Qt::Key_Escape);
  EXPECT_FALSE(user.find<LabView>().session().isMeasuring());
}

TEST(Lab, OpeningAKernelRunsNothingAndSavingItMeasuresAgain) {
  SKIP_WITHOUT_NVRTC();
  User user(slowField());
  const std::string path = write_kernel(user.folder(), "out[i] = missing;");
  user.drop(path);
  LabSession& session = user.find<LabView>().session();
  int measurements = 0;
  QObject::connect(&session, &LabSession::finished, [&] { ++measurements; });

  // Nor does another program's save, until the user has asked once.
  write_atomically(user.folder() / "k.cu", "// edited\r\n" + read_file(user.folder() / "k.cu"));
  waitUntil([&] { return openEditor(user).toPlainText().startsWith("// edited"); });
  EXPECT_FALSE(session.isMeasuring());
  EXPECT_EQ(measurements, 0);

  user.press(Qt::Key_F5);
  waitForLab(user);
  EXPECT_THAT(user.find<QListWidget>("problems").item(0)->text().toStdString(),
              ::testing::StartsWith("k.cu:5: "));
  EXPECT_EQ(openEditor(user).textCursor().blockNumber() + 1, 5);
  user.screenshot("kernel-error");

  QTest::keyClick(&openEditor(user), Qt::Key_End, Qt::ShiftModifier);
  QTest::keyClicks(&openEditor(user), "if (i < n) out[i] = 0.3 * in[i];");
  user.press(Qt::Key_S, Qt::ControlModifier);
  EXPECT_EQ(waitForLab(user).cases.at(0).variants.at(0).frame.stages.at(0).kernel.double_line, 5);
  EXPECT_THAT(read_file(user.folder() / "k.cu"), HasSubstr("0.3 * in[i];\r\n"));
  EXPECT_FALSE(user.find<QListWidget>("problems").isVisible());

  write_kernel(user.folder(), right_body);
  waitUntil([&] { return measurements == 3; });
  EXPECT_EQ(session.report().cases.at(0).variants.at(0).frame.stages.at(0).kernel.double_line, 0);
}

TEST(Lab, AnExampleOpensAsACopyAndUnsavedEditsAreNotLost) {
  User user(slowField());
  user.trigger("lab");
  chooseInLab(user, "ripples");
  QTest::keyClicks(&openEditor(user), "// mine ");
  answerNextQuestion(QMessageBox::Cancel);
  chooseInLab(user, "median");
  EXPECT_TRUE(openEditor(user).toPlainText().startsWith("// mine "));

  answerNextQuestion(QMessageBox::Save);
  chooseInLab(user, "median");
  EXPECT_TRUE(openEditor(user).toPlainText().contains("void median("));
  chooseInLab(user, "ripples");
  EXPECT_TRUE(openEditor(user).toPlainText().startsWith("// mine "));
}

}  // namespace
}  // namespace warpglass::test
