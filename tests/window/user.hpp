#pragma once

#include <QEvent>
#include <QImage>
#include <QMessageBox>
#include <functional>
#include <map>
#include <memory>
#include <source_location>

#include "app/window/main_window.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"
#include "widgets/geometry/geometry_view.hpp"
#include "widgets/viewport/viewport.hpp"

namespace warpglass::test {

/// Runs the event loop until `condition` holds. Throws after a minute.
void waitUntil(const std::function<bool()>& condition,
               std::source_location caller = std::source_location::current());

/// The mean difference of two pictures' channels, from 0 to 255, after scaling both to one small size.
double pictureDifference(const QImage& a, const QImage& b);

void answerNextQuestion(QMessageBox::StandardButton answer);

/// Replaces a field's text, and presses Enter.
void typeInto(QWidget* field, const QString& text);

QImage toQImage(const Image& image);

/// Drives the real window with the mouse and the keys, at 1366×768. WARPGLASS_THEME=light sets its theme.
class User {
 public:
  enum class Settings : bool { fresh, kept };

  explicit User(const Scene& scene, std::optional<Backend> backend = Backend::cpu,
                Settings settings = Settings::fresh);

  MainWindow& window() { return *window_; }
  const Scene& draft() { return window_->document().draft(); }
  const WorkerStatus& status() const { return status_; }
  const ScratchFolder& folder() const { return folder_; }
  int framesShown() const { return framesShown_; }

  template <class T>
  T& find(const QString& name = {}) {
    T* found = window_->findChild<T*>(name);
    if (found == nullptr) {
      throw std::runtime_error("nothing in the window is named " + name.toStdString());
    }
    return *found;
  }

  Viewport& viewport() { return *viewport_; }
  GeometryView& geometry() { return find<GeometryView>(); }

  void waitUntilObeyed();
  void waitUntilIdle();

  void pick(const QString& example);
  void select(const std::string& item);
  void type(const std::string& path, const QString& text);
  void choose(const std::string& path, const QString& choice);
  void click(const QString& button);
  void trigger(const QString& action);
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::NoModifier);
  void drop(const std::string& file);

  /// Starts a scene from the template of this title, and discards the one that is open.
  void startFrom(const QString& title);

  // These act on the geometry while it is on show, and otherwise on the viewport.
  void hover(QPointF at);
  void clickAt(QPointF at);
  void drag(QPointF from, QPointF to);
  void turnWheel(QPointF at, int notches, Qt::KeyboardModifiers modifiers = Qt::NoModifier);

  /// Fills in an export's dialog, whose number fields go by their object names, and returns the path.
  std::string beginExport(const QString& kind, const std::string& name,
                          const std::map<QString, int>& numbers = {});
  std::string finishExport(const std::string& name);
  void waitForExport();
  std::string exportTo(const QString& kind, const std::string& name,
                       const std::map<QString, int>& numbers = {});

  QString errorAt(const std::string& path);
  QString textAt(const std::string& path);

  /// A banner's message while it is displayed.
  QString banner(const QString& name);

  /// The part of the viewport that the frame covers.
  QImage shownPicture();

  /// Saves the window, or a dialog, in the folder that WARPGLASS_SCREENSHOTS names, if it is set.
  void screenshot(const QString& name, QWidget* dialog = nullptr);

 private:
  QWidget* view();
  void sendMouse(QEvent::Type kind, QPointF at, Qt::MouseButton button, Qt::MouseButtons held);

  ScratchFolder folder_;
  WorkerStatus status_;
  int framesShown_ = 0;
  std::unique_ptr<MainWindow> window_;
  Viewport* viewport_;
};

}  // namespace warpglass::test
