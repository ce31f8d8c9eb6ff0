#include "tests/bench/window_bench.hpp"

#include <fmt/format.h>

#include <QApplication>
#include <QOpenGLFunctions>
#include <QSettings>
#include <QTest>

#include "app/window/main_window.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"
#include "widgets/geometry/geometry_view.hpp"

namespace warpglass::test {
namespace {

constexpr int patienceMilliseconds = 600'000;

void showPage(MainWindow& window, const char* page) {
  window.resize(1366, 768);
  window.show();
  window.findChild<QAction*>(page)->trigger();
}

void timeDrawing(const char* page) {
  MainWindow window(example("antenna", {"view.steps_per_second=0"}), Backend::cpu, true);
  showPage(window, page);
  double drawing = 0;
  double whole = 0;
  int frames = 0;
  bool finished = false;
  QObject::connect(&window.worker(), &Worker::frameShown, &window, [&](const FrameTiming& frame) {
    for (const StageTiming& stage : frame.stages) {
      drawing += stage.name == "draw" || stage.name == "upload to GL" ? stage.milliseconds : 0;
    }
    whole += frame.milliseconds();
    ++frames;
  });
  QObject::connect(&window.worker(), &Worker::statusChanged, &window,
                   [&](const WorkerStatus& status) { finished = status.progress.finished(); });
  if (QTest::qWaitFor([&] { return finished; }, patienceMilliseconds)) {
    fmt::print("antenna on the CPU, {}: drawing takes {:.1f}% of {:.3g} s, in {} frames\n", page,
               100 * drawing / whole, whole / 1000, frames);
  }
}

/// 10,000 objects in a lattice: balls, boxes and cylinders in turn.
Scene lattice() {
  std::string tables = "grid.cell = 0.004\nsource = [{position = [0, 0, -0.02], band = [1e9, 2e9]}]\n";
  for (int i = 0; i < 10'000; ++i) {
    const auto at = [i](double offset, double rise) {
      const Vec3d place = 0.01 * Vec3i{i % 25, i / 25 % 20, i / 500}.as<double>();
      return fmt::format("[{}, {}, {}]", place.x + offset, place.y + offset, place.z + offset + rise);
    };
    const std::array shapes{
        fmt::format("shape = 'sphere'\ncenter = {}\nradius = 0.003", at(0, 0)),
        fmt::format("shape = 'box'\nmin = {}\nmax = {}", at(-0.003, 0), at(0.003, 0)),
        fmt::format("shape = 'cylinder'\nfrom = {}\nto = {}\nradius = 0.003", at(0, -0.003), at(0, 0.003))};
    tables += "[[object]]\nmaterial = 'pec'\n" + shapes.at(i % 3) + "\n";
  }
  return scene_of("fdtd", tables);
}

double medianMilliseconds(int runs, const std::function<void()>& action) {
  std::vector<double> samples;
  for (int run = 0; run < runs; ++run) {
    const Stopwatch clock;
    action();
    samples.push_back(1e3 * clock.seconds());
  }
  return percentile(samples, 0.5);
}

void timeGeometry() {
  MainWindow window(lattice(), Backend::cpu, true, Start::never);
  showPage(window, "page.geometry");
  QTest::qWait(3000);
  auto& view = *window.findChild<GeometryView*>();
  const double turn = medianMilliseconds(61, [&] {
    QTest::keyClick(&view, Qt::Key_Left);
    view.grabFramebuffer();  // which draws it, and waits
  });
  const double click = medianMilliseconds(11, [&] {
    QTest::mouseClick(&view, Qt::LeftButton);
    QApplication::processEvents();
  });
  double radius = 0.003;
  const double edit = medianMilliseconds(5, [&] {
    window.document().edit("object.0.radius", radius += 1e-4);
    QApplication::processEvents();
  });
  view.makeCurrent();
  fmt::print("{} shapes on {}: {:.3g} ms a frame, {:.3g} ms a click, {:.3g} ms an edit\n",
             view.sceneGeometry().shapes.size(),
             reinterpret_cast<const char*>(view.context()->functions()->glGetString(GL_RENDERER)), turn,
             click, edit);
  if (const QString folder = qEnvironmentVariable("WARPGLASS_SCREENSHOTS"); !folder.isEmpty()) {
    window.grab().save(folder + "/lattice.png");
  }
}

}  // namespace

void timeWindow() {
  const ScratchFolder state;
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, state.path().c_str());
  qputenv("XDG_STATE_HOME", state.path().c_str());
  timeGeometry();
  timeDrawing("page.geometry");
  timeDrawing("page.picture");
}

}  // namespace warpglass::test
