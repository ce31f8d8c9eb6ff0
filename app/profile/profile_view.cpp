#include "app/profile/profile_view.hpp"

#include <QBoxLayout>
#include <QFileDialog>
#include <QHideEvent>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QTabWidget>
#include <QToolBar>

#include "app/lab/tool_action.hpp"
#include "app/profile/profile_panes.hpp"
#include "app/profile/timeline_view.hpp"
#include "compute/lab/profile/report/profile_folder.hpp"
#include "compute/lab/profile/report/profile_text.hpp"
#include "widgets/banner.hpp"
#include "widgets/plain_text.hpp"
#include "widgets/plots/timing_plot.hpp"
#include "widgets/theme.hpp"

namespace warpglass {
namespace {

enum ProfileTab : std::uint8_t { timelineTab, timingsTab, outputTab };

constexpr int outputLinesKept = 5000;

QLineEdit* commandField(const char* name, const QString& label) {
  auto* field = new QLineEdit;
  field->setObjectName(name);
  field->setAccessibleName(label);
  field->setPlaceholderText(label);
  return field;
}

}  // namespace

bool isProfilerFile(const QString& path) {
  const QFileInfo info(path);
  QFile file(path);
  // On some file systems every file is executable.
  const QByteArray start =
      info.isFile() && info.isExecutable() && file.open(QIODevice::ReadOnly) ? file.read(4) : "";
  return start == "\177ELF" || start.startsWith("#!") ||
         QStringList{"cu", "py"}.contains(info.suffix().toLower()) ||
         lab::profiler::is_saved_profile(path.toStdString());
}

ProfileView::ProfileView(QAction* leave, QWidget* parent)
    : QWidget(parent),
      program_(commandField("program", tr("Program, script or .cu file"))),
      arguments_(commandField("arguments", tr("Arguments"))),
      banner_(new Banner(Banner::Severity::error)),
      tabs_(new QTabWidget),
      timeline_(new TimelineView),
      timings_(new TimingPlot),
      output_(new QPlainTextEdit),
      panes_(new ProfilePanes),
      state_(plainLabel({}, "muted")) {
  banner_->setObjectName("profileBanner");
  output_->setObjectName("programOutput");
  output_->setAccessibleName(tr("The program's output"));
  output_->setReadOnly(true);
  output_->setMaximumBlockCount(outputLinesKept);
  timings_->setMinimumSize(200, 120);
  state_->setContentsMargins(8, 3, 8, 3);
  state_->setMinimumWidth(1);
  auto* tracks = new QScrollArea;
  tracks->setWidget(timeline_);
  tracks->setWidgetResizable(true);
  tracks->setFrameShape(QFrame::NoFrame);
  tabs_->setDocumentMode(true);
  tabs_->addTab(tracks, tr("Timeline"));
  tabs_->addTab(timings_, tr("Live timings"));
  tabs_->addTab(output_, tr("Output"));

  auto* rows = new QSplitter(Qt::Vertical);
  rows->addWidget(tabs_);
  rows->addWidget(panes_);
  rows->setSizes({280, 560});
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(createToolBar(leave));
  column->addWidget(banner_);
  column->addWidget(rows, 1);
  column->addWidget(state_);

  connect(program_, &QLineEdit::textChanged, this, [this] { showState(); });
  connect(timeline_, &TimelineView::lineChosen, panes_, &ProfilePanes::showLine);
  connect(&session_, &ProfileSession::frameTimed, timings_, &TimingPlot::append);
  connect(&session_, &ProfileSession::profiled, this, &ProfileView::display);
  connect(&session_, &ProfileSession::printed, this, [this](const QString& text) {
    output_->moveCursor(QTextCursor::End);
    output_->insertPlainText(text);
  });
  connect(&session_, &ProfileSession::failed, this, [this](const QString& message) {
    banner_->setMessage(message);
    tabs_->setCurrentIndex(outputTab);
    showState();
  });
  showState();
}

QToolBar* ProfileView::createToolBar(QAction* leave) {
  QToolBar* toolBar = createPageToolBar(leave);
  QAction* open = addTool(*toolBar, "profile.open", tr("Open"), tr("Choose a program, or a saved profile"));
  toolBar->addWidget(program_);
  toolBar->addWidget(arguments_);
  run_ = addTool(*toolBar, "profile.run", tr("Run"), tr("Run the program, and profile it"), Qt::Key_F5);
  stop_ = addTool(*toolBar, "profile.stop", tr("Stop"), tr("End the program, and show its profile so far"),
                  Qt::Key_Escape);
  counters_ = addTool(*toolBar, "profile.counters", tr("Counters"),
                      tr("Pause the program to read its kernels' hardware counters"));
  toolBar->addSeparator();
  pin_ = addTool(*toolBar, "profile.pin", tr("Pin as baseline"),
                 tr("Compare the next profiles with this one"), tr("Ctrl+B"));
  save_ = addTool(*toolBar, "profile.save", tr("Save…"),
                  tr("Write the profile, its report and its trace to a folder"), QKeySequence::Save);
  open->setIcon(glyphIcon(Glyph::open));
  run_->setIcon(glyphIcon(Glyph::run));
  stop_->setIcon(glyphIcon(Glyph::close));
  save_->setIcon(glyphIcon(Glyph::save));
  counters_->setCheckable(true);
  counters_->setChecked(true);
  pin_->setCheckable(true);

  connect(open, &QAction::triggered, this, &ProfileView::choose);
  connect(run_, &QAction::triggered, this, &ProfileView::run);
  connect(stop_, &QAction::triggered, &session_, &ProfileSession::stop);
  connect(save_, &QAction::triggered, this, &ProfileView::save);
  connect(pin_, &QAction::toggled, this, [this](bool pinned) {
    baseline_ = pinned ? profile_ : std::nullopt;
    panes_->display(*profile_, nullptr);
  });
  return toolBar;
}

void ProfileView::choose() {
  const QString path = QFileDialog::getOpenFileName(this, tr("Choose a program, or a profile.json"),
                                                    QFileInfo(program_->text()).path());
  if (!path.isEmpty()) {
    open(path);
  }
}

void ProfileView::open(const QString& path) {
  banner_->setMessage({});
  if (!lab::profiler::is_saved_profile(path.toStdString())) {
    program_->setText(path);
    return;
  }
  try {
    // Its command is only shown, so that Run never starts what a file from elsewhere names.
    display(lab::profiler::load_profile(path.toStdString(), lab::profiler::WithTimeline::yes));
  } catch (const InputError& error) {
    banner_->setMessage(error.what());
  }
}

void ProfileView::run() {
  banner_->setMessage({});
  timings_->clear();
  output_->clear();
  tabs_->setCurrentIndex(timingsTab);
  session_.start(program_->text().trimmed(), QProcess::splitCommand(arguments_->text()),
                 counters_->isChecked() ? QStringList() : QStringList{"--no-counters"});
  showState();
}

void ProfileView::save() {
  const QString folder = QFileDialog::getSaveFileName(this, tr("Name a folder for the profile"), "profile",
                                                      {}, nullptr, QFileDialog::DontConfirmOverwrite);
  if (folder.isEmpty()) {
    return;
  }
  try {
    OutputSet output(lab::profiler::plan_profile_folder(folder.toStdString()));
    lab::profiler::save_profile(*profile_, baseline_ ? &*baseline_ : nullptr, output);
    showState(tr("Wrote %1").arg(folder));
  } catch (const std::runtime_error& error) {
    banner_->setMessage(error.what());
  }
}

void ProfileView::display(lab::profiler::Profile profile) {
  profile_ = std::move(profile);
  timeline_->setTimeline(profile_->timeline);
  panes_->display(*profile_, baseline_ ? &*baseline_ : nullptr);
  tabs_->setCurrentIndex(timelineTab);
  showState();
}

void ProfileView::showState(const QString& text) {
  const bool isRunning = session_.isRunning();
  QString usual = tr("Choose or drop a program, and press Run. Nothing runs until then.");
  if (isRunning) {
    usual = tr("Running. Stop ends the program, and shows its profile so far.");
  } else if (profile_) {
    usual = tr("The profile of %1, on %2")
                .arg(QString::fromStdString(lab::profiler::command_text(*profile_)),
                     QString::fromStdString(profile_->limits.device));
  }
  state_->setText(text.isEmpty() ? usual : text);
  run_->setEnabled(!isRunning && !program_->text().trimmed().isEmpty());
  stop_->setEnabled(isRunning);
  save_->setEnabled(profile_.has_value());
  pin_->setEnabled(profile_.has_value());
  panes_->setVisible(profile_.has_value());
}

void ProfileView::hideEvent(QHideEvent* event) {
  if (!event->spontaneous()) {
    session_.stop();  // the simulation resumes now, and would spoil the timings
  }
}

}  // namespace warpglass
