#include <fmt/format.h>

#include <QApplication>
#include <QFileInfo>
#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLFunctions>
#include <QStatusBar>
#include <QTimer>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/document/recovery.hpp"
#include "app/profile/profile_view.hpp"
#include "app/window/gl_setup.hpp"
#include "app/window/main_window.hpp"
#include "compute/core/graphics/gl_interop.hpp"
#include "compute/core/run/memory_check.hpp"
#include "compute/io/results/stored_run.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/lab/kernel/kernel_file.hpp"
#include "compute/sweep/files.hpp"

namespace warpglass {
namespace {

constexpr int interruptMilliseconds = 100;
constexpr const char* headlessHint = "`warpglass run SCENE` works without one.";

/// Qt aborts when it cannot open the display. This exits with its message instead of dumping core.
void exitOnFatal(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
  std::fprintf(stderr, "%s\n", qPrintable(message));
  if (type == QtFatalMsg) {
    std::fprintf(stderr, "The display could not be opened. %s\n", headlessHint);
    std::_Exit(1);
  }
}

/// Qt is given no arguments: they have all been parsed already.
class Application {
 public:
  explicit Application(char* programName) : arguments_{programName, nullptr} {
    if (!hasDisplay() && qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
      throw RunError(fmt::format("The window needs a display, and DISPLAY is not set. {}", headlessHint));
    }
    requestSharedGl();
    const QtMessageHandler previous = qInstallMessageHandler(exitOnFatal);
    application_ = std::make_unique<QApplication>(count_, arguments_.data());
    qInstallMessageHandler(previous);
    useDecimalPoint();

    const QOpenGLContext* shared = QOpenGLContext::globalShareContext();
    if (shared == nullptr || !shared->isValid() || shared->format().version() < qMakePair(3, 3)) {
      throw RunError(fmt::format("The window needs a display with OpenGL 3.3. {}", headlessHint));
    }
    QApplication::setOrganizationName("warpglass");
    QApplication::setApplicationName("warpglass");
    QApplication::setApplicationDisplayName("Warpglass");
    QApplication::setDesktopFileName("warpglass");
    QApplication::setWindowIcon(QIcon(":/icons/warpglass.svg"));
  }

 private:
  int count_ = 1;
  std::array<char*, 2> arguments_;
  std::unique_ptr<QApplication> application_;
};

}  // namespace

void windowCommand(const WindowOptions& options, char* programName) {
  exitOnInterrupt();
  WindowOptions chosen = options;
  const bool opensResults = !options.scene.empty() && !is_example_scene(options.scene) &&
                            (is_stored_run(options.scene) || sweep::is_stored_sweep(options.scene));
  if (opensResults && !options.overrides.empty()) {
    throw InputError({options.scene}, "--set",
                     "stored results open as they are; name their scene.toml to change it");
  }
  const bool opensProgram = !opensResults && isProfilerFile(QString::fromStdString(options.scene));
  const bool opensKernel = !opensResults && !opensProgram && lab::is_kernel_file(options.scene);
  if (opensKernel && !options.overrides.empty()) {
    throw InputError({options.scene}, "--set",
                     "the window opens a kernel's file as it is; `warpglass bench` takes --set");
  }
  if (chosen.scene.empty() || opensKernel || opensProgram || opensResults) {
    chosen.scene = opening_example;
  }
  const Scene scene = chosen.load();
  require_memory(scene, options.backend);
  options.noteMissingGpu();

  const Application application(programName);
  MainWindow window(scene, options.backend, options.interop, opensResults ? Start::never : Start::now);
  window.show();
  constexpr int jitMilliseconds = 30'000;
  window.statusBar()->showMessage(QString::fromStdString(options.jitNote()), jitMilliseconds);
  if (opensKernel) {
    window.openKernel(QString::fromStdString(options.scene));
  } else if (opensResults) {
    window.open(QFileInfo(QString::fromStdString(options.scene)).absoluteFilePath());
  } else if (opensProgram) {
    window.openProgram(QString::fromStdString(options.scene));
  }
  Recovery recovery(window.document());
  recovery.offer(&window);

  deferInterrupts();
  QTimer watch;
  QObject::connect(&watch, &QTimer::timeout, &window, [&recovery] {
    if (wasInterrupted()) {
      recovery.keep();
      QApplication::exit();
    }
  });
  watch.start(interruptMilliseconds);
  QApplication::exec();
  throwIfInterrupted();
}

void probeDisplayCommand(char* programName) {
  const Application application(programName);
  QOffscreenSurface surface;
  surface.create();
  QOpenGLContext context;
  if (!context.create() || !context.makeCurrent(&surface)) {
    throw RunError("No OpenGL context could be made.");
  }
  fmt::print("{}\n{}\n", reinterpret_cast<const char*>(context.functions()->glGetString(GL_RENDERER)),
             why_no_interop().value_or(""));
}

}  // namespace warpglass
