// The tour of docs/using/patch-antenna.md, step by step.

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QTest>

#include "app/export/export_dialog.hpp"
#include "app/export/figure_dialog.hpp"
#include "app/runs/key_figure_table.hpp"
#include "tests/window/user.hpp"
#include "widgets/forms/field_editor.hpp"
#include "widgets/plots/result_plot.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

void addVariable(User& user, const QString& name, const QString& value) {
  user.select("variables");
  user.find<QPushButton>("variables.add").click();
  QTest::keyClicks(user.window().focusWidget(), name);
  QTest::keyClick(user.window().focusWidget(), Qt::Key_Return);
  user.type("variables." + name.toStdString(), value);
}

void addItem(User& user, const QString& action, const std::string& prefix,
             const std::vector<std::pair<std::string, QString>>& fields) {
  user.trigger(action);
  for (const auto& [key, text] : fields) {
    user.type(prefix + key, text);
  }
}

void buildPatch(User& user) {
  user.startFrom("Empty space");
  user.screenshot("tour-1-empty");
  user.type("title", "Patch");
  addVariable(user, "length", "30 mm");
  addVariable(user, "height", "1.52 mm");
  addItem(user, "add.material", "material.0.",
          {{"name", "laminate"}, {"permittivity", "3.38"}, {"loss_tangent", "0.0027"}});
  addItem(user, "add.object.box", "object.0.",
          {{"name", "board"}, {"min", "-30 mm, -30 mm, 0"}, {"max", "30 mm, 30 mm, height"}});
  addItem(user, "add.object.plate", "object.1.",
          {{"name", "ground"}, {"min", "-30 mm, -30 mm, 0"}, {"max", "30 mm, 30 mm, 0"}});
  addItem(user, "add.object.plate", "object.2.",
          {{"name", "patch"}, {"min", "-length / 2, -20 mm, height"}, {"max", "length / 2, 20 mm, height"}});
  user.screenshot("tour-2-patch");
  addItem(user, "add.source.port", "source.0.",
          {{"from", "-6 mm, 0, 0"}, {"to", "-6 mm, 0, height"}, {"band", "1.5 GHz, 3.4 GHz"}});
  addItem(user, "add.monitor.port", "monitor.0.", {{"name", "feed"}, {"frequencies", "2.2 GHz, 2.8 GHz"}});
  addItem(user, "add.monitor.far_field", "monitor.1.", {{"name", "pattern"}});
  user.waitUntilObeyed();
  user.screenshot("tour-3-built");
}

/// The latest run's, in GHz.
double resonance(User& user) {
  const auto& table = user.find<KeyFigureTable>();
  const QString row = table.plainText().split('\n').filter("resonance").value(0);
  return row.section('\t', 1, 1).section(' ', 0, 0).toDouble();
}

/// The resonance is about in inverse proportion to the length.
void tune(User& user) {
  double millimetres = 30;
  for (int run = 1; run <= 3; ++run) {
    user.type("variables.length", QString::number(millimetres, 'f', 2) + " mm");
    user.waitUntilIdle();
    if (user.window().document().backend() == Backend::cpu || run == 1) {
      EXPECT_TRUE(user.status().editing) << "an edit starts no long run";
    }
    if (user.status().editing) {
      user.trigger("run");
    }
    waitUntil([&] { return std::ssize(user.window().runs().items()) == run; });
    user.screenshot(QString("tour-4-run%1").arg(run));
    millimetres *= resonance(user) / 2.45;
  }
}

std::string exportFigure(User& user, FigureDialog& dialog, const std::string& name) {
  QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  dialog.findChild<QPushButton*>("figure.export")->click();
  const std::string path = user.finishExport(name);
  waitUntil([&] { return std::filesystem::exists(path); });
  if (const QString folder = qEnvironmentVariable("WARPGLASS_SCREENSHOTS"); !folder.isEmpty()) {
    std::filesystem::copy(path, folder.toStdString(), std::filesystem::copy_options::overwrite_existing);
  }
  return path;
}

BACKEND_SUITE(Tour);

TEST_P(Tour, APatchAntennaIsBuiltTunedAndPublished) {
  User user(example("julia", {"image.width=96", "image.height=64"}), GetParam());
  buildPatch(user);
  ASSERT_EQ(user.banner("inputBanner"), "");
  EXPECT_EQ(user.draft().get("object.0.material"), Value("laminate"));
  EXPECT_EQ(user.textAt("monitor.1.frequencies"), "2.45 GHz");
  EXPECT_TRUE(user.window().runs().items().empty());

  tune(user);
  EXPECT_NEAR(resonance(user), 2.45, 0.005);
  // Half a wave in the laminate, less the fringing fields, as the transmission line model has it.
  EXPECT_NEAR(user.draft().entry("object", 2).vector("max").x * 2, 0.0327, 0.0012);
  ASSERT_EQ(user.window().runs().items().size(), 3);
  EXPECT_THAT(user.window().runs().items().front().kept->changes, HasSubstr("length"));
  waitUntil([&] { return user.find<ResultPlot>().data().series.size() == 3; });

  user.find<QComboBox>("marker").setCurrentText("Minimum");
  user.screenshot("tour-5-marker");
  user.trigger("export.figure");
  waitUntil([&] { return user.window().findChild<FigureDialog*>() != nullptr; });
  auto& dialog = user.find<FigureDialog>();
  typeInto(dialog.reveal("curve.2.label"), "Tuned");
  typeInto(dialog.reveal("figure.width"), "85 mm");
  typeInto(dialog.reveal("figure.height"), "70 mm");
  typeInto(dialog.reveal("figure.dpi"), "600");
  typeInto(dialog.reveal("figure.font_size"), "8");
  user.screenshot("tour-6-figure", &dialog);

  EXPECT_EQ(QImage(exportFigure(user, dialog, "s11.png").c_str()).size(), QSize(2008, 1654));
  EXPECT_THAT(read_file(exportFigure(user, dialog, "s11.svg")),
              ::testing::AllOf(HasSubstr("width=\"85"), HasSubstr("Tuned"), HasSubstr("Frequency (GHz)")));
  EXPECT_THAT(read_file(exportFigure(user, dialog, "s11.pdf")), ::testing::StartsWith("%PDF"));
}

}  // namespace
}  // namespace warpglass::test
