#include "tests/window/user.hpp"

#include <QApplication>
#include <QComboBox>
#include <QLineEdit>
#include <QMimeData>
#include <QSettings>
#include <QSpinBox>
#include <QTest>
#include <QTimer>
#include <QToolButton>
#include <QTreeWidget>

#include "app/design/new_scene_dialog.hpp"
#include "app/export/export_menu.hpp"
#include "widgets/banner.hpp"
#include "widgets/forms/field_editor.hpp"
#include "widgets/forms/outliner.hpp"
#include "widgets/forms/parameter_form.hpp"
#include "widgets/gallery.hpp"

namespace warpglass::test {

void waitUntil(const std::function<bool()>& condition, std::source_location caller) {
  constexpr int patienceMilliseconds = 60'000;
  if (!QTest::qWaitFor(condition, patienceMilliseconds)) {
    throw std::runtime_error(std::string("the window never got there: ") + caller.file_name() + ":" +
                             std::to_string(caller.line()));
  }
}

double pictureDifference(const QImage& a, const QImage& b) {
  constexpr int side = 48;
  const auto shrunk = [](const QImage& image) {
    return image.scaled(side, side, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
  };
  const QImage first = shrunk(a);
  const QImage second = shrunk(b);
  double sum = 0;
  for (int pixel = 0; pixel < side * side; ++pixel) {
    const QRgb p = first.pixel(pixel % side, pixel / side);
    const QRgb q = second.pixel(pixel % side, pixel / side);
    sum += std::abs(qRed(p) - qRed(q)) + std::abs(qGreen(p) - qGreen(q)) + std::abs(qBlue(p) - qBlue(q));
  }
  return sum / (3 * side * side);
}

void answerNextQuestion(QMessageBox::StandardButton answer) {
  QTimer::singleShot(0, [answer] {
    if (auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget())) {
      question->button(answer)->click();
    } else {
      answerNextQuestion(answer);
    }
  });
}

void typeInto(QWidget* field, const QString& text) {
  auto* line = field->findChild<QLineEdit*>();
  line->setFocus();
  line->selectAll();
  QTest::keyClick(line, Qt::Key_Delete);
  QTest::keyClicks(line, text);
  QTest::keyClick(line, Qt::Key_Return);
}

QImage toQImage(const Image& image) {
  return QImage(reinterpret_cast<const uchar*>(image.pixels.data()), image.width, image.height,
                QImage::Format_RGBA8888)
      .convertToFormat(QImage::Format_RGB32);
}

User::User(const Scene& scene, std::optional<Backend> backend, Settings settings) {
  if (settings == Settings::fresh) {
    QSettings().clear();
    QSettings().setValue("theme", qEnvironmentVariable("WARPGLASS_THEME"));
    std::filesystem::remove_all(qgetenv("XDG_STATE_HOME").toStdString() + "/warpglass/runs");
  }
  window_ = std::make_unique<MainWindow>(scene, backend, true);
  viewport_ = &find<Viewport>();
  QObject::connect(&window_->worker(), &Worker::statusChanged, window_.get(),
                   [this](const WorkerStatus& status) { status_ = status; });
  QObject::connect(&window_->worker(), &Worker::frameShown, window_.get(), [this] { ++framesShown_; });
  window_->resize(1366, 768);
  window_->show();
  window_->activateWindow();
  waitUntil([this] { return window_->isActiveWindow(); });
  window_->worker().send(
      command::Inspect{std::nullopt});  // the first status may have come before anyone listened
  waitUntilObeyed();
}

void User::waitUntilObeyed() {
  QApplication::processEvents();
  waitUntil([this] { return status_.revision == window_->worker().revision(); });
}

void User::waitUntilIdle() {
  waitUntilObeyed();
  waitUntil([this] { return !status_.busy; });
}

void User::pick(const QString& example) {
  auto& gallery = find<Gallery>();
  const QListWidgetItem* item = gallery.itemOf(example);
  gallery.scrollToItem(item);
  QTest::mouseClick(gallery.viewport(), Qt::LeftButton, {}, gallery.visualItemRect(item).center());
  waitUntilObeyed();
}

void User::startFrom(const QString& title) {
  press(Qt::Key_N, Qt::ControlModifier);
  auto& dialog = find<NewSceneDialog>();
  auto* tree = dialog.findChild<QTreeWidget*>();
  tree->setCurrentItem(tree->findItems(title, Qt::MatchExactly | Qt::MatchRecursive).constLast());
  screenshot("new", &dialog);
  if (window_->document().isModified()) {
    answerNextQuestion(QMessageBox::Discard);
  }
  QTest::keyClick(tree, Qt::Key_Return);
  QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  window_->activateWindow();
  waitUntil([this] { return window_->isActiveWindow(); });
  waitUntilObeyed();
}

void User::select(const std::string& item) {
  find<Outliner>().select(item);
}

void User::type(const std::string& path, const QString& text) {
  typeInto(find<ParameterForm>().reveal(path), text);
}

void User::choose(const std::string& path, const QString& choice) {
  auto* box = find<ParameterForm>().reveal(path)->findChild<QComboBox*>();
  for (int tries = box->count(); tries > 0 && box->currentText() != choice; --tries) {
    QTest::keyClick(box, box->findText(choice) > box->currentIndex() ? Qt::Key_Down : Qt::Key_Up);
  }
}

void User::click(const QString& button) {
  QTest::mouseClick(&find<QToolButton>(button), Qt::LeftButton);
}

void User::trigger(const QString& action) {
  find<QAction>(action).trigger();
}

void User::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  QTest::keyClick(window_->windowHandle(), key, modifiers);
}

void User::drop(const std::string& file) {
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(QString::fromStdString(file))});
  QDragEnterEvent enter({10, 10}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QDropEvent release({10, 10}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(window_.get(), &enter);
  QApplication::sendEvent(window_.get(), &release);
  waitUntilObeyed();
}

QWidget* User::view() {
  return geometry().isVisible() ? static_cast<QWidget*>(&geometry()) : viewport_;
}

void User::sendMouse(QEvent::Type kind, QPointF at, Qt::MouseButton button, Qt::MouseButtons held) {
  QMouseEvent event(kind, at, view()->mapToGlobal(at), button, held, {});
  QApplication::sendEvent(view(), &event);
}

void User::clickAt(QPointF at) {
  sendMouse(QEvent::MouseButtonPress, at, Qt::LeftButton, Qt::LeftButton);
  sendMouse(QEvent::MouseButtonRelease, at, Qt::LeftButton, Qt::NoButton);
}

void User::hover(QPointF at) {
  sendMouse(QEvent::MouseMove, at, Qt::NoButton, Qt::NoButton);
  waitUntilObeyed();
}

void User::drag(QPointF from, QPointF to) {
  sendMouse(QEvent::MouseButtonPress, from, Qt::LeftButton, Qt::LeftButton);
  sendMouse(QEvent::MouseMove, (from + to) / 2, Qt::NoButton, Qt::LeftButton);
  sendMouse(QEvent::MouseMove, to, Qt::NoButton, Qt::LeftButton);
  sendMouse(QEvent::MouseButtonRelease, to, Qt::LeftButton, Qt::NoButton);
}

void User::turnWheel(QPointF at, int notches, Qt::KeyboardModifiers modifiers) {
  QWheelEvent event(at, view()->mapToGlobal(at), {}, {0, notches * QWheelEvent::DefaultDeltasPerStep},
                    Qt::NoButton, modifiers, Qt::NoScrollPhase, false);
  QApplication::sendEvent(view(), &event);
}

std::string User::beginExport(const QString& kind, const std::string& name,
                              const std::map<QString, int>& numbers) {
  QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  trigger("export." + kind);
  auto& dialog = find<ExportDialog>();
  for (const auto& [field, value] : numbers) {
    dialog.findChild<QSpinBox*>(field)->setValue(value);
  }
  return finishExport(name);
}

std::string User::finishExport(const std::string& name) {
  auto* path = find<ExportDialog>().findChild<QLineEdit*>("path");
  path->setText(QString::fromStdString(folder_ / name));
  QTest::keyClick(path, Qt::Key_Return);
  return folder_ / name;
}

void User::waitForExport() {
  waitUntil([this] { return find<ExportMenu>().isEnabled(); });
  window_->activateWindow();
  waitUntil([this] { return window_->isActiveWindow(); });
}

std::string User::exportTo(const QString& kind, const std::string& name,
                           const std::map<QString, int>& numbers) {
  std::string path = beginExport(kind, name, numbers);
  waitForExport();
  return path;
}

QString User::errorAt(const std::string& path) {
  return find<ParameterForm>().reveal(path)->error();
}

QString User::textAt(const std::string& path) {
  return find<ParameterForm>().reveal(path)->findChild<QLineEdit*>()->text();
}

QString User::banner(const QString& name) {
  const auto& banner = static_cast<Banner&>(find<QFrame>(name));
  return banner.isVisible() ? banner.message() : QString();
}

QImage User::shownPicture() {
  QTest::qWait(50);  // a banner may be about to take some of the room
  const QImage whole = viewport_->grabFramebuffer();
  const QRectF area = viewport_->pictureArea();
  const qreal scale = viewport_->devicePixelRatioF();
  QImage picture = whole.copy(QRect((scale * area.topLeft()).toPoint(), (scale * area.size()).toSize()));
  picture.setDevicePixelRatio(1);
  return picture.convertToFormat(QImage::Format_RGB32);
}

void User::screenshot(const QString& name, QWidget* dialog) {
  if (const QString folder = qEnvironmentVariable("WARPGLASS_SCREENSHOTS"); !folder.isEmpty()) {
    QTest::qWait(300);  // the plots redraw on a timer
    (dialog != nullptr ? dialog : window_.get())->grab().save(folder + "/" + name + ".png");
  }
}

}  // namespace warpglass::test
