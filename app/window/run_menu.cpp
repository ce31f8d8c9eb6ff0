#include "app/window/run_menu.hpp"

#include <QComboBox>
#include <QLabel>
#include <QStandardItemModel>
#include <QToolBar>
#include <QToolButton>
#include <array>

#include "app/document/document.hpp"
#include "app/sweep/sweep_dialog.hpp"
#include "app/worker/worker.hpp"
#include "widgets/theme.hpp"

namespace warpglass {
namespace {

/// The back ends in the order of the combo box.
constexpr std::array<std::optional<Backend>, 3> backends{std::nullopt, Backend::cpu, Backend::cuda};

int indexOf(std::optional<Backend> backend) {
  return static_cast<int>(std::find(backends.begin(), backends.end(), backend) - backends.begin());
}

}  // namespace

RunMenu::RunMenu(Document& document, Worker& worker, bool interop, QWidget* window)
    : QMenu(tr("&Run"), window),
      document_(document),
      worker_(worker),
      backendChooser_(new QComboBox(window)) {
  const auto add = [this](const char* name, const QString& text, const QList<QKeySequence>& keys,
                          const QString& help) {
    QAction* action = addAction(text);
    action->setObjectName(name);
    action->setShortcuts(keys);
    action->setToolTip(tr("%1 (%2)").arg(help, keys.front().toString(QKeySequence::NativeText)));
    return action;
  };
  QAction* run = add("run", tr("&Run"), {Qt::Key_F5, Qt::Key_Space}, tr("Run or pause"));
  QAction* step = add("step", tr("&Step"), {Qt::Key_F6}, tr("Pause, and take one time step"));
  QAction* reset = add("reset", tr("R&eset"), {Qt::Key_F7}, tr("Go back to the start"));
  QAction* repeat =
      add("repeat", tr("Re&peat"), {Qt::Key_F8}, tr("Start again at the end, to keep the timings coming"));
  run->setIcon(glyphIcon(Glyph::run));
  step->setIcon(glyphIcon(Glyph::step));
  reset->setIcon(glyphIcon(Glyph::reset));
  repeat->setIcon(glyphIcon(Glyph::repeat));
  repeat->setCheckable(true);
  transport_ = {run, step, reset, repeat};
  connect(run, &QAction::triggered, this, [this] {
    emit aboutToRun();
    worker_.send(command::SetRunning{!advancing_});
  });
  connect(step, &QAction::triggered, &worker, [&worker] { worker.send(command::Step{}); });
  connect(reset, &QAction::triggered, &worker, [&worker] { worker.send(command::Reset{}); });
  worker.sendOn<command::SetRepeating>(repeat, &QAction::toggled);

  addSeparator();
  connect(add("sweep", tr("S&weep…"), {Qt::Key_F9}, tr("Run for several values of a parameter")),
          &QAction::triggered, this, [this] { sweepDialog().present(); });
  connect(
      add("keep", tr("&Keep This Run"), {tr("Ctrl+K")}, tr("Add the run, as it is now, to the kept ones")),
      &QAction::triggered, this, [this] { worker_.send(command::Keep{}); });

  addSeparator();
  createBackendChooser();
  QAction* toggle =
      add("switchBackend", tr("Switch Between CPU and &GPU"), {tr("Ctrl+G")}, tr("Run on the other device"));
  toggle->setEnabled(gpu_info().usable);
  connect(toggle, &QAction::triggered, this, [this] {
    chooseBackend(indexOf(document_.backend() == Backend::cpu ? Backend::cuda : Backend::cpu));
  });

  QAction* direct =
      add("interop", tr("CUDA-GL &Interop"), {tr("Ctrl+I")}, tr("Let kernels draw straight into OpenGL"));
  direct->setCheckable(true);
  direct->setChecked(interop && gpu_info().usable);
  direct->setEnabled(gpu_info().usable);
  worker.sendOn<command::AllowInterop>(direct, &QAction::toggled);
  worker.send(command::AllowInterop{interop});

  connect(&worker, &Worker::statusChanged, this, &RunMenu::follow);
}

SweepDialog& RunMenu::sweepDialog() {
  if (sweepDialog_ == nullptr) {
    sweepDialog_ = new SweepDialog(document_, worker_, parentWidget());
    connect(sweepDialog_, &SweepDialog::runChosen, this, &RunMenu::resultsChosen);
  }
  return *sweepDialog_;
}

void RunMenu::openSweep(const QString& path) {
  try {
    sweepDialog().showStored(path.toStdString());
  } catch (const InputError& error) {
    emit failed(error.what());
  }
}

void RunMenu::createBackendChooser() {
  backendChooser_->setObjectName("backend");
  backendChooser_->setAccessibleName(tr("Device"));
  backendChooser_->addItems({tr("Auto"), tr("CPU"), tr("GPU")});
  backendChooser_->setCurrentIndex(indexOf(document_.backend()));
  backendChooser_->setToolTip(tr("Where the simulation runs. Auto takes the faster."));
  if (!gpu_info().usable) {
    static_cast<QStandardItemModel*>(backendChooser_->model())
        ->item(indexOf(Backend::cuda))
        ->setEnabled(false);
    backendChooser_->setToolTip(tr("There is no usable GPU: %1.").arg(gpu_info().why_not.c_str()));
  }
  connect(backendChooser_, &QComboBox::activated, this, &RunMenu::chooseBackend);
}

void RunMenu::addTo(QToolBar& toolBar) {
  for (QAction* action : transport_) {
    toolBar.addAction(action);
    auto* button = static_cast<QToolButton*>(toolBar.widgetForAction(action));
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setMinimumWidth(fontMetrics().horizontalAdvance(tr("Pause")) +
                            44);  // Run and Pause share one button
  }
  toolBar.addSeparator();
  auto* label = new QLabel(tr("Device"));
  label->setContentsMargins(6, 0, 4, 0);
  toolBar.addWidget(label);
  toolBar.addWidget(backendChooser_);
}

void RunMenu::chooseBackend(int index) {
  try {
    document_.setBackend(backends.at(index));
  } catch (const std::exception& error) {
    emit failed(error.what());
  }
  backendChooser_->setCurrentIndex(indexOf(document_.backend()));
}

void RunMenu::follow(const WorkerStatus& status) {
  const bool advancing = status.running && status.busy;
  if (std::exchange(advancing_, advancing) != advancing) {
    transport_.front()->setText(advancing ? tr("&Pause") : tr("&Run"));
    transport_.front()->setIcon(glyphIcon(advancing ? Glyph::pause : Glyph::run));
  }
}

}  // namespace warpglass
