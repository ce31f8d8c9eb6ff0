// The window and the files that it shares with the user's other programs.

#include <QAbstractButton>
#include <QApplication>
#include <QLabel>
#include <QTimer>

#include "app/export/export_dialog.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "tests/window/user.hpp"

namespace warpglass::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

std::string annotatedJulia(const std::string& iterations, const std::string& width,
                           const std::string& more = "") {
  return "# My find\nformat = 1\nsimulation = 'fractal'\n[formula]\nmax_iterations = " + iterations +
         "  # enough\n[image]\nheight = 40\nwidth = " + width + "\n" + more;
}

/// Clicks the button with this text in the next question, and keeps that question's text.
void clickInNextQuestion(const QString& button, QString* asked) {
  QTimer::singleShot(0, [=] {
    const auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
    if (question == nullptr) {
      clickInNextQuestion(button, asked);
      return;
    }
    *asked = question->text();
    for (QAbstractButton* each : question->buttons()) {
      if (each->text().remove('&') == button) {
        each->click();
      }
    }
  });
}

TEST(SceneFiles, AreFollowedOnDiskAndSavedWithTheirComments) {
  const ScratchFolder folder;
  const std::string path = folder.write("mine.toml", annotatedJulia("100", "60"));
  User user(load_scene(path));
  folder.write("mine.toml", annotatedJulia("100", "64", "# from an editor\n"));
  waitUntil([&] { return user.textAt("image.width") == "64"; });
  EXPECT_FALSE(user.window().isWindowModified());

  user.type("formula.max_iterations", "250");
  user.trigger("save");
  EXPECT_EQ(read_file(path), annotatedJulia("250", "64", "# from an editor\n"));
}

TEST(SceneFiles, ThatBothSidesHaveEditedAreAskedAbout) {
  const std::vector<std::pair<QString, std::string>> outcomes{
      {"Keep Both", annotatedJulia("250", "64", "# new\n")},
      {"Keep the File's", annotatedJulia("100", "64", "# new\n")},
      {"Keep the Window's", annotatedJulia("250", "60", "# new\n")},
      {"Cancel", annotatedJulia("100", "64", "# new\n")}};
  for (const auto& [answer, saved] : outcomes) {
    const ScratchFolder folder;
    const std::string path = folder.write("mine.toml", annotatedJulia("100", "60"));
    User user(load_scene(path));
    user.type("formula.max_iterations", "250");
    folder.write("mine.toml", annotatedJulia("100", "64", "# new\n"));
    QString asked;
    clickInNextQuestion(answer, &asked);
    user.trigger("save");
    EXPECT_THAT(asked.toStdString(), HasSubstr("Another program has changed mine.toml"));
    EXPECT_EQ(read_file(path), saved) << answer.toStdString();
  }
}

TEST(SceneFiles, ThatAnEditorLeftBrokenAreReportedAndNotSavedOver) {
  const ScratchFolder folder;
  const std::string path = folder.write("mine.toml", annotatedJulia("100", "60"));
  User user(load_scene(path));
  folder.write("mine.toml", annotatedJulia("100", "6 4"));
  waitUntil([&] { return user.banner("inputBanner").contains("mine.toml:8"); });
  user.type("formula.max_iterations", "250");
  user.trigger("save");
  EXPECT_EQ(read_file(path), annotatedJulia("100", "6 4"));
}

TEST(SceneFiles, AMovedFractalViewIsNotLostWithoutAQuestion) {
  User user(example("mandelbrot", {"image.width=64", "image.height=40"}));
  user.waitUntilIdle();
  user.turnWheel(user.viewport().rect().center(), 3);
  const Scene moved = user.draft();
  QString asked;
  clickInNextQuestion("Cancel", &asked);
  user.pick("julia");
  EXPECT_FALSE(asked.isEmpty());
  EXPECT_EQ(user.draft(), moved);
}

TEST(ExportQuestions, NameTheFilesBesideTheChosenOne) {
  User user(example("antenna",
                    {"grid={cell = 0.006, size = [0.228, 0.204, 0.21], layers = 6}", "time.duration=1e-10",
                     "source.0={from = [0.09, 0, -0.003], to = [0.09, 0, 0.003]}"}));
  user.waitUntilIdle();
  const std::string measured = user.folder().write("run2-feed.s1p", "measured");
  QString asked;
  clickInNextQuestion("No", &asked);
  user.beginExport("data", "run2.h5");
  EXPECT_THAT(asked.toStdString(), HasSubstr("run2-feed.s1p"));
  EXPECT_EQ(read_file(measured), "measured");

  clickInNextQuestion("Yes", &asked);
  user.finishExport("run2.h5");
  user.waitForExport();
  EXPECT_THAT(read_file(measured), HasSubstr("# Hz S RI"));
}

TEST(ExportQuestions, AShorterSequenceLeavesNoTailOfTheLonger) {
  User user(example("seahorse", {"image.width=32", "image.height=18"}));
  user.waitUntilIdle();
  user.exportTo("sequence", "zoom.png", {{"frames", 4}});
  ASSERT_THAT(user.folder().names(), Contains("zoom-0004.png"));
  QString asked;
  clickInNextQuestion("Yes", &asked);
  user.exportTo("sequence", "zoom.png", {{"frames", 2}});
  EXPECT_THAT(user.folder().names(),
              ::testing::AllOf(Contains("zoom-0002.png"), Not(Contains("zoom-0003.png"))));
}

TEST(ExportQuestions, AreNeverAboutAFileThatTheSceneReads) {
  User user(example("beam", {"time.duration=0.02"}));
  const std::string mesh = user.folder().write("cloth-0001.obj", "v 0 1 0\nv 0 1 1\nv 1 1 0\nf 1 2 3\n");
  user.window().document().replace(scene_of(
      "cloth",
      "time.duration = 0.05\nmaterial = [{name = 'm'}]\nbody = [{shape = 'mesh', material = 'm', file = '" +
          mesh + "'}]"));
  user.waitUntilIdle();
  user.beginExport("mesh", "cloth.obj");
  EXPECT_THAT(user.find<ExportDialog>().findChild<QLabel*>("error")->text().toStdString(),
              HasSubstr("cloth-0001.obj: the export reads this file"));
}

}  // namespace
}  // namespace warpglass::test
