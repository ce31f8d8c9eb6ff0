#include <QSlider>
#include <QTest>

#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "tests/window/user.hpp"

namespace warpglass::test {
namespace {

/// Seen from above, and weightless, so that only the mouse moves it.
Scene floating_cloth() {
  return scene_of("cloth", R"(
time = {step = 0.05, duration = 0.2}
solver.substeps = 2
forces = {gravity = [0, 0, 0], damping = 10}
material = [{name = "cotton"}]
body = [{origin = [-0.5, 0, -0.5], vertices = [7, 7], material = "cotton"}]
collider = [{shape = "plane", point = [0, -0.1, 0]}]
view = {azimuth_degrees = 0, elevation_degrees = 89, real_time = false})");
}

TEST(ClothInTheWindow, APinnedVertexIsSavedWithTheSceneAndHoldsInAFreshRun) {
  User user(floating_cloth());
  user.waitUntilIdle();
  user.clickAt(user.viewport().pictureArea().center());
  waitUntil([&] { return user.draft().count("pin") == 1; });
  Scene saved = parse_scene(scene_to_toml(user.draft()), "saved");
  apply_override(saved, "forces.gravity=[0, -9.81, 0]");
  const std::vector<Vec3d> positions = finish(saved, Backend::cpu).vectors("/positions");
  EXPECT_LT(length(positions.at(24)), 1e-6);
  EXPECT_LT(positions.at(0).y, -0.01);

  user.window().document().history().undo();
  EXPECT_EQ(user.draft().count("pin"), 0);
}

TEST(ClothInTheWindow, FitBringsItBackIntoView) {
  User user(floating_cloth());
  user.waitUntilIdle();
  const QImage whole = user.shownPicture();
  user.turnWheel({40, 40}, 12);
  user.waitUntilIdle();
  ASSERT_GT(pictureDifference(user.shownPicture(), whole), 5);
  user.trigger("fit");
  user.waitUntilIdle();
  EXPECT_LT(pictureDifference(user.shownPicture(), whole), 0.5);
}

BACKEND_SUITE(ClothInHand);

TEST_P(ClothInHand, IsDraggedPinnedScrubbedAndExported) {
  User user(floating_cloth(), GetParam());
  user.waitUntilIdle();
  const QImage before = user.shownPicture();
  const QPoint from = user.viewport().pictureArea().center().toPoint();
  const QPoint to = from + QPoint(60, 0);
  const auto reads = [&](QPoint at, const char* start, const char* end) {
    user.hover(at);
    const auto is_read = [&] {
      return user.viewport().reading().startsWith(start) && user.viewport().reading().endsWith(end);
    };
    EXPECT_TRUE(QTest::qWaitFor(is_read, 20'000)) << start << ": " << user.viewport().reading().toStdString();
  };
  reads(from, "vertex 24", "m/s");

  QTest::mousePress(&user.viewport(), Qt::LeftButton, {}, from);
  QTest::mouseMove(&user.viewport(), to);
  waitUntil([&] { return user.status().progress.steps > 40; });
  QTest::mouseRelease(&user.viewport(), Qt::LeftButton, {}, to);
  user.waitUntilIdle();
  EXPECT_EQ(user.textAt("view.azimuth_degrees"), "0°");
  reads(to, "vertex 24 at 0.", "m/s");

  QTest::mouseClick(&user.viewport(), Qt::LeftButton, {}, to);
  user.waitUntilIdle();
  reads(to, "vertex 24", "pinned");
  QTest::mouseClick(&user.viewport(), Qt::LeftButton, {}, to);
  user.waitUntilIdle();
  reads(to, "vertex 24", "m/s");
  EXPECT_GT(pictureDifference(user.shownPicture(), before), 2);

  const std::int64_t steps = user.status().progress.steps;
  EXPECT_EQ(user.find<QSlider>("scrub").value(), steps);
  user.find<QSlider>("scrub").setValue(0);
  user.waitUntilIdle();
  reads(from, "vertex 24 at 0, 0, 0", "m/s");
  EXPECT_LT(pictureDifference(user.shownPicture(), before), 0.5);
  EXPECT_EQ(user.status().progress.steps, steps);

  EXPECT_EQ(read_file(user.exportTo("mesh", "moved.pc2")).size(), 32 + (steps + 1) * 49 * 12);
  EXPECT_THAT(user.folder().names(), ::testing::Contains("moved-0000.obj"));

  user.choose("view.color", "strain");
  user.waitUntilIdle();
  EXPECT_GT(pictureDifference(user.shownPicture(), before), 10);
  user.screenshot("cloth-in-hand");
}

}  // namespace
}  // namespace warpglass::test
