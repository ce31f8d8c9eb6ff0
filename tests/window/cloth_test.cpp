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

TEST(ClothInTheWindow, AStartThatCannotBeUntangledIsMarkedUntilItIsMended) {
  Scene scene = floating_cloth();
  apply_override(scene,
                 "body.1={origin = [0.03, -0.09, -0.4], size = [0.6, 0.8], vertices = [9, 9], rotate = [0, "
                 "0, 90], material = 'cotton'}");
  apply_override(scene, "body.0.origin=[-0.5, 0.2, -0.5]");
  User user(scene);
  waitUntil([&] { return !user.status().error.isEmpty(); });
  EXPECT_THAT(user.status().error.toStdString(), ::testing::HasSubstr("cannot be untangled near"));
  const auto isMarked = [&] {
    const QImage image = user.geometry().grabFramebuffer();
    for (int i = 0; i < image.width() * image.height(); ++i) {
      const QColor color = image.pixelColor(i % image.width(), i / image.width());
      if (color.green() < 40 && color.red() > 120 && color.blue() > 100) {
        return true;
      }
    }
    return false;
  };
  waitUntil([&] { return user.geometry().isVisible(); });
  EXPECT_TRUE(isMarked());
  user.screenshot("cloth-tangled");

  user.type("body.0.origin", "-0.5, 0.8, -0.5");
  waitUntil([&] { return user.status().error.isEmpty(); });
  EXPECT_FALSE(isMarked());
}

TEST(ClothInTheWindow, TheDressIsSewnAndExportedWithItsFigure) {
  User user(example(
      "dress", {"body.0.spacing=0.05", "body.1.spacing=0.05", "time.duration=0.7", "view.real_time=false"}));
  user.waitUntilIdle();
  user.screenshot("cloth-dress");
  user.exportTo("mesh", "dress.pc2");
  EXPECT_THAT(user.folder().names(),
              ::testing::IsSupersetOf({"dress.pc2", "dress_colliders.pc2", "dress_colliders-0000.obj"}));
  user.press(Qt::Key_1, Qt::ControlModifier);
  user.select("seam.0");
  user.screenshot("cloth-seams");
  EXPECT_FALSE(user.geometry().sceneGeometry().bounds_of("seam.0").is_empty());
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
