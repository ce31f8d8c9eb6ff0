#include <QComboBox>
#include <QFile>
#include <QProcess>
#include <QProgressDialog>
#include <QPushButton>
#include <QTest>
#include <QXmlStreamReader>

#include "app/export/video_encoder.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "tests/window/user.hpp"
#include "widgets/plots/result_plot.hpp"

namespace warpglass::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

Scene coarseField() {
  return example("tissue",
                 {"grid.cell=0.01", "time.duration=3e-9", "view.range=1", "view.steps_per_second=0"});
}

QImage imageAt(const std::string& path) {
  return QImage(QString::fromStdString(path)).convertToFormat(QImage::Format_RGB32);
}

/// Every piece of text in a well-formed SVG, or nothing for a broken one.
QStringList textsOfSvg(const std::string& path) {
  QXmlStreamReader reader(QByteArray::fromStdString(read_file(path)));
  QStringList texts;
  while (!reader.atEnd()) {
    if (reader.readNext() == QXmlStreamReader::Characters && !reader.isWhitespace()) {
      texts.append(reader.text().toString());
    }
  }
  return reader.hasError() ? QStringList() : texts;
}

BACKEND_SUITE(Export);

TEST_P(Export, PickEditExportAndReadBack) {
  User user(coarseField(), GetParam());
  user.pick("julia");
  user.type("formula.julia_re", "0");
  user.type("formula.julia_im", "0");
  user.type("view.radius", "2");
  const std::string frame = user.exportTo("frame", "disc.png", {{"width", 3001}, {"height", 200}});

  // The Julia set of 0 is the unit disc, here 50 pixels in radius.
  const QImage image = imageAt(frame);
  ASSERT_EQ(image.size(), QSize(3001, 200));
  EXPECT_EQ(image.pixel(1549, 100), qRgb(0, 0, 0));
  EXPECT_NE(image.pixel(1551, 100), qRgb(0, 0, 0));
  EXPECT_EQ(load_scene(frame).get("view.radius"), Value("2"));

  const StoredDataset counts = read_dataset(user.exportTo("data", "disc.h5"), "/iterations");
  ASSERT_THAT(counts.shape, ElementsAre(1080, 1920));
  EXPECT_NEAR(
      static_cast<double>(std::count(counts.values.begin(), counts.values.end(), 2000)) / (pi * square(270)),
      1, 0.001);
}

TEST_P(Export, FramesOfFieldsAndMeshesComeAtAnySize) {
  User user(coarseField(), GetParam());
  user.waitUntilIdle();
  const QImage field = imageAt(user.exportTo("frame", "field.png", {{"width", 900}, {"height", 500}}));
  EXPECT_EQ(field.size(), QSize(900, 500));

  user.window().document().replace(example("drape", {"body.0.vertices=[21, 21]", "time.duration=0.4"}));
  user.waitUntilIdle();
  const QImage shown = user.shownPicture();
  const QImage cloth = imageAt(
      user.exportTo("frame", "cloth.png", {{"width", 2 * shown.width()}, {"height", 2 * shown.height()}}));
  EXPECT_EQ(cloth.size(), 2 * shown.size());
  EXPECT_LT(pictureDifference(cloth, shown), 1.5);
}

TEST(PlotExport, WritesPngPdfSvgAndCsv) {
  User user(coarseField());
  user.waitUntilIdle();
  auto* chooser = user.find<ResultPlot>().findChild<QComboBox*>();
  QTest::keyClick(chooser, Qt::Key_Down);
  user.waitUntilIdle();
  ASSERT_EQ(chooser->currentText(), "Probe middle: E");

  const std::vector<std::string> rows = read_lines(user.exportTo("results", "probe.csv"));
  const StoredDataset trace = read_dataset(user.exportTo("data", "all.h5"), "/middle/ex");
  ASSERT_EQ(rows.size(), trace.values.size() + 1);
  EXPECT_EQ(rows.front(), "Time (ns),ex: E (V/m),ey: E (V/m),ez: E (V/m)");
  EXPECT_NEAR(QString::fromStdString(rows.back()).section(',', 1, 1).toDouble(), trace.values.back(), 1e-9);

  EXPECT_THAT(textsOfSvg(user.exportTo("results", "probe.svg")), Contains("Time (ns)"));
  EXPECT_THAT(textsOfSvg(user.exportTo("timings", "timings.SVG")), Contains("Time (ms)"));
  EXPECT_THAT(read_file(user.exportTo("timings", "timings.pdf")), StartsWith("%PDF-"));
  EXPECT_THAT(read_lines(user.exportTo("timings", "timings.csv")), Contains(HasSubstr(",update H and E,")));
  const QImage picture = imageAt(user.exportTo("results", "probe.png"));
  EXPECT_EQ(picture.size(), QSize(1600, 900));
  EXPECT_EQ(picture.pixel(0, 0), qRgb(255, 255, 255));
}

TEST(FilmExport, ASequenceRunsFromTheStartToTheLastFrame) {
  User user(coarseField());
  user.waitUntilIdle();
  const std::map<QString, int> size{{"width", 320}, {"height", 200}};
  auto film = size;
  film["frames"] = 3;
  user.exportTo("sequence", "wave.png", film);
  ASSERT_THAT(user.folder().names(), ElementsAre("wave-0001.png", "wave-0002.png", "wave-0003.png"));
  const QImage last = imageAt(user.folder() / "wave-0003.png");
  EXPECT_TRUE(last == imageAt(user.exportTo("frame", "now.png", size)));
  EXPECT_GT(pictureDifference(imageAt(user.folder() / "wave-0002.png"), last), 5);
}

TEST(FilmExport, AVideoDecodesToItsFrames) {
  if (!VideoEncoder::isInstalled()) {
    GTEST_SKIP() << "ffmpeg is not installed";
  }
  User user(example("seahorse", {"image.width=160", "image.height=100"}));
  user.waitUntilIdle();
  const std::string video =
      user.exportTo("video", "-zoom: $(x).mp4", {{"width", 161}, {"height", 99}, {"frames", 5}});
  ASSERT_EQ(QProcess::execute("ffmpeg", {"-v", "error", "-i", ("file:" + video).c_str(),
                                         (user.folder() / "%d.png").c_str()}),
            0);
  EXPECT_THAT(user.folder().names(),
              ElementsAre("-zoom: $(x).mp4", "1.png", "2.png", "3.png", "4.png", "5.png"));
  const QImage last = imageAt(user.exportTo("frame", "last.png", {{"width", 161}, {"height", 99}}));
  EXPECT_LT(pictureDifference(imageAt(user.folder() / "5.png").copy(last.rect()), last), 6);
  EXPECT_GT(pictureDifference(imageAt(user.folder() / "1.png"), last), 30);
}

TEST(FilmExport, CancellingLeavesNoFileAndTheRunAsItWas) {
  User user(example("chessboard", {"image.width=64", "image.height=36"}));
  user.waitUntilIdle();
  user.beginExport("sequence", "turn.png", {{"frames", 9999}});
  auto& progress = user.find<QProgressDialog>();
  waitUntil([&] { return progress.isVisible() && progress.value() > 0; });
  QTest::mouseClick(progress.findChild<QPushButton*>(), Qt::LeftButton);
  user.waitForExport();
  EXPECT_THAT(user.folder().names(), IsEmpty());
  EXPECT_EQ(user.banner("inputBanner"), "");
  EXPECT_TRUE(user.status().progress.finished());
}

TEST(FrameExport, TooLargeIsRefusedWithItsSize) {
  User user(coarseField());
  user.exportTo("frame", "huge.png", {{"width", 1'000'000}, {"height", 1'000'000}});
  EXPECT_THAT(user.banner("inputBanner").toStdString(), HasSubstr("needs 8 TB"));
  EXPECT_THAT(user.folder().names(), IsEmpty());
}

}  // namespace
}  // namespace warpglass::test
