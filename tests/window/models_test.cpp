#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTest>

#include "compute/io/image/exr.hpp"
#include "tests/support/models.hpp"
#include "tests/window/user.hpp"
#include "widgets/forms/field_editor.hpp"
#include "widgets/forms/named_values_form.hpp"
#include "widgets/forms/parameter_form.hpp"
#include "widgets/plots/result_plot.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

BACKEND_SUITE(RayTracerWindow);

TEST_P(RayTracerWindow, ADroppedModelIsShownInEachViewAndExportedAsOpenExr) {
  User user(example("mandelbrot"), GetParam());
  user.drop(user.folder().write("shed.obj", "mtllib gone.mtl\n" + std::string(cube_obj)));
  waitUntil([&] { return user.draft().type().name == "raytracer"; });
  user.type("image.width", "320");
  user.type("image.height", "180");
  user.type("render.samples", "16");
  user.waitUntilIdle();
  EXPECT_THAT(user.banner("warningBanner").toStdString(), HasSubstr("gone.mtl is missing"));

  QComboBox& chooser = *user.find<ResultPlot>().findChild<QComboBox*>();
  emit chooser.activated(chooser.findText("Noise against time"));
  user.waitUntilIdle();
  EXPECT_THAT(read_file(user.exportTo("results", "noise.csv")), HasSubstr("Tracing time (s)"));

  std::vector<QImage> shown{user.shownPicture()};
  for (const char* view : {"normals", "albedo", "depth", "cost"}) {
    user.choose("render.view", view);
    user.waitUntilIdle();
    user.screenshot(QString("model-") + view);
    EXPECT_THAT(shown, ::testing::Not(::testing::Contains(user.shownPicture()))) << view;
    shown.push_back(user.shownPicture());
  }

  const LinearPicture picture =
      read_exr(user.exportTo("radiance", "shed.exr", {{"width", 64}, {"height", 36}}));
  EXPECT_EQ(picture.width, 64);
  EXPECT_FLOAT_EQ(picture.pixels.back().z,
                  static_cast<float>(user.draft().entry("environment").vector("horizon").z));
  EXPECT_TRUE(user.window().document().path().isEmpty());
}

TEST_P(RayTracerWindow, AClickedFieldIsEditedAsItIsTypedAndAMistakeIsPointedAt) {
  User user(example("sculptures", {"image.width=160", "image.height=90", "render.samples=2"}), GetParam());
  user.waitUntilIdle();
  const QImage before = user.shownPicture();
  auto& editor = *user.find<ParameterForm>().reveal("object.0.distance")->findChild<QPlainTextEdit*>();
  const QRectF area = user.viewport().pictureArea();
  QTest::mouseClick(&user.viewport(), Qt::LeftButton, {},
                    (area.center() + QPointF(0.32 * area.width(), -0.1 * area.height())).toPoint());
  waitUntil([&] { return editor.toPlainText().contains("stem"); });

  editor.selectAll();
  QTest::keyClicks(&editor, "box(p, 0.5");
  waitUntil([&] { return !user.window().document().diagnostics().empty(); });
  EXPECT_THAT(user.errorAt("object.2.distance").toStdString(),
              HasSubstr("column 4: this bracket is never closed"));
  user.screenshot("field-mistake");
  QTest::keyClicks(&editor, ")");
  waitUntil([&] { return user.window().document().diagnostics().empty(); });
  user.waitUntilIdle();
  EXPECT_EQ(user.draft().entry("object", 2).text("distance"), "box(p, 0.5)");
  EXPECT_NE(user.shownPicture(), before);

  user.window().document().history().undo();
  user.window().document().history().undo();
  EXPECT_TRUE(editor.toPlainText().contains("stem"));
}

TEST(Fields, AShadersUniformsAreFieldsOfTheForm) {
  User user(scene_of("raytracer", R"(image = {width = 160, height = 90}
render.integrator = "normals"
[[object]]
shape = "sdf"
distance = """
uniform float radius = 0.5;
uniform bool hollow;
uniform float unused, time;
float map(vec3 p) { return length(p) - radius - time + (hollow ? 0.1 : 0.0); }""")"));
  user.waitUntilIdle();
  const QImage before = user.shownPicture();
  user.find<ParameterForm>().reveal("object.0.uniforms");
  std::map<std::string, FieldEditor*> editors;
  for (const NamedValuesForm* form : user.window().findChildren<NamedValuesForm*>()) {
    for (FieldEditor* editor : form->findChildren<FieldEditor*>()) {
      editors[editor->parameter().key] = editor;
    }
  }
  ASSERT_THAT(editors, ::testing::ElementsAre(::testing::Key("hollow"), ::testing::Key("radius")));
  auto& radius = *editors["radius"]->findChild<QLineEdit*>();
  EXPECT_EQ(radius.text(), "0.5");
  radius.selectAll();
  QTest::keyClicks(&radius, "1.25\r");
  editors["hollow"]->findChild<QCheckBox*>()->click();
  waitUntil([&] { return user.shownPicture() != before; });
  EXPECT_EQ(user.draft().entry("object").text("uniforms"), "radius = 1.25; hollow = true");
  user.screenshot("uniforms");

  user.window().document().history().undo();
  user.window().document().history().undo();
  EXPECT_EQ(radius.text(), "0.5");
}

}  // namespace
}  // namespace warpglass::test
