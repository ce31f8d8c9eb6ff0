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
  // The bare plot comes first, so that it stays if an overlay cannot be read.
  plot_->display(isLive() ? liveTitles_ : QStringList(), liveIndex_, isLive() ? livePlot_ : Plot{});
  guarded(*this, [this] {
    if (isLive()) {
      plot_->display(liveTitles_, liveIndex_,
                     compared(livePlot_, liveTitles_.value(liveIndex_).toStdString(),
                              library_.sources(tr("This run").toStdString())));
      return;
    }
    const RunLibrary::Item* subject = library_.subject();
    const auto run = subject != nullptr ? subject->source().run : nullptr;
    QStringList titles;
    for (const std::string& title : run ? run->plot_titles() : std::vector<std::string>()) {
      titles.append(QString::fromStdString(title));
    }
    if (!titles.isEmpty()) {
      const int index = chosen_ < titles.size() ? chosen_ : 0;
      const std::string title = titles[index].toStdString();
      plot_->display(titles, index, compared(*run->plot(title), title, library_.sources()));
    }
  });
}

void ResultPresenter::showStored() {
  page_.display(nullptr, {});
  guarded(*this, [this] {
    if (const RunLibrary::Item* subject = library_.subject()) {
      page_.display(subject->source().run, QString::fromStdString(subject->label));
    }
    table_->display(library_.sources());
  });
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
