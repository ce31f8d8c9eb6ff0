#include <QDockWidget>
#include <QLabel>
#include <QOffscreenSurface>
#include <QOpenGLFunctions_3_3_Core>
#include <QTest>

#include "app/worker/frame_publisher.hpp"
#include "tests/window/user.hpp"
#include "widgets/plots/timing_plot.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

/// A small scene of each simulation.
std::vector<Scene> quickScenes() {
  return {example("seahorse", {"image.width=640", "image.height=400"}),
          example("tissue",
                  {"grid.cell=0.005", "time.duration=2.6e-9", "view.range=1", "view.steps_per_second=0"}),
          example("dust-sheet", {"body.0.vertices=[41, 33]", "time.duration=0.5", "view.real_time=false"}),
          example("chessboard", {"image.width=480", "image.height=300", "render.samples=4"})};
}

/// The frame as `warpglass run` would write it, in the shape that the viewport shows.
QImage expectedPicture(User& user, Backend backend) {
  warpglass::Run run(user.draft(), backend);
  run.advance_to();
  const QSize size = user.viewport().pictureArea().size().toSize();
  const bool isMesh = run.simulation().layout().mesh != nullptr;
  return toQImage((isMesh ? run.snapshot(size.width(), size.height()) : run.snapshot()).image);
}

BACKEND_SUITE(Display);

TEST_P(Display, ShowsEachSimulationAsRunDrawsIt) {
  User user(quickScenes().front(), GetParam());
  for (const Scene& scene : quickScenes()) {
    user.window().document().replace(scene);
    user.waitUntilIdle();
    const QImage shown = user.shownPicture();
    EXPECT_LT(pictureDifference(shown, expectedPicture(user, GetParam())), 1.5) << scene.source;
    EXPECT_GT(pictureDifference(shown, shown.mirrored(true, true)), 3) << scene.source << " is blank";
    EXPECT_EQ(user.status().backend, GetParam());
    EXPECT_THAT(user.find<QLabel>("rate").text().toStdString(), HasSubstr(scene.type().rate_unit));
    EXPECT_FALSE(user.find<TimingPlot>().frames().empty());
  }
}

TEST_P(Display, ShowsAPictureOfItsOwnSizePixelForPixel) {
  User user(example("julia", {"image.width=64", "image.height=64"}), GetParam());
  user.trigger("matchSize");
  user.waitUntilIdle();
  EXPECT_EQ(user.status().frameSize, user.viewport().grabFramebuffer().size());
  EXPECT_TRUE(user.shownPicture() == expectedPicture(user, GetParam()));
}

TEST_P(Display, SurvivesResizingFloatingAndANewContext) {
  for (const Scene& scene : quickScenes()) {
    User user(scene, GetParam());
    user.waitUntilIdle();
    user.window().resize(1100, 700);
    user.find<QDockWidget>("parametersDock").setFloating(true);
    user.find<QDockWidget>("timingsDock").setFloating(true);
    QTest::qWait(100);
    QImage shown = user.shownPicture();
    EXPECT_LT(pictureDifference(shown, expectedPicture(user, GetParam())), 1.5) << scene.source;

    QWidget other;
    other.resize(500, 400);
    QWidget* home = user.viewport().parentWidget();
    user.viewport().setParent(&other);
    user.viewport().setGeometry(other.rect());
    user.viewport().show();
    other.show();
    user.trigger("run");
    user.waitUntilIdle();
    shown = user.shownPicture();
    EXPECT_LT(pictureDifference(shown, expectedPicture(user, GetParam())), 1.5) << scene.source;
    user.viewport().setParent(home);
  }
}

/// The first frame of several is left out, since a reset may upload the starting state.
double maxBusBytes(User& user) {
  user.find<TimingPlot>().clear();
  user.trigger("run");
  user.waitUntilIdle();
  double maximum = 0;
  const auto& frames = user.find<TimingPlot>().frames();
  for (std::size_t i = frames.size() > 1 ? 1 : 0; i < frames.size(); ++i) {
    maximum = std::max(maximum, frames[i].bus_bytes);
  }
  return maximum;
}

TEST(Interop, MovesUnder64KilobytesAFrameAndShowsWhatTheFallbackShows) {
  SKIP_WITHOUT_GPU();
  for (const Scene& scene : quickScenes()) {
    User user(scene, Backend::cuda);
    user.waitUntilIdle();
    if (!user.status().interop) {
      GTEST_SKIP() << user.status().displayPath.toStdString();
    }
    EXPECT_LT(maxBusBytes(user), 64e3) << scene.source;
    const QImage direct = user.shownPicture();
    user.screenshot("interop-" + QString::fromStdString(scene.type().name));

    user.trigger("interop");
    EXPECT_GT(maxBusBytes(user), 64e3) << scene.source;
    EXPECT_FALSE(user.status().interop);
    EXPECT_THAT(user.find<QLabel>("displayPath").text().toStdString(), HasSubstr("Pinned copy"));
    EXPECT_EQ(user.shownPicture().height(), direct.height());
    EXPECT_TRUE(user.shownPicture() == direct)
        << scene.source << ": " << pictureDifference(user.shownPicture(), direct);
  }
}

TEST(Interop, ThatTheDriverRefusesToMapFallsBackToACopy) {
  SKIP_WITHOUT_GPU();
  struct Unmappable : SharedWithGl {
    void write(Queue& /*queue*/, FrameTarget /*target*/,
               const std::function<void(const FrameTarget&)>& /*draw*/) override {
      throw InteropError("no mapping");
    }
  };
  QOffscreenSurface surface;
  surface.create();
  FrameExchange exchange;
  FramePublisher publisher(exchange, surface,
                           [](unsigned, GlObject) { return std::make_unique<Unmappable>(); });
  if (const auto reason = why_no_interop()) {
    GTEST_SKIP() << *reason;
  }
  warpglass::Run run(example("julia", {"image.width=64", "image.height=40"}), Backend::cuda);
  run.advance_to();
  publisher.publish(run);
  EXPECT_EQ(publisher.path(), "Pinned copy: no mapping");

  QOpenGLFunctions_3_3_Core gl;
  gl.initializeOpenGLFunctions();
  std::vector<Rgba> pixels(std::size_t{64} * 40);
  gl.glBindTexture(GL_TEXTURE_2D, exchange.latest()->texture);
  gl.glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
  EXPECT_EQ(pixels, run.snapshot().image.pixels);
  publisher.forgetRun();
}

TEST(Interop, SwitchesBetweenGpuAndCpu) {
  SKIP_WITHOUT_GPU();
  User user(quickScenes().front(), Backend::cuda);
  user.waitUntilIdle();
  const QImage onGpu = user.shownPicture();
  for (const Backend backend : {Backend::cpu, Backend::cuda}) {
    user.press(Qt::Key_G, Qt::ControlModifier);
    user.waitUntilIdle();
    EXPECT_EQ(user.status().backend, backend);
    EXPECT_LT(pictureDifference(user.shownPicture(), onGpu), 0.5);
  }
}

}  // namespace
}  // namespace warpglass::test
