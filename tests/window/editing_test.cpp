#include <QAbstractButton>
#include <QApplication>
#include <QDockWidget>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QScrollArea>
#include <QScrollBar>
#include <QSlider>
#include <QTest>
#include <QTimer>

#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "tests/window/user.hpp"
#include "widgets/forms/field_editor.hpp"
#include "widgets/forms/parameter_form.hpp"
#include "widgets/gallery.hpp"
#include "widgets/plots/timing_plot.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

Scene smallFractal() {
  return example("mandelbrot", {"image.width=320", "image.height=200"});
}

Scene smallField(const Overrides& more = {}) {
  Scene scene =
      example("cavity", {"grid.size=[0.04, 0.032, 0.02]", "source.0.position=[0.01, 0.004, 0]",
                         "monitor.0.position=[0, 0, 0]", "time.duration=1e-9", "view.steps_per_second=0"});
  for (const std::string& change : more) {
    apply_override(scene, change);
  }
  return scene;
}

TEST(Editing, TypingReachesThePictureAndUndoTakesItBack) {
  User user(smallFractal());
  user.waitUntilIdle();
  const QImage before = user.shownPicture();
  user.type("view.radius", "2.5e-1");
  user.waitUntilIdle();
  const QImage after = user.shownPicture();
  EXPECT_GT(pictureDifference(after, before), 20);
  EXPECT_TRUE(user.window().isWindowModified());

  user.press(Qt::Key_Z, Qt::ControlModifier);
  user.waitUntilIdle();
  EXPECT_EQ(user.textAt("view.radius"), "1.15");
  EXPECT_TRUE(user.shownPicture() == before);
  EXPECT_FALSE(user.window().isWindowModified());

  user.press(Qt::Key_Y, Qt::ControlModifier);
  user.waitUntilIdle();
  EXPECT_TRUE(user.shownPicture() == after);
}

TEST(Editing, BadValuesStayInTheFormWhileTheLastGoodSceneRuns) {
  User user(smallField());
  user.waitUntilIdle();
  const QImage good = user.shownPicture();
  const int framesBefore = user.framesShown();
  user.type("time.duration", "soon");
  user.type("source.0.amplitude", "nan");
  user.waitUntilIdle();
  user.screenshot("bad-values");
  EXPECT_EQ(user.textAt("time.duration"), "soon");
  EXPECT_THAT(user.errorAt("time.duration").toStdString(), HasSubstr("expected a number"));
  EXPECT_THAT(user.errorAt("source.0.amplitude").toStdString(), HasSubstr("not nan"));
  EXPECT_THAT(user.banner("inputBanner").toStdString(), HasSubstr("time.duration"));

  user.type("time.duration", "1e-12");
  user.type("grid.cell", "2e-6");
  user.type("source.0.amplitude", "1");
  user.waitUntilIdle();
  EXPECT_THAT(user.errorAt("grid.cell").toStdString(), HasSubstr("TB"));
  EXPECT_EQ(user.framesShown(), framesBefore);
  EXPECT_LT(pictureDifference(user.shownPicture(), good), 1.5);  // the banner has made it smaller

  user.type("grid.cell", "4e-3");
  user.waitUntilIdle();
  EXPECT_EQ(user.banner("inputBanner"), "");
  EXPECT_EQ(user.textAt("time.duration"), "1 ps");
  EXPECT_EQ(user.status().progress.total_steps, 1);
}

TEST(Editing, ListsGrowShrinkAndFollowARename) {
  User user(smallField());
  user.trigger("add.material");
  user.type("material.0.permittivity", "9");
  user.trigger("add.object.sphere");
  user.choose("object.0.shape", "box");
  user.type("object.0.max", "0.01 0.012 0.01");
  user.type("material.0.name", "<b>glass</b>");
  user.choose("view.component", "permittivity");
  user.waitUntilIdle();
  EXPECT_EQ(user.draft().get("object.0.material"), Value("<b>glass</b>"));
  EXPECT_FALSE(user.find<ParameterForm>().reveal("object.0.radius")->isVisible());
  user.hover(user.viewport().pictureArea().center());
  waitUntil([&] { return user.viewport().reading().startsWith("Permittivity = 9 "); });

  user.select("material.0");
  user.trigger("item.delete");
  EXPECT_THAT(user.errorAt("object.0.material").toStdString(), HasSubstr("no material is named"));
  user.select("object.0");
  user.trigger("item.delete");
  EXPECT_TRUE(user.window().document().diagnostics().empty());
}

TEST(Editing, ASliderDragIsOneUndoStepAndDoesNotRestartTheRun) {
  User user(smallField());
  user.waitUntilIdle();
  user.press(Qt::Key_F6);
  user.waitUntilIdle();
  auto* slider = user.find<ParameterForm>().reveal("view.position")->findChild<QSlider*>();
  slider->setSliderDown(true);
  for (const int tick : {600, 400, 250}) {
    slider->setSliderPosition(tick);
  }
  slider->setSliderDown(false);
  user.waitUntilIdle();
  EXPECT_EQ(user.textAt("view.position"), "0.25");
  EXPECT_EQ(user.window().document().history().count(), 1);
  EXPECT_EQ(user.status().progress.steps, 1);
}

TEST(Editing, SpaceWorksAFocusedCheckBox) {
  User user(smallFractal());
  user.find<ParameterForm>().reveal("color.smooth")->setFocus();
  user.press(Qt::Key_Space);
  EXPECT_EQ(user.draft().get("color.smooth"), Value(false));
}

TEST(Transport, PausesStepsResetsAndRepeats) {
  User user(smallField({"view.steps_per_second=60", "time.duration=1e-6"}));
  waitUntil([&] { return user.status().progress.steps > 0; });
  user.press(Qt::Key_Space);
  user.waitUntilIdle();
  const std::int64_t paused = user.status().progress.steps;
  user.press(Qt::Key_F6);
  user.press(Qt::Key_F6);
  user.waitUntilIdle();
  EXPECT_EQ(user.status().progress.steps, paused + 2);
  user.press(Qt::Key_F7);
  user.waitUntilIdle();
  EXPECT_EQ(user.status().progress.steps, 0);
  user.press(Qt::Key_F5);
  waitUntil([&] { return user.status().progress.steps > 0; });

  user.window().document().replace(smallFractal());
  user.press(Qt::Key_F8);
  user.waitUntilObeyed();
  waitUntil([&] { return user.find<TimingPlot>().frames().size() > 10; });
  EXPECT_NE(user.find<TimingPlot>().frames().back().find("iterate"), nullptr);
}

TEST(Transport, ADivergedRunSaysSoAndAnEditRevivesIt) {
  User user(smallField());
  user.type("time.courant", "1.5");
  user.waitUntilIdle();
  EXPECT_THAT(user.banner("runBanner").toStdString(), HasSubstr("diverged"));
  user.type("time.courant", "0.9");
  user.waitUntilIdle();
  EXPECT_EQ(user.banner("runBanner"), "");
  EXPECT_TRUE(user.status().progress.finished());
}

TEST(Navigation, ZoomingKeepsTheValueUnderTheCursorAndDraggingCarriesIt) {
  for (const Scene& scene : {example("mandelbrot", {"image.width=640", "image.height=400"}), smallField()}) {
    User user(scene);
    user.waitUntilIdle();
    user.shownPicture();
    const auto readingAt = [&](QPointF point) {
      user.waitUntilIdle();
      user.hover(point);
      QApplication::processEvents();
      // A fractal's pixels move as it zooms, so only its count is compared.
      return user.viewport().reading().section(':', -1);
    };
    const QRectF area = user.viewport().pictureArea();
    const QPointF point = area.topLeft() + QPointF(0.23 * area.width(), 0.28 * area.height());
    const QString reading = readingAt(point);
    ASSERT_NE(reading, "");
    user.turnWheel(point, 6);
    EXPECT_EQ(readingAt(point), reading);
    user.drag(point, point + QPointF(280, 190));
    EXPECT_EQ(readingAt(point + QPointF(280, 190)), reading);
    EXPECT_NE(readingAt(point - QPointF(100, 100)), reading);
  }
}

TEST(Navigation, DraggingOrbitsAndShiftWheelMovesASlice) {
  User user(example("chessboard", {"image.width=64", "image.height=36"}));
  const auto offset = [&] {
    return user.draft().entry("camera").vector("position") - user.draft().entry("camera").vector("look_at");
  };
  const Vec3d before = offset();
  user.drag({300, 200}, {380, 200});
  EXPECT_NEAR(length(offset()), length(before), 1e-3);
  EXPECT_LT(cross(before, offset()).y, -1);  // the scene turns with the hand
  EXPECT_FALSE(user.window().isWindowModified());

  user.window().document().replace(example("drape", {"body.0.vertices=[9, 9]", "time.duration=0.02"}));
  user.waitUntilIdle();
  const QImage front = user.shownPicture();
  user.hover(user.viewport().pictureArea().center() - QPointF(0, 150));
  waitUntil([&] { return user.viewport().reading().startsWith("vertex "); });
  user.drag({300, 200}, {380, 260});
  user.waitUntilIdle();
  EXPECT_GT(pictureDifference(user.shownPicture(), front), 5);

  user.window().document().replace(smallField());
  user.turnWheel({300, 200}, -2, Qt::ShiftModifier);
  EXPECT_EQ(user.textAt("view.position"), "0.55");
}

TEST(Files, DropEditSaveAndReopenFromTheRecentList) {
  User user(smallFractal());
  const std::string path = user.folder().write("a & b.toml", scene_to_toml(smallField()));
  user.drop(path);
  EXPECT_EQ(user.draft().type().name, "fdtd");

  auto* line = user.find<ParameterForm>().reveal("time.duration")->findChild<QLineEdit*>();
  line->selectAll();
  QTest::keyClicks(line, "2e-9");  // and no Enter
  user.press(Qt::Key_S, Qt::ControlModifier);
  EXPECT_EQ(load_scene(path).get("time.duration"), Value(2e-9));

  user.pick("julia");
  EXPECT_EQ(user.draft().title, "Julia spirals");
  user.find<QMenu>("recent").actions().front()->trigger();
  user.waitUntilObeyed();
  EXPECT_EQ(user.textAt("time.duration"), "2 ns");
}

TEST(Files, ABadFileOrASecondThoughtLosesNoEdit) {
  User user(smallFractal());
  user.type("formula.max_iterations", "77");
  user.drop(user.folder().write("bad.toml", "format = 1\nsimulation = 'fdtd'\n[grid]\ncel = 1"));
  EXPECT_THAT(user.banner("inputBanner").toStdString(), HasSubstr("bad.toml:4: grid.cel: unknown key"));
  answerNextQuestion(QMessageBox::Cancel);
  user.pick("julia");
  EXPECT_EQ(user.textAt("formula.max_iterations"), "77");
  answerNextQuestion(QMessageBox::Discard);
  user.pick("julia");
  EXPECT_EQ(user.textAt("formula.max_iterations"), "2000");
}

TEST(Looks, TheLayoutAndThemeAreRemembered) {
  {
    User user(smallFractal());
    user.window().addDockWidget(Qt::LeftDockWidgetArea, &user.find<QDockWidget>("parametersDock"));
    user.trigger("lightTheme");
    user.window().close();
  }
  User user(smallFractal(), Backend::cpu, User::Settings::kept);
  EXPECT_EQ(user.window().dockWidgetArea(&user.find<QDockWidget>("parametersDock")), Qt::LeftDockWidgetArea);
  EXPECT_GT(user.window().palette().color(QPalette::Window).lightness(), 200);
}

TEST(Looks, EveryExampleHasAThumbnailAndFitsASmallScreenUnclipped) {
  User user(smallFractal());
  for (const Example& each : examples()) {
    SCOPED_TRACE(each.name);
    EXPECT_FALSE(user.find<Gallery>().itemOf(each.name.c_str())->icon().isNull());
    const int frames = user.framesShown();
    user.pick(each.name.c_str());
    waitUntil([&] { return user.framesShown() > frames; });
    user.press(Qt::Key_F6);
    user.waitUntilIdle();
    QTest::qWait(30);  // for the layouts
    EXPECT_EQ(user.draft().source, each.name);
    EXPECT_EQ(user.window().size(), QSize(1366, 768));
    EXPECT_FALSE(user.find<ParameterForm>().findChild<QScrollArea*>()->horizontalScrollBar()->isVisible());
    for (const QLabel* label : user.window().findChildren<QLabel*>()) {
      if (label->isVisible() && !label->wordWrap()) {
        EXPECT_GE(label->width(), label->fontMetrics().horizontalAdvance(label->text()))
            << label->text().toStdString();
      }
    }
  }
}

}  // namespace
}  // namespace warpglass::test
