#include "app/document/recovery.hpp"

#include <QApplication>
#include <QDir>
#include <QProcess>
#include <QPushButton>
#include <QTest>
#include <csignal>

#include "compute/io/scene/scene_file.hpp"
#include "tests/window/user.hpp"

namespace warpglass::test {
namespace {

class AfterACrash : public ::testing::Test {
 protected:
  QString folder() const { return (state / "warpglass/unsaved").c_str(); }
  int copies() const { return static_cast<int>(QDir(folder()).entryList({"*.toml"}).size()); }

  /// Starts the real program, zooms in with a key, and signals it. Returns its exit status, or -1.
  int zoomAndSignal(int signal) {
    QProcess program;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("XDG_STATE_HOME", state.path().c_str());
    program.setProcessEnvironment(environment);
    program.start(program_under_test().c_str(), {file.c_str(), "--backend", "cpu"});
    waitUntil([&] {
      QProcess::execute("xdotool", {"search", "--name", "mine", "windowfocus", "key", "plus"});
      return QTest::qWaitFor([&] { return copies() == 1; }, 1000);
    });
    kill(static_cast<pid_t>(program.processId()), signal);
    program.waitForFinished();
    return program.exitStatus() == QProcess::NormalExit ? program.exitCode() : -1;
  }

  static void answer(User& user, const QString& text) {
    for (QAbstractButton* button : user.find<QMessageBox>("recovery").buttons()) {
      if (button->text() == text) {
        button->click();
      }
    }
    QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  }

  ScratchFolder state;
  std::string file = state.write(
      "mine.toml", "format = 1\nsimulation = 'fractal'\nimage = {width = 60, height = 40}\nview.radius = 2");
};

TEST_F(AfterACrash, TheNextStartOffersTheUnsavedScene) {
  EXPECT_EQ(zoomAndSignal(SIGKILL), -1);
  User user(example("cavity"));
  {
    Recovery recovery(user.window().document(), folder());
    recovery.offer(&user.window());
    EXPECT_THAT(user.find<QMessageBox>("recovery").text().toStdString(), ::testing::HasSubstr("mine.toml"));
    answer(user, "Ask &Next Time");
    recovery.offer(&user.window());
    answer(user, "&Restore");
    EXPECT_LT(std::stod(user.draft().entry("view").text("radius")), 2);
    EXPECT_TRUE(user.window().isWindowModified());
    EXPECT_EQ(copies(), 1) << "it is still unsaved";

    Document other(example("julia"), Backend::cpu);
    Recovery(other, folder()).offer(&user.window());
    EXPECT_EQ(user.window().findChild<QMessageBox*>(), nullptr) << "a running program's copy is not offered";

    user.trigger("save");
    waitUntil([&] { return copies() == 0; });
  }
  EXPECT_EQ(load_scene(file), user.draft());
  EXPECT_TRUE(QDir(folder()).isEmpty());
}

TEST_F(AfterACrash, CtrlCKeepsItTooAndItCanBeDiscarded) {
  EXPECT_EQ(zoomAndSignal(SIGINT), 130);
  User user(example("cavity"));
  Recovery recovery(user.window().document(), folder());
  recovery.offer(&user.window());
  answer(user, "&Discard");
  EXPECT_EQ(copies(), 0);
  EXPECT_EQ(user.draft().type().name, "fdtd");
}

}  // namespace
}  // namespace warpglass::test
