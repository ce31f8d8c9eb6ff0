#include "app/profile/profile_panes.hpp"

#include <QBoxLayout>
#include <QTextBrowser>
#include <QTimer>

#include "compute/core/text.hpp"
#include "compute/lab/profile/report/profile_html.hpp"
#include "compute/lab/profile/report/profile_text.hpp"
#include "compute/lab/report/html.hpp"
#include "widgets/forms/code_editor.hpp"
#include "widgets/plain_text.hpp"
#include "widgets/plots/roofline_plot.hpp"

namespace warpglass {
namespace {

constexpr int maxSourceLine = 200'000;
constexpr std::size_t stagesListed = 8;

QString element(const char* name, const std::string& text) {
  return QString::fromStdString(lab::html_element(name, text));
}

/// A file's excerpts at their own line numbers, with blank lines between them.
QString excerptsOf(const lab::profiler::Profile& profile, const std::string& file) {
  QStringList lines;
  for (const lab::profiler::SourceExcerpt& excerpt : profile.sources) {
    if (excerpt.file == file && excerpt.first_line > lines.size() && excerpt.first_line < maxSourceLine) {
      lines.resize(excerpt.first_line - 1);
      for (const std::string_view line : lines_of(excerpt.text)) {
        lines.append(QString::fromStdString(std::string(line)).remove('\r'));
      }
    }
  }
  return lines.join('\n');
}

}  // namespace

ProfilePanes::ProfilePanes(QWidget* parent)
    : QSplitter(parent),
      findings_(new QTextBrowser),
      fileName_(plainLabel({}, "muted")),
      source_(new CodeEditor("//")),
      roofline_(new RooflinePlot) {
  findings_->setObjectName("profileFindings");
  findings_->setAccessibleName(tr("Findings"));
  findings_->setFrameShape(QFrame::NoFrame);
  findings_->setOpenLinks(false);
  findings_->document()->setIndentWidth(20);
  source_->setObjectName("profileSource");
  source_->setAccessibleName(tr("Source"));
  source_->setReadOnly(true);
  fileName_->setMinimumWidth(1);
  roofline_->setMinimumSize(200, 120);

  auto* sourcePane = new QWidget;
  auto* column = new QVBoxLayout(sourcePane);
  column->setContentsMargins(4, 4, 4, 0);
  column->addWidget(fileName_);
  column->addWidget(source_);
  addWidget(findings_);
  addWidget(sourcePane);
  addWidget(roofline_);
  setSizes({480, 500, 460});
  connect(findings_, &QTextBrowser::anchorClicked, this,
          [this](const QUrl& link) { showLine(links_.at(link.fragment().toULong())); });
}

QString ProfilePanes::linkTo(const SourceLocation& place) {
  links_.push_back(place);
  return QString("<a href=\"#%1\">%2</a> ")
      .arg(QString::number(links_.size() - 1),
           QString::fromStdString(markup_text(lab::profiler::place_text(place))));
}

QString ProfilePanes::findingHtml(const lab::Finding& finding) {
  QString places = finding.lines.empty() ? element("i", finding.where) : QString();
  for (const SourceLocation& place : finding.lines) {
    places += linkTo(place);
  }
  return "<li><p>" + element("span", finding.text) + places + "<br>" +
         element("b", lab::profiler::cure_text(finding)) + "</p></li>";
}

void ProfilePanes::display(const lab::profiler::Profile& profile, const lab::profiler::Profile* baseline) {
  namespace profiler = lab::profiler;
  profile_ = &profile;
  links_.clear();
  QString html = element("h4", profiler::headline(profile)) + element("p", profile.verdict) + "<ol>";
  for (const lab::Finding& finding : profile.findings) {
    html += findingHtml(finding);
  }
  html += "</ol>";
  if (baseline != nullptr) {
    html += tr("<h4>Against the baseline</h4>") +
            QString::fromStdString(lab::list_html(profiler::comparison_lines(*baseline, profile)));
  }
  std::vector<StageTiming> stages = profile.frame.stages;
  stages.resize(std::min(stages.size(), stagesListed));
  std::vector<std::string> texts;
  texts.reserve(stages.size());
  for (const StageTiming& stage : stages) {
    texts.push_back(profiler::stage_text(stage, profile));
  }
  html += element("p", profiler::critical_path_text(profile)) + QString::fromStdString(lab::list_html(texts));
  for (const std::string& note : profiler::all_notes(profile)) {
    html += element("p", note);
  }
  findings_->setHtml(html);

  roofline_->setVisible(!stages.empty());
  if (!stages.empty()) {
    roofline_->display(profile.limits, stages,
                       baseline != nullptr ? baseline->frame.stages : std::vector<StageTiming>(), {});
  }
  const SourceLocation hottest =
      profile.hot_lines.empty() ? SourceLocation{} : profile.hot_lines.front().place;
  showLine(links_.empty() ? hottest : links_.front());
}

void ProfilePanes::showLine(const SourceLocation& place) {
  const bool isKept = lab::profiler::find_excerpt(*profile_, place) != nullptr;
  const QString name = QString::fromStdString(place.source);
  fileName_->setText(isKept || name.isEmpty() ? name
                                              : tr("%1 was not there when this was profiled").arg(name));
  source_->setPlainText(excerptsOf(*profile_, place.source));
  QList<int> marked;
  for (const SourceLocation& link : links_) {
    if (link.source == place.source && link.line > 0) {
      marked.append(link.line);
    }
  }
  source_->markLines(isKept ? marked : QList<int>());
  source_->goToLine(isKept ? place.line : 1);
  QTimer::singleShot(0, source_, &CodeEditor::centerCursor);  // once a pane that was hidden has its size
}

}  // namespace warpglass
