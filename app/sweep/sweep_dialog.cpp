#include "app/sweep/sweep_dialog.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QCompleter>
#include <QFileDialog>
#include <QFormLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QSettings>
#include <QSplitter>
#include <QTableView>

#include "app/document/document.hpp"
#include "app/export/figure_dialog.hpp"
#include "app/export/plot_export.hpp"
#include "app/export/write_and_report.hpp"
#include "app/worker/worker.hpp"
#include "compute/core/scene/variables.hpp"
#include "compute/io/data/csv.hpp"
#include "compute/sweep/files.hpp"
#include "compute/sweep/runner.hpp"
#include "widgets/plain_text.hpp"
#include "widgets/plots/result_plot.hpp"

namespace warpglass {
namespace {

constexpr int sweepTicks = 1000;

/// The keys to offer. Those of a long list's later items must be typed.
QStringList keysToVary(const Scene& scene) {
  constexpr std::size_t maxItems = 20;
  QStringList keys{""};
  for (const Variable& variable : scene.variables().all()) {
    keys.append(QString("%1.%2").arg(variables_key, variable.name.c_str()));
  }
  for (const Section& section : scene.type().sections) {
    for (std::size_t index = 0; index < std::min(scene.count(section.key), maxItems); ++index) {
      const Entry entry = scene.entry(section.key, index);
      for (const Parameter& parameter : section.parameters) {
        if (entry.applies(parameter) && parameter.type != Type::name && !parameter.is_label) {
          keys.append(QString::fromStdString(entry.path(parameter.key)));
        }
      }
    }
  }
  return keys;
}

}  // namespace

SweepDialog::SweepDialog(const Document& document, Worker& worker, QWidget* window)
    : QDialog(window),
      document_(document),
      worker_(worker),
      folder_(new QLineEdit),
      fresh_(new QCheckBox(tr("Sta&rt afresh: repeat the runs that the folder already has"))),
      settings_(createSettings()),
      startButton_(new QPushButton(tr("&Start"))),
      exportButton_(new QPushButton(tr("&Export the Plot…"))),
      figureButton_(new QPushButton(tr("Fi&gure of the Curves…"))),
      progress_(new QProgressBar),
      message_(plainLabel()),
      table_(new SweepTable(this)),
      view_(new QTableView),
      plot_(new ResultPlot),
      curvesPlot_(new ResultPlot),
      convergence_(plainLabel()) {
  setWindowTitle(tr("Sweep"));
  message_->setObjectName("sweep.message");
  convergence_->setObjectName("sweep.convergence");
  view_->setModel(table_);
  view_->setAccessibleName(tr("Runs"));
  view_->setTabKeyNavigation(false);
  view_->setWordWrap(false);
  view_->setToolTip(tr("Double-click a row to open its run"));
  plot_->setObjectName("sweep.metric");
  curvesPlot_->setObjectName("sweep.curves");
  view_->verticalHeader()->hide();

  auto* column = new QVBoxLayout(this);
  column->addWidget(settings_);
  column->addLayout(createButtons());
  column->addWidget(message_);
  auto* results = new QSplitter;
  results->addWidget(view_);
  auto* plots = new QSplitter(Qt::Vertical);
  plots->setChildrenCollapsible(false);
  plots->addWidget(plot_);
  plots->addWidget(curvesPlot_);
  results->addWidget(plots);
  results->setSizes({1000, 1000});
  column->addWidget(results, 1);
  column->addWidget(convergence_);
  for (QLabel* label : {message_, convergence_}) {
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  }
  resize(1060, 660);

  const auto choose = [this](int index) {
    if (index >= 0) {
      chosenMetric_ = table_->metrics().value(index);
      showMetric(index);
    }
  };
  connect(plot_, &ResultPlot::chosen, this, choose);
  connect(view_->horizontalHeader(), &QHeaderView::sectionClicked, this,
          [this, choose](int section) { choose(section - table_->firstMetricColumn()); });
  connect(curvesPlot_, &ResultPlot::chosen, this, [this](int index) {
    chosenCurves_ = index;
    showCurves();
  });
  connect(view_, &QTableView::activated, this, [this](const QModelIndex& cell) {
    if (const sweep::Outcome::Row& row = table_->outcome()->rows().at(cell.row()); row.finished) {
      emit runChosen(QString::fromStdString(shownFolder_ / row.folder));
    }
  });
  connect(&worker, &Worker::jobFinished, this, &SweepDialog::finish);
  connect(&worker, &Worker::jobProgressed, this, [this](double fraction) {
    if (sweeping_) {
      progress_->setValue(qRound(sweepTicks * fraction));
    }
  });
}

QWidget* SweepDialog::createSettings() {
  auto* settings = new QWidget;
  auto* form = new QFormLayout(settings);
  form->setContentsMargins(0, 0, 0, 0);
  for (std::size_t index = 0; index < axes_.size(); ++index) {
    auto& [key, values] = axes_.at(index) = {new QComboBox, new QLineEdit};
    key->setObjectName(QString("sweep.key%1").arg(index));
    key->setEditable(true);
    key->setInsertPolicy(QComboBox::NoInsert);
    key->completer()->setFilterMode(Qt::MatchContains);
    key->completer()->setCompletionMode(QCompleter::PopupCompletion);
    key->lineEdit()->setPlaceholderText(index == 0 ? tr("A parameter")
                                                   : tr("Another, for every combination"));
    values->setObjectName(QString("sweep.values%1").arg(index));
    values->setAccessibleName(tr("Values"));
    values->setPlaceholderText(tr("A, B, C   or   FROM:TO:COUNT   or   FROM:TO:COUNT:log"));
    auto* row = new QHBoxLayout;
    row->addWidget(key, 2);
    row->addWidget(values, 3);
    auto* label = new QLabel(index == 0 ? tr("&Vary") : tr("and"));
    label->setBuddy(key);
    form->addRow(label, row);
  }
  addFolderRow(*form);
  form->addRow("", fresh_);
  return settings;
}

void SweepDialog::addFolderRow(QFormLayout& form) {
  folder_->setObjectName("sweep.folder");
  auto* browse = new QPushButton(tr("&Browse…"));
  browse->setAutoDefault(false);
  connect(browse, &QPushButton::clicked, this, [this] {
    if (const QString chosen = QFileDialog::getExistingDirectory(this, tr("The sweep's folder"));
        !chosen.isEmpty()) {
      folder_->setText(chosen);
    }
  });
  auto* row = new QHBoxLayout;
  row->addWidget(folder_, 1);
  row->addWidget(browse);
  auto* label = new QLabel(tr("&Folder"));
  label->setBuddy(folder_);
  form.addRow(label, row);
}

QLayout* SweepDialog::createButtons() {
  startButton_->setObjectName("sweep.start");
  startButton_->setDefault(true);
  connect(startButton_, &QPushButton::clicked, this, [this] { sweeping_ ? worker_.cancelJob() : start(); });
  exportButton_->setObjectName("sweep.export");
  exportButton_->setEnabled(false);
  connect(exportButton_, &QPushButton::clicked, this, &SweepDialog::exportPlot);
  figureButton_->setEnabled(false);
  connect(figureButton_, &QPushButton::clicked, this, &SweepDialog::exportCurves);
  progress_->setRange(0, sweepTicks);
  auto* row = new QHBoxLayout;
  row->addWidget(startButton_);
  row->addWidget(progress_, 1);
  row->addWidget(exportButton_);
  row->addWidget(figureButton_);
  return row;
}

void SweepDialog::present() {
  if (!sweeping_) {
    const QStringList keys = keysToVary(document_.lastGood());
    for (const AxisRow& row : axes_) {
      const QString typed = row.key->currentText();
      row.key->clear();
      row.key->addItems(keys);
      row.key->setCurrentText(keys.contains(typed) ? typed : "");
    }
    const QString source = QString::fromStdString(document_.namedScene().source);
    const QDir last(QSettings().value("exportFolder", QDir::currentPath()).toString());
    const QString suggested = last.filePath(QFileInfo(source).completeBaseName() + "-sweep");
    if (folder_->text() == std::exchange(suggestedFolder_, suggested)) {
      folder_->setText(suggested);
    }
    axes_.front().key->setFocus();
  }
  show();
  raise();
  activateWindow();
}

void SweepDialog::reject() {
  if (sweeping_) {
    worker_.cancelJob();
  }
  QDialog::reject();
}

void SweepDialog::start() {
  std::vector<std::string> texts;
  for (const AxisRow& row : axes_) {
    if (const QString key = row.key->currentText().trimmed(); !key.isEmpty()) {
      texts.push_back((key + "=" + row.values->text()).toStdString());
    }
  }
  QString folder = folder_->text().trimmed();
  if (folder.startsWith("~/")) {
    folder.replace(0, 1, QDir::homePath());
  }
  restyle(message_, "role", "error");
  if (texts.empty() || folder.isEmpty()) {
    message_->setText(tr("Choose a parameter, its values and a folder."));
  } else if (!document_.diagnostics().empty()) {
    message_->setText(tr("Correct the scene first: %1").arg(document_.diagnostics().front().text().c_str()));
  } else if (worker_.hasJob()) {
    message_->setText(tr("An export is still running."));
  } else {
    const sweep::Options options{
        .folder = QFileInfo(folder).absoluteFilePath().toStdString(),
        .backend = document_.backend(),
        .fresh = fresh_->isChecked(),
        .plotted = chosenMetric_.toStdString(),
        .observe = [this](const sweep::Outcome& outcome) {
          QMetaObject::invokeMethod(
              this, [this, copy = std::make_shared<const sweep::Outcome>(outcome)] { showOutcome(copy); });
        }};
    worker_.send(command::RunJob{
        [scene = document_.namedScene(), texts, options](Run& /*run*/, const ProgressReport& report) {
          sweep::run_sweep(sweep::Plan(scene, texts), options, report);
        }});
    shownFolder_ = options.folder;
    curves_ = {};
    message_->clear();
    progress_->setValue(0);
    setSweeping(true);
  }
}

void SweepDialog::setSweeping(bool sweeping) {
  sweeping_ = sweeping;
  startButton_->setText(sweeping ? tr("&Stop") : tr("&Start"));
  startButton_->setFocus();
  settings_->setEnabled(!sweeping);
}

void SweepDialog::finish(bool completed, const QString& error) {
  if (!sweeping_) {
    return;  // the job was a menu's
  }
  setSweeping(false);
  restyle(message_, "role", error.isEmpty() ? "muted" : "error");
  if (completed) {
    progress_->setValue(sweepTicks);
    message_->setText(
        tr("%1 of %2 runs are done. The table is sweep.csv in the folder, beside each run's results.")
            .arg(table_->outcome()->finished())
            .arg(table_->outcome()->rows().size()));
  } else {
    fresh_->setChecked(false);
    message_->setText(error.isEmpty() ? tr("Stopped. Start goes on from the runs that are done.") : error);
  }
}

void SweepDialog::showOutcome(std::shared_ptr<const sweep::Outcome> outcome) {
  table_->display(std::move(outcome));
  view_->resizeColumnsToContents();
  const int state = table_->firstMetricColumn() - 1;
  view_->setColumnWidth(state, std::min(view_->columnWidth(state), 24 * fontMetrics().averageCharWidth()));
  showMetric(std::max(0, static_cast<int>(table_->metrics().indexOf(chosenMetric_))));
  showCurves();
}

void SweepDialog::showStored(const std::filesystem::path& path) {
  if (sweeping_) {
    throw InputError({path}, "", "another sweep is running; stop it first");
  }
  const std::filesystem::path folder = sweep::folder_of_sweep(path);
  auto outcome = std::make_shared<const sweep::Outcome>(sweep::read_outcome(folder));
  shownFolder_ = folder;
  curves_ = {};
  restyle(message_, "role", "muted");
  message_->setText(tr("%1 has %2 finished runs of %3.")
                        .arg(folder.c_str(), QString::number(outcome->finished()),
                             QString::number(outcome->rows().size())));
  showOutcome(std::move(outcome));
  present();
}

void SweepDialog::showCurves() {
  QStringList titles;
  Plot plot;
  try {
    sources_ = curves_.sources(*table_->outcome(), shownFolder_);
    for (const std::string& title :
         sources_.empty() ? std::vector<std::string>() : sources_.front().run->plot_titles()) {
      titles.append(QString::fromStdString(title));
    }
    chosenCurves_ = chosenCurves_ < titles.size() ? chosenCurves_ : 0;
    if (const std::string title = titles.value(chosenCurves_).toStdString(); !title.empty()) {
      plot = compared(*sources_.front().run->plot(title), title, sources_);
    }
  } catch (const InputError& error) {
    restyle(message_, "role", "error");
    message_->setText(error.what());
    titles.clear();
  }
  curvesPlot_->display(titles, chosenCurves_, std::move(plot));
  curvesPlot_->setVisible(!titles.isEmpty());
  figureButton_->setEnabled(!titles.isEmpty());
}

void SweepDialog::exportCurves() {
  (new FigureDialog(subjectsOf(sources_.front().run, sources_), curvesPlot_->title(), {}, "sweep-curves",
                    this))
      ->open();
}

void SweepDialog::showMetric(int index) {
  constexpr int maxStudies = 4;
  const QStringList& metrics = table_->metrics();
  exportButton_->setEnabled(index < metrics.size());
  QStringList studies;
  Plot plot;
  if (index < metrics.size()) {
    const sweep::Outcome& outcome = *table_->outcome();
    const Column& column = outcome.column(metrics[index].toStdString());
    plot = outcome.plot(column);
    for (const sweep::Outcome::Study& study : outcome.studies(column)) {
      studies.append(QString::fromStdString(outcome.describe(study, column)));
    }
  }
  plot_->display(metrics, index, std::move(plot));
  convergence_->setText(studies.mid(0, maxStudies).join('\n') +
                        (studies.size() > maxStudies ? tr("\nThe rest are in summary.json.") : ""));
}

void SweepDialog::exportPlot() {
  ExportDialog::ask(plotKind(tr("Export the sweep's plot")), {.path = "sweep"}, document_.namedScene(), this,
                    [this](const ExportOptions& options) {
                      const auto csv = [this] { return to_csv(plot_->data()); };
                      writeAndReport(options, [&] { return plotBytes(*plot_, csv, options.path); }, message_);
                    });
}

}  // namespace warpglass
