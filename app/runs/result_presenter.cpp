#include "app/runs/result_presenter.hpp"

#include "app/runs/guarded.hpp"
#include "app/runs/key_figure_table.hpp"
#include "app/runs/stored_page.hpp"
#include "app/worker/worker.hpp"
#include "widgets/plots/result_plot.hpp"

namespace warpglass {

ResultPresenter::ResultPresenter(RunLibrary& library, Worker& worker, StoredPage& page, QObject* parent)
    : QObject(parent),
      library_(library),
      worker_(worker),
      page_(page),
      plot_(new ResultPlot),
      table_(new KeyFigureTable) {
  connect(plot_, &ResultPlot::chosen, this, [this](int index) {
    chosen_ = index;
    worker_.send(command::ChoosePlot{index});
    if (!isLive()) {
      showPlot();
    }
  });
  connect(&worker, &Worker::plotted, this, [this](const QStringList& titles, int index, const Plot& plot) {
    liveTitles_ = titles;
    liveIndex_ = index;
    livePlot_ = plot;
    if (isLive()) {
      showPlot();
    }
  });
  connect(&worker, &Worker::statusChanged, this, [this](const WorkerStatus& status) {
    if (std::exchange(isEditing_, status.editing) != status.editing) {
      showPlot();
    }
  });
  connect(&library, &RunLibrary::changed, this, [this] {
    showPlot();
    showStored();
  });
}

void ResultPresenter::reset() {
  chosen_ = 0;
  worker_.send(command::ChoosePlot{0});
}

void ResultPresenter::showPlot() {
  // The bare live plot stays if an overlay cannot be read.
  QStringList titles = isLive() ? liveTitles_ : QStringList();
  int index = liveIndex_;
  Plot plot = isLive() ? livePlot_ : Plot{};
  guarded(*this, [&] {
    if (isLive()) {
      plot = compared(livePlot_, titles.value(index).toStdString(),
                      library_.sources(tr("This run").toStdString()));
      return;
    }
    const RunLibrary::Item* subject = library_.subject();
    const auto run = subject != nullptr ? subject->source().run : nullptr;
    const std::vector<std::string> stored = run ? run->plot_titles() : std::vector<std::string>();
    if (!stored.empty()) {
      index = chosen_ < std::ssize(stored) ? chosen_ : 0;
      plot = compared(*run->plot(stored[index]), stored[index], library_.sources());
      std::ranges::transform(stored, std::back_inserter(titles), QString::fromStdString);
    }
  });
  plot_->display(titles, index, std::move(plot));
}

void ResultPresenter::showStored() {
  CurveSource shown;
  guarded(*this, [&] {
    if (const RunLibrary::Item* subject = library_.subject()) {
      shown = subject->source();
    }
    table_->display(library_.sources());
  });
  page_.display(shown.run, QString::fromStdString(shown.label));
}

std::vector<FigureSubject> ResultPresenter::figureSubjects() const {
  const RunLibrary::Item* subject = library_.subject();
  std::vector<FigureSubject> subjects = subject != nullptr
                                            ? subjectsOf(subject->source().run, library_.sources())
                                            : std::vector<FigureSubject>();
  if (const std::string title = plot_->title().toStdString();
      !title.empty() && std::ranges::count(subjects, title, &FigureSubject::title) == 0) {
    subjects.insert(subjects.begin(),
                    {title, [plot = plot_->data()](const Scene& /*style*/) { return plot; }});
  }
  return subjects;
}

}  // namespace warpglass
