#include <QComboBox>
#include <QDockWidget>
#include <QSlider>
#include <QTest>

#include "app/window/view_tabs.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "tests/window/user.hpp"
#include "widgets/forms/outliner.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

/// A brick of 20 × 10 × 4 mm beside a ball. It would take long to run.
Scene brickAndBall() {
  return scene_of("fdtd", R"(
    variables = {reach = "20 mm"}
    grid = {cell = "0.4 mm"}
    time = {duration = "50 ns"}
    object = [{name = "brick", shape = "box", min = [0, 0, 0], max = ["reach", "10 mm", "4 mm"], material = "pec"},
              {name = "ball", shape = "sphere", center = ["40 mm", "5 mm", 0], radius = "5 mm", material = "pec"}]
    source = [{position = ["30 mm", "20 mm", 0], band = ["10 GHz", "20 GHz"]}])");
}

struct Geometry : ::testing::Test {
  Geometry() : user(example("julia", {"image.width=96", "image.height=64"})) {
    user.window().document().replace(brickAndBall(), Start::never);
    user.waitUntilObeyed();
    waitUntil([this] { return !user.geometry().sceneGeometry().bounds_of("object.1").is_empty(); });
    user.trigger("view.top");
  }

  QPointF at(double x, double y) { return user.geometry().camera().project({x / 1000, y / 1000, 0}); }
  QColor colorAt(QPointF point) {
    return user.geometry().grabFramebuffer().pixelColor(
        (point * user.geometry().devicePixelRatioF()).toPoint());
  }
  void dragHandle(int axis, QPointF by) {
    const QPointF grip = user.geometry().handles().value().path(axis).last();
    user.drag(grip, grip + by);
    user.waitUntilObeyed();
  }
  const std::string& selection() { return user.find<Outliner>().selection(); }

  User user;
};

TEST_F(Geometry, AClickSelectsAndHighlightsWhatIsUnderIt) {
  const QColor plain = colorAt(at(3, 2));
  EXPECT_NE(plain, colorAt(at(27, 2)));
  user.clickAt(at(3, 2));
  EXPECT_EQ(selection(), "object.0");
  EXPECT_NE(colorAt(at(3, 2)), plain);
  user.screenshot("geometry-selected");
  user.clickAt(at(42, 7));
  EXPECT_EQ(selection(), "object.1");
  EXPECT_EQ(colorAt(at(3, 2)), plain);
  user.clickAt(at(30, 20));
  EXPECT_EQ(selection(), "source.0");
}

TEST_F(Geometry, HandlesMoveSizeAndTurnInUndoableStepsAndStartNoRun) {
  user.select("object.0");
  user.trigger("snap.1 mm");
  dragHandle(0, at(3.1, 0) - at(0, 0));
  EXPECT_EQ(user.textAt("object.0.min"), "3 mm, 0, 0");
  EXPECT_EQ(user.textAt("object.0.max"), "reach + 3 mm, 10 mm, 4 mm");

  user.select("object.1");
  user.trigger("tool.size");
  dragHandle(0, at(3, 0) - at(0, 0));
  EXPECT_GT(std::get<double>(user.draft().get("object.1.radius")), 0.005);

  user.select("object.0");
  user.trigger("tool.turn");
  user.screenshot("geometry-turn");
  const QPointF centre = at(13, 5);
  const QPolygonF ring = user.geometry().handles().value().path(2);
  const QPointF arm = ring[ring.size() / 8] - centre;
  user.drag(centre + arm, centre + QPointF(arm.y(), -arm.x()));
  user.waitUntilObeyed();
  const Entry brick = user.draft().entry("object", 0);
  EXPECT_NEAR(length(brick.vector("max") - brick.vector("min") - Vec3d{0.01, 0.02, 0.004}), 0, 1e-12);

  EXPECT_TRUE(user.status().editing);
  EXPECT_EQ(user.window().document().history().count(), 3);
  user.window().document().history().setIndex(0);
  EXPECT_EQ(user.draft(), brickAndBall());
}

TEST_F(Geometry, ItemsAreDuplicatedHiddenAndDeletedByTheirKeys) {
  user.select("object.1");
  user.geometry().setFocus();
  user.press(Qt::Key_D, Qt::ShiftModifier);
  EXPECT_EQ(selection(), "object.2");
  EXPECT_EQ(user.textAt("object.2.radius"), "5 mm");
  user.geometry().setFocus();
  user.press(Qt::Key_Delete);
  EXPECT_EQ(user.draft(), brickAndBall());

  user.select("object.0");
  user.press(Qt::Key_H);
  waitUntil([&] { return user.geometry().sceneGeometry().bounds_of("object.0").is_empty(); });
  EXPECT_TRUE(user.draft().has_same_results(brickAndBall()));
  user.press(Qt::Key_Z, Qt::ControlModifier);
  waitUntil([&] { return !user.geometry().sceneGeometry().bounds_of("object.0").is_empty(); });
}

TEST_F(Geometry, TheRulerSnapsToCorners) {
  user.trigger("tool.ruler");
  user.clickAt(at(0, 0) + QPointF(2, -2));
  user.clickAt(at(20, 10) + QPointF(-2, 2));
  EXPECT_THAT(user.geometry().reading().toStdString(), ::testing::StartsWith("22.36"));
  user.trigger("layer.grid");
  user.screenshot("geometry-ruler");
}

TEST_F(Geometry, ACuttingPlaneHidesWhatIsBeyondItFromTheEyeAndTheMouse) {
  const QColor empty = colorAt(at(27, 2));
  user.find<QComboBox>("cut.axis").setCurrentIndex(1);
  EXPECT_NE(colorAt(at(3, 2)), empty);
  EXPECT_EQ(colorAt(at(42, 7)), empty);
  user.clickAt(at(42, 7));
  EXPECT_NE(selection(), "object.1");
}

TEST_F(Geometry, AVariableRedrawsWhatUsesItAndAWrongUnitIsRefused) {
  user.type("variables.reach", "1 in");
  waitUntil([&] { return user.geometry().sceneGeometry().bounds_of("object.0").high.x == 0.0254; });
  user.type("object.1.radius", "2 GHz");
  EXPECT_THAT(user.errorAt("object.1.radius").toStdString(), HasSubstr("it is a frequency"));
  user.screenshot("geometry-wrong-unit");
  user.type("object.1.radius", "reach / 10");
  user.type("title", "Two <things>");
  const Scene saved = parse_scene(scene_to_toml(user.draft()), "saved");
  EXPECT_EQ(saved.get("object.1.radius"), Value(0.00254));
  EXPECT_EQ(saved.entry("object", 1).expression("radius"), "reach / 10");
  EXPECT_EQ(saved.title, "Two <things>");
}

TEST(Templates, EachOpensWithoutAnErrorAndEveryKindOfItemCanBeAddedAndDrawn) {
  User user(example("julia", {"image.width=96", "image.height=64"}));
  for (const Scene& scene : template_scenes()) {
    SCOPED_TRACE(scene.title);
    user.startFrom(scene.title.c_str());
    EXPECT_EQ(user.draft().title, scene.title);
    EXPECT_EQ(user.banner("inputBanner") + user.banner("runBanner"), "");
    user.screenshot("template-" + QString::fromStdString(scene.title));
    user.trigger("page.geometry");
    user.screenshot("geometry-" + QString::fromStdString(scene.title));
    for (QAction* add : user.window().findChildren<QAction*>(QRegularExpression("^add\\."))) {
      add->trigger();
      user.geometry().repaint();
      user.window().document().history().undo();
    }
    EXPECT_EQ(user.draft(), scene);
  }
}

BACKEND_SUITE(FieldInSpace);

TEST_P(FieldInSpace, SlicesAndVolumesSitAmongTheShapes) {
  User user(example("cavity", {"grid.cell=0.004", "time.duration=2e-9"}), GetParam());
  user.waitUntilIdle();
  user.trigger("page.geometry");
  user.trigger("layer.field");
  user.waitUntilIdle();
  const QImage bare = user.geometry().grabFramebuffer();
  user.trigger("layer.field");
  QImage last = bare;
  for (const char* layout : {"all", "slice", "volume"}) {
    user.choose("view.layout", layout);
    ASSERT_EQ(user.draft().get("view.layout"), Value(layout));
    user.waitUntilIdle();
    const QImage shown = user.geometry().grabFramebuffer();
    EXPECT_GT(std::min(pictureDifference(shown, bare), pictureDifference(shown, last)), 0.5) << layout;
    user.screenshot(QString("space-%1-%2").arg(layout, backend_name(GetParam()).data()));
    last = shown;
  }
  EXPECT_EQ(user.status().error, "");
}

TEST(Layout, AResetGivesEveryDockRoomAndItLasts) {
  const Scene scene = example("julia", {"image.width=96", "image.height=64"});
  const auto expectRoom = [](User& user) {
    QTest::qWait(50);
    for (const char* name : {"examplesDock", "parametersDock", "timingsDock", "resultsDock"}) {
      const auto& dock = user.find<QDockWidget>(name);
      EXPECT_TRUE(dock.isVisible() && !dock.isFloating() && dock.width() > 150 && dock.height() > 180)
          << name;
    }
    EXPECT_GT(user.viewport().width(), 1366 / 2);
    EXPECT_GT(user.viewport().height(), 768 / 2);
  };
  {
    User user(scene);
    user.find<QDockWidget>("parametersDock").setFloating(true);
    user.find<QDockWidget>("resultsDock").close();
    user.trigger("resetLayout");
    expectRoom(user);
    user.window().close();
  }
  User later(scene, Backend::cpu, User::Settings::kept);
  expectRoom(later);
}

}  // namespace
}  // namespace warpglass::test
