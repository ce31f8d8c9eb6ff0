#include <QColorDialog>
#include <QInputDialog>
#include <QMenu>
#include <QTest>

#include "compute/io/scene/scene_file.hpp"
#include "tests/support/fractals.hpp"
#include "tests/window/user.hpp"
#include "widgets/forms/field_editor.hpp"
#include "widgets/forms/gradient_editor.hpp"
#include "widgets/forms/parameter_form.hpp"

namespace warpglass::test {
namespace {

Scene smallFractal(const std::string& name) {
  return example(name, {"image.width=240", "image.height=135"});
}

std::string radiusOf(User& user) {
  return user.draft().entry("view").text("radius");
}

BACKEND_SUITE(FractalWindow);

TEST_P(FractalWindow, ALocationIsOpenedExploredBookmarkedAndSaved) {
  User user(example("drape"), GetParam());
  user.drop(user.folder().write("find.kfr",
                                "Re: 0\r\nIm: 1\r\nZoom: 2E40\r\nImageWidth: 320\r\nImageHeight: 180\r\n"));
  waitUntil([&] { return user.draft().type().name == "fractal"; });
  user.waitUntilIdle();
  EXPECT_EQ(radiusOf(user), "1e-40");
  EXPECT_TRUE(user.window().document().path().isEmpty());

  user.turnWheel(user.viewport().pictureArea().center(), 20);
  user.waitUntilIdle();
  const Scene before = user.draft();
  EXPECT_TRUE(before.entry("formula").flag("auto_iterations"));

  user.trigger("go.minibrot");
  waitUntil([&] { return user.draft() != before; });
  user.waitUntilIdle();
  user.screenshot("fractal-minibrot");
  const Scene minibrot = user.draft();
  EXPECT_LT(std::stod(radiusOf(user)), 1e-75);
  EXPECT_EQ(exact_count(minibrot, 159.5, 89.5), minibrot.entry("formula").number("max_iterations"));

  user.trigger("go.bookmark");
  user.find<QInputDialog>().setTextValue("Mine & only");
  user.find<QInputDialog>().accept();
  user.trigger("go.back");
  EXPECT_EQ(user.draft(), before);
  user.trigger("go.forward");
  EXPECT_EQ(user.draft(), minibrot);
  user.type("view.radius", "1");
  user.find<QMenu>("bookmarks").actions().at(0)->trigger();
  EXPECT_EQ(user.draft(), minibrot);

  user.window().document().save(user.folder() / "mine.f3.toml");
  EXPECT_EQ(load_scene(user.folder() / "mine.f3.toml").get("view.center_im"), minibrot.get("view.center_im"));
}

TEST_P(FractalWindow, TenThousandDigitsSurviveTheFormUndoSavingAndThePicture) {
  std::string digits = "-1.";
  for (unsigned state = 1; digits.size() < 10'002;) {
    state = state * 1'664'525 + 1'013'904'223;
    digits += static_cast<char>('1' + (state >> 16) % 9);
  }
  User user(smallFractal("mandelbrot"), GetParam());
  auto* line = user.find<ParameterForm>().reveal("view.center_re")->findChild<QLineEdit*>();
  line->setFocus();
  line->selectAll();
  line->insert(QString::fromStdString(digits));  // as a paste does
  QTest::keyClick(line, Qt::Key_Return);
  user.type("view.radius", "1e-9990");
  user.type("view.center_re", "0");
  user.viewport().setFocus();
  user.press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(user.textAt("view.center_re").toStdString(), digits);

  user.window().document().save(user.folder() / "deep.toml");
  for (const std::string& file : {user.folder() / "deep.toml", user.exportTo("frame", "deep.png"),
                                  user.exportTo("frame", "poster.png", {{"width", 50}, {"height", 70}})}) {
    EXPECT_EQ(load_scene(file).entry("view").text("center_re"), digits) << file;
  }
}

TEST(FractalEditing, TheGradientIsEditedWithTheMouseAndRecoloursThePicture) {
  User user(smallFractal("deep-zoom"));
  user.choose("color.palette", "custom");
  user.waitUntilIdle();
  const QImage before = user.shownPicture();
  const auto stops = [&] { return user.draft().entry("color").numbers("stops"); };
  auto& strip = *user.find<ParameterForm>().reveal("color.stops")->findChild<GradientEditor*>();
  const QPoint at(qRound(strip.xOf(0.42)), 5);

  QTest::mouseClick(&strip, Qt::LeftButton, {}, at);
  ASSERT_EQ(stops().size(), 20);
  EXPECT_NEAR(stops()[16], 0.42, 0.01);
  QTest::mouseDClick(&strip, Qt::LeftButton, {}, at);
  auto& dialog = *strip.findChild<QColorDialog*>();
  dialog.setCurrentColor(Qt::red);
  dialog.accept();
  EXPECT_THAT((Numbers{stops()[17], stops()[18], stops()[19]}), ::testing::ElementsAre(1, 0, 0));
  user.waitUntilIdle();
  user.screenshot("fractal-gradient");
  EXPECT_NE(user.shownPicture(), before);

  QTest::mouseClick(&strip, Qt::RightButton, {}, at);
  user.waitUntilIdle();
  EXPECT_EQ(user.shownPicture(), before);
}

TEST(FractalEditing, ThePointUnderTheCursorPreviewsItsJuliaSetAndLeadsToIt) {
  User user(example("mandelbrot", {"image.width=480", "image.height=270", "formula.julia_preview=true"}));
  user.waitUntilIdle();
  const QRectF area = user.viewport().pictureArea();
  const auto cornerAt = [&](double right, double up) {
    user.hover(area.center() + QPointF(right, -up) * area.height() / 2);
    user.waitUntilIdle();
    const QPoint corner = user.viewport().rect().bottomRight();
    return user.viewport().grab(QRect(corner - QPoint(200, 200), corner)).toImage();
  };
  const QImage ofTheDisc = cornerAt(0.5, 0);
  EXPECT_GT(pictureDifference(cornerAt(0.4, 0.65), ofTheDisc), 3);
  user.screenshot("fractal-preview");

  user.trigger("go.julia");
  waitUntil([&] { return user.draft().entry("formula").text("kind") == "julia"; });
  EXPECT_NEAR(user.draft().entry("formula").number("julia_re"), -0.6 + 0.4 * 1.15, 0.01);
  EXPECT_NEAR(user.draft().entry("formula").number("julia_im"), 0.65 * 1.15, 0.01);
}

}  // namespace
}  // namespace warpglass::test
