#include <QAction>
#include <QDockWidget>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTest>
#include <QTextBrowser>
#include <filesystem>

#include "app/profile/profile_view.hpp"
#include "app/profile/timeline_view.hpp"
#include "compute/lab/profile/analysis/analysis.hpp"
#include "compute/lab/profile/report/profile_folder.hpp"
#include "compute/lab/profile/source_files.hpp"
#include "tests/support/kernel_files.hpp"
#include "tests/support/slow_programs.hpp"
#include "tests/window/user.hpp"
#include "widgets/plots/timing_plot.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

std::string findingsShown(User& user) {
  return user.find<QTextBrowser>("profileFindings").toPlainText().toStdString();
}

std::string lineShown(User& user) {
  QTextCursor cursor = user.find<QPlainTextEdit>("profileSource").textCursor();
  cursor.select(QTextCursor::LineUnderCursor);
  return cursor.selectedText().toStdString();
}

void waitForProfile(User& user) {
  waitUntil([&] { return user.find<QAction>("profile.run").isEnabled(); });
}

TEST(Profiler, ASavedProfileOpensWithItsSourceAndATimelineThatZooms) {
  User user(example("julia"));
  lab::profiler::Profile profile = lab::profiler::analyze(recorded_program("both-ways"));
  lab::profiler::add_excerpts(profile);
  OutputSet output(lab::profiler::plan_profile_folder(user.folder() / "saved"));
  lab::profiler::save_profile(profile, nullptr, output);

  user.drop(user.folder() / "saved/profile.json");
  waitUntil([&] { return user.window().findChild<ProfileView*>() != nullptr; });
  EXPECT_THAT(findingsShown(user), HasSubstr("Keep it on the GPU"));
  EXPECT_THAT(lineShown(user), HasSubstr("// both-ways"));
  EXPECT_FALSE(user.find<QAction>("profile.run").isEnabled()) << "a file's command is never offered";
  EXPECT_EQ(user.window().size(), QSize(1366, 768));
  user.screenshot("profile");

  auto& timeline = user.find<TimelineView>();
  const auto span = [&] { return timeline.shownTimes().second - timeline.shownTimes().first; };
  const double opening = span();
  EXPECT_NEAR(opening / (profile.seconds / profile.frames), 3, 1);
  QTest::keyClick(&timeline, Qt::Key_Plus);
  EXPECT_LT(span(), opening);
  QTest::keyClick(&timeline, Qt::Key_Home);
  EXPECT_GT(span(), profile.seconds);

  user.trigger("lab");
  EXPECT_FALSE(user.find<ProfileView>().isVisible());
  user.trigger("lab");
  EXPECT_TRUE(user.find<QDockWidget>("parametersDock").isVisible());
}

TEST(Profiler, ADroppedProgramRunsOnlyOnRunAndInItsOwnFolder) {
  SKIP_WITHOUT_NVRTC();
  User user(example("julia"));
  const std::string script =
      user.folder().write("job", "#!/bin/sh\necho \"<b>$2\"; touch ran; exec sleep 100\n");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  user.drop(script);
  waitUntil([&] { return user.window().findChild<ProfileView*>() != nullptr; });
  EXPECT_FALSE(user.find<ProfileView>().session().isRunning());

  user.find<QLineEdit>("arguments").setText("one \"two words\"");
  user.press(Qt::Key_F5);
  waitUntil([&] { return std::filesystem::exists(user.folder() / "ran"); });
  user.trigger("profile.stop");
  waitForProfile(user);
  EXPECT_THAT(user.find<QPlainTextEdit>("programOutput").toPlainText().toStdString(),
              HasSubstr("<b>two words"));
  EXPECT_THAT(findingsShown(user), HasSubstr("no call of CUDA"));

  user.find<QLineEdit>("program").setText("/missing");
  user.trigger("profile.run");
  waitForProfile(user);
  EXPECT_THAT(user.banner("profileBanner").toStdString(), HasSubstr("could not be run"));
}

TEST(Profiler, PlotsAProgramLiveAndThenNamesItsFault) {
  SKIP_WITHOUT_GPU();
  User user(example("julia"));
  user.drop(std::filesystem::absolute("tests/programs/slow.cu"));
  waitUntil([&] { return user.window().findChild<ProfileView*>() != nullptr; });
  user.find<QLineEdit>("arguments").setText("by-columns 100000000");
  user.trigger("profile.run");
  const auto* plot = user.find<ProfileView>().findChild<TimingPlot*>();
  waitUntil([&] { return plot->frames().size() > 15; });
  EXPECT_NE(plot->frames().back().find("scale_matrix"), nullptr);
  user.screenshot("profile-live");
  user.trigger("profile.stop");
  waitForProfile(user);
  EXPECT_THAT(findingsShown(user), HasSubstr("is not coalesced"));
  EXPECT_THAT(lineShown(user), HasSubstr("// by-columns"));
  user.screenshot("profile-kernel");
}

}  // namespace
}  // namespace warpglass::test
