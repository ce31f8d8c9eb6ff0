#include "app/lab/lab_view.hpp"

#include <QBoxLayout>
#include <QFileDialog>
#include <QHideEvent>
#include <QListWidget>
#include <QScopedValueRollback>
#include <QStandardPaths>
#include <QToolBar>

#include "app/cli/own_program.hpp"
#include "app/export/export_dialog.hpp"
#include "app/lab/case_view.hpp"
#include "app/lab/kernel_editor.hpp"
#include "app/lab/tool_action.hpp"
#include "compute/core/files/atomic_file.hpp"
#include "compute/lab/cases.hpp"
#include "compute/lab/kernel/kernel_file.hpp"
#include "compute/lab/report/excerpts.hpp"
#include "compute/lab/report/html.hpp"
#include "compute/lab/report/json.hpp"
#include "compute/lab/report/trace.hpp"
#include "widgets/banner.hpp"
#include "widgets/plain_text.hpp"
#include "widgets/theme.hpp"

namespace warpglass {
namespace {

/// An item's target for `bench`: a case's name, or a kernel file's absolute path.
constexpr int targetRole = Qt::UserRole;

QString exampleFolder() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/warpglass/kernels/";
}

/// A copy that is already there keeps its edits.
void copyExampleIfMissing(const QString& path) {
  const QString name = QFileInfo(path).completeBaseName();
  const auto examples = lab::kernel_examples();
  if (path != exampleFolder() + name + ".toml" ||
      std::count(examples.begin(), examples.end(), name.toStdString()) == 0) {
    return;
  }
  prepare_folder(exampleFolder().toStdString());
  for (const QString& file : {name + ".toml", name + ".cu"}) {
    if (!QFileInfo::exists(exampleFolder() + file)) {
      write_atomically((exampleFolder() + file).toStdString(), lab::excerpt("kernels/" + file.toStdString()));
    }
  }
}

std::string caseName(const QListWidgetItem& item) {
  return QFileInfo(item.data(targetRole).toString()).fileName().toStdString();
}

QListWidgetItem* addItem(QListWidget& list, const QString& target) {
  auto* item = new QListWidgetItem("  " + QFileInfo(target).completeBaseName(), &list);
  item->setData(targetRole, target);
  item->setToolTip(plainToolTip(target));
  return item;
}

void addHeading(QListWidget& list, const QString& text) {
  auto* item = new QListWidgetItem(text, &list);
  item->setFlags(Qt::NoItemFlags);
  item->setSizeHint({0, 30});
  item->setTextAlignment(Qt::AlignBottom);
}

}  // namespace

LabView::LabView(QAction* leave, QWidget* parent)
    : QWidget(parent),
      list_(new QListWidget),
      editor_(new KernelEditor),
      caseView_(new CaseView),
      banner_(new Banner(Banner::Severity::error)),
      state_(plainLabel({}, "muted")) {
  list_->setObjectName("labList");
  list_->setAccessibleName(tr("Cases and kernels"));
  list_->setFrameShape(QFrame::NoFrame);
  banner_->setObjectName("labBanner");
  state_->setContentsMargins(8, 3, 8, 3);
  state_->setMinimumWidth(1);

  auto* columns = new QSplitter;
  columns->addWidget(list_);
  columns->addWidget(editor_);
  columns->addWidget(caseView_);
  columns->setSizes({140, 520, 780});
  columns->setStretchFactor(1, 2);
  columns->setStretchFactor(2, 3);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(createToolBar(leave));
  column->addWidget(banner_);
  column->addWidget(columns, 1);
  column->addWidget(state_);

  // Queued, because choosing may ask a question, and then put the selection back.
  connect(
      list_, &QListWidget::currentItemChanged, this, [this] { choose(list_->currentItem()); },
      Qt::QueuedConnection);
  connect(editor_, &KernelEditor::changedOnDisk, this, [this] {
    if (followsSaves_ && isKernelChosen() && isVisible()) {
      measure({editor_->path()});
    }
  });
  connect(&session_, &LabSession::progressed, this, &LabView::showState);
  connect(&session_, &LabSession::changed, this, &LabView::showResults);
  connect(&session_, &LabSession::finished, this, &LabView::report);
  fillList();
}

QToolBar* LabView::createToolBar(QAction* leave) {
  QToolBar* toolBar = createPageToolBar(leave);
  QAction* open = addTool(*toolBar, "lab.open", tr("Open"), tr("Open a kernel's file"));
  save_ =
      addTool(*toolBar, "lab.save", tr("Save"), tr("Save the kernel, and measure it"), QKeySequence::Save);
  QAction* measureOne =
      addTool(*toolBar, "lab.measure", tr("Measure"), tr("Run and time what is chosen"), Qt::Key_F5);
  QAction* measureAll =
      addTool(*toolBar, "lab.measureAll", tr("All cases"), tr("Measure all the cases"), tr("Shift+F5"));
  stop_ = addTool(*toolBar, "lab.stop", tr("Stop"), tr("Stop measuring"), Qt::Key_Escape);
  cold_ = addTool(*toolBar, "lab.cold", tr("Cold cache"), tr("Empty the cache before each sample"));
  quick_ = addTool(*toolBar, "lab.quick", tr("Check only"),
                   tr("Small cases and three samples: it checks results, and says little of speed"));
  open->setIcon(glyphIcon(Glyph::open));
  save_->setIcon(glyphIcon(Glyph::save));
  measureOne->setIcon(glyphIcon(Glyph::run));
  stop_->setIcon(glyphIcon(Glyph::close));
  cold_->setCheckable(true);
  quick_->setCheckable(true);

  connect(open, &QAction::triggered, this, &LabView::openRequested);
  connect(save_, &QAction::triggered, this, &LabView::measureChosen);
  connect(measureOne, &QAction::triggered, this, &LabView::measureChosen);
  connect(stop_, &QAction::triggered, this, &LabView::stop);
  connect(measureAll, &QAction::triggered, this, [this] {
    QStringList names;
    for (const lab::CaseType& type : lab::case_types()) {
      names.append(type.name);
    }
    measure(names);
  });
  addBaselineActions(*toolBar);
  addExportActions(*toolBar);
  return toolBar;
}

void LabView::addBaselineActions(QToolBar& toolBar) {
  toolBar.addSeparator();
  pin_ = addTool(toolBar, "lab.pin", tr("Pin as baseline"),
                 tr("Keep these results, to see the next ones against them"), tr("Ctrl+B"));
  pin_->setCheckable(true);
  connect(pin_, &QAction::triggered, this,
          [this](bool pinned) { pinned ? session_.pinBaseline() : session_.clearBaseline(); });
  QAction* load =
      addTool(toolBar, "lab.baseline", tr("Baseline…"), tr("Take the baseline from a report in JSON"));
  connect(load, &QAction::triggered, this, [this] {
    try {
      if (const QString path =
              QFileDialog::getOpenFileName(this, tr("Open a baseline"), {}, tr("Reports (*.json)"));
          !path.isEmpty()) {
        session_.loadBaseline(path);
      }
    } catch (const InputError& error) {
      banner_->setMessage(error.what());
    }
  });
}

void LabView::addExportActions(QToolBar& toolBar) {
  using Write = std::string (*)(const lab::Report&, const std::string& extension);
  const auto add = [&](const char* name, const QString& text, const ExportDialog::Kind& kind, Write write) {
    QAction* action = exports_.emplace_back(addTool(toolBar, QString("lab.") + name, text, kind.note));
    connect(action, &QAction::triggered, this, [this, name, kind, write] {
      ExportDialog::ask(kind, {.path = std::string("lab-") + name}, std::nullopt, this,
                        [this, write](const ExportOptions& options) {
                          try {
                            OutputSet(options.plan)
                                .write(write(session_.report(), formatOf(options.path)),
                                       OutputSet::Rescue::none);
                            showState(tr("Wrote %1").arg(options.path.c_str()));
                          } catch (const std::runtime_error& error) {
                            banner_->setMessage(error.what());
                          }
                        });
    });
  };
  toolBar.addSeparator();
  add("report", tr("Report…"),
      {tr("Export the report"),
       tr("All that has been measured: one HTML page, or JSON to compare with later."),
       {"html", "json"}},
      [](const lab::Report& report, const std::string& extension) {
        return extension == "html" ? lab::report_to_html(report)
                                   : lab::report_to_json(report, lab::Detail::figures);
      });
  add("trace", tr("Trace…"),
      {tr("Export a trace"), tr("One frame of each variant, as a Chrome trace for Perfetto."), {"json"}},
      [](const lab::Report& report, const std::string& /*extension*/) { return lab::chrome_trace(report); });
}

void LabView::fillList() {
  addHeading(*list_, tr("Cases"));
  for (const lab::CaseType& type : lab::case_types()) {
    addItem(*list_, type.name)->setToolTip(plainToolTip(type.question));
  }
  addHeading(*list_, tr("Kernels"));
  for (const std::string& name : lab::kernel_examples()) {
    addItem(*list_, exampleFolder() + QString::fromStdString(name) + ".toml");
  }
  choose(list_->item(1));
}

void LabView::openKernel(const QString& fileOrExample) {
  const QFileInfo file(fileOrExample);
  const QString path = file.isFile() ? file.absoluteFilePath() : exampleFolder() + fileOrExample + ".toml";
  for (int row = 0; row < list_->count(); ++row) {
    if (list_->item(row)->data(targetRole) == path) {
      choose(list_->item(row));
      return;
    }
  }
  choose(addItem(*list_, path));
}

bool LabView::isKernelChosen() const {
  return QFileInfo(chosen_->data(targetRole).toString()).isAbsolute();
}

bool LabView::mayDiscard() {
  return editor_->mayDiscard();
}

void LabView::choose(QListWidgetItem* item) {
  // The question about unsaved edits runs the event loop, which may ask for this again.
  if (item == nullptr || item == chosen_ || choosing_) {
    return;
  }
  const QScopedValueRollback guard(choosing_, true);
  const QString target = item->data(targetRole).toString();
  const bool opensFile = QFileInfo(target).isAbsolute() && target != editor_->path();
  try {
    banner_->setMessage({});
    if (opensFile && mayDiscard()) {
      copyExampleIfMissing(target);
      editor_->open(target);
      followsSaves_ = false;
      if (list_->findItems(item->text(), Qt::MatchExactly).size() > 1) {
        // The result may be of a kernel with the same name in another folder.
        session_.forget(caseName(*item));
      }
    }
  } catch (const std::exception& error) {
    banner_->setMessage(error.what());
  }
  chosen_ = !opensFile || target == editor_->path() ? item : chosen_;
  list_->setCurrentItem(chosen_);
  editor_->setVisible(isKernelChosen());
  save_->setEnabled(isKernelChosen());
  showResults();
}

void LabView::measureChosen() {
  try {
    if (isKernelChosen()) {
      if (!editor_->save()) {
        return;
      }
      followsSaves_ = true;
    }
    measure({chosen_->data(targetRole).toString()});
  } catch (const std::runtime_error& error) {
    banner_->setMessage(error.what());
  }
}

void LabView::measure(const QStringList& targets) {
  banner_->setMessage({});
  session_.measure(targets, benchFlags(cold_->isChecked(), quick_->isChecked()));
  showState(tr("Starting"));
}

void LabView::stop() {
  session_.stop();
  showState();
}

void LabView::hideEvent(QHideEvent* event) {
  if (!event->spontaneous()) {
    stop();  // the simulation resumes now, and would spoil the timings
  }
}

void LabView::report(const QString& errors) {
  if (isKernelChosen()) {
    editor_->showDiagnostics(errors);
  } else {
    banner_->setMessage(errors);
  }
  showState();
}

void LabView::showState(const QString& doing) {
  const QString doubt = QString::fromStdString(session_.doubt());
  const QString atRest = doubt.isEmpty() ? tr("The simulation waits while the lab is open.")
                                         : tr("Compare with care: %1.").arg(doubt);
  state_->setText(doing.isEmpty() ? atRest : doing);
  stop_->setEnabled(session_.isMeasuring());
}

void LabView::showResults() {
  const std::string name = caseName(*chosen_);
  const lab::CaseType* type = isKernelChosen() ? nullptr : lab::find_case_type(name);
  const lab::Case* measured = session_.find(name);
  caseView_->display(measured != nullptr ? *measured : lab::Case{name, type != nullptr ? type->question : ""},
                     session_.report());
  pin_->setChecked(session_.hasBaseline());
  pin_->setEnabled(session_.hasBaseline() || !session_.report().cases.empty());
  for (QAction* action : exports_) {
    action->setEnabled(!session_.report().cases.empty());
  }
  showState();
}

}  // namespace warpglass
