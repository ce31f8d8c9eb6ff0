#include "app/lab/case_view.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QScrollArea>
#include <QSplitter>
#include <QTabWidget>
#include <QTextBrowser>

#include "compute/core/text.hpp"
#include "compute/lab/kernel/kernel_file.hpp"
#include "compute/lab/report/charts.hpp"
#include "compute/lab/report/html.hpp"
#include "compute/lab/report/source_diff.hpp"
#include "widgets/plain_text.hpp"
#include "widgets/plots/chart_view.hpp"

namespace warpglass {
namespace {

constexpr QSize thumbnailSize(220, 190);
constexpr int narrowestForTwoColumns = 820;

ChartView::Draw themed(std::function<std::string(const ChartStyle&)> chart) {
  return [chart = std::move(chart)](int width, const QPalette& colors) {
    const auto name = [&](QPalette::ColorRole role) { return colors.color(role).name().toStdString(); };
    return chart({static_cast<double>(width), name(QPalette::Text), name(QPalette::PlaceholderText),
                  name(QPalette::Mid)});
  };
}

QWidget* chartOf(std::function<std::string(const ChartStyle&)> chart) {
  auto* view = new ChartView;
  view->setChart(themed(std::move(chart)));
  return view;
}

QPixmap pixmapOf(const lab::Picture& picture) {
  return QPixmap::fromImage(
      QImage::fromData(QByteArray::fromBase64(QByteArray::fromStdString(picture.png_base64)), "PNG"));
}

QWidget* scrolling(const QList<QWidget*>& widgets) {
  auto* page = new QWidget;
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(0, 0, 0, 0);
  for (QWidget* widget : widgets) {
    column->addWidget(widget);
  }
  column->addStretch();
  auto* area = new QScrollArea;
  area->setWidget(page);
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);  // or the chart's height and width would oscillate
  return area;
}

QTextBrowser* browser(const char* name) {
  auto* text = new QTextBrowser;
  text->setObjectName(name);
  text->setFrameShape(QFrame::NoFrame);
  text->document()->setIndentWidth(16);
  text->document()->setDefaultStyleSheet("pre { font-family: 'DejaVu Sans Mono', monospace; }");
  return text;
}

QString rich(const std::string& text) {
  return QString::fromStdString(markup_text(text));
}

}  // namespace

CaseView::CaseView(QWidget* parent)
    : QWidget(parent),
      question_(plainLabel()),
      hint_(plainLabel(tr("Press Measure, or F5. Nothing runs until then."), "muted")),
      results_(new QWidget),
      comparison_(new QComboBox),
      bars_(new ChartView),
      thumbnail_(new QLabel),
      below_(new QSplitter),
      findings_(browser("findings")),
      pages_(new QTabWidget),
      against_(new QComboBox),
      diff_(browser("diff")) {
  question_->setWordWrap(true);
  question_->setStyleSheet("font-weight: bold");
  comparison_->setObjectName("comparison");
  comparison_->setAccessibleName(tr("Comparison"));
  comparison_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  bars_->setObjectName("bars");
  bars_->setAccessibleName(tr("The variants' times"));
  pages_->setObjectName("pages");
  pages_->setDocumentMode(true);
  pages_->addTab(createSourcePage(), tr("Source"));
  below_->addWidget(findings_);
  below_->addWidget(pages_);
  below_->setSizes({450, 550});

  auto* above = new QHBoxLayout;
  above->addWidget(bars_, 1, Qt::AlignTop);
  above->addWidget(thumbnail_, 0, Qt::AlignTop);
  auto* inner = new QVBoxLayout(results_);
  inner->setContentsMargins(0, 0, 0, 0);
  inner->addLayout(above);
  inner->addWidget(below_, 1);

  auto* heading = new QHBoxLayout;
  heading->addWidget(question_, 1);
  heading->addWidget(comparison_);
  auto* column = new QVBoxLayout(this);
  column->addLayout(heading);
  column->addWidget(hint_, 1, Qt::AlignCenter);
  column->addWidget(results_, 1);

  connect(comparison_, &QComboBox::activated, this, &CaseView::showComparison);
  connect(bars_, &ChartView::currentRowChanged, this, &CaseView::showVariant);
  connect(against_, &QComboBox::activated, this, &CaseView::showDiff);
}

QWidget* CaseView::createSourcePage() {
  against_->setObjectName("against");
  diff_->setLineWrapMode(QTextEdit::NoWrap);
  auto* label = new QLabel(tr("The chosen variant a&gainst"));
  label->setBuddy(against_);
  auto* row = new QHBoxLayout;
  row->addWidget(label);
  row->addWidget(against_, 1);
  auto* page = new QWidget;
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(4, 4, 0, 0);
  column->addLayout(row);
  column->addWidget(diff_);
  return page;
}

void CaseView::resizeEvent(QResizeEvent* /*event*/) {
  below_->setOrientation(width() < narrowestForTwoColumns ? Qt::Vertical : Qt::Horizontal);
}

void CaseView::display(lab::Case shown, const lab::Report& report) {
  const bool isAnother = shown.name != case_.name;
  const int row = isAnother || variants_.empty() ? -1 : bars_->currentRow();
  bars_->setChart({});
  variants_.clear();
  case_ = std::move(shown);
  limits_.limits = report.limits;
  limits_.recorded_limits = report.recorded_limits;
  question_->setText(QString::fromStdString(case_.question.empty() ? case_.name : case_.question));
  hint_->setVisible(case_.variants.empty());
  results_->setVisible(!case_.variants.empty());

  const int chosen = isAnother ? 0 : std::max(0, comparison_->currentIndex());
  comparison_->clear();
  for (const std::string& comparison : case_.comparisons()) {
    comparison_->addItem(QString::fromStdString(comparison));
  }
  comparison_->setCurrentIndex(std::min(chosen, comparison_->count() - 1));
  comparison_->setVisible(!comparison_->currentText().isEmpty());
  thumbnail_->setVisible(!case_.pictures.empty());
  if (!case_.pictures.empty()) {
    thumbnail_->setPixmap(pixmapOf(case_.pictures.front())
                              .scaled(thumbnailSize, Qt::KeepAspectRatio, Qt::SmoothTransformation));
    thumbnail_->setToolTip(plainToolTip(QString::fromStdString(case_.pictures.front().title)));
  }
  if (!case_.variants.empty()) {
    showComparison();
    bars_->setCurrentRow(row);
  }
}

void CaseView::showComparison() {
  variants_ = case_.shown(comparison_->currentText().toStdString());
  bars_->setChart(themed([this](const ChartStyle& style) { return lab::bar_chart(variants_, style); }),
                  static_cast<int>(variants_.size()), lab::bar_row_height);
  against_->clear();
  against_->addItem(tr("nothing: show all of it"));
  for (const lab::VariantResult* variant : variants_) {
    against_->addItem(QString::fromStdString(variant->short_name));
  }
  pages_->setTabVisible(0, !variants_.front()->source.empty());

  // A user's own kernel comes before its reference, and a variant that ran before one that did not.
  const auto rank = [](const lab::VariantResult* variant) {
    return std::pair(variant->short_name != lab::as_written, !variant->has_time());
  };
  const auto first = std::min_element(variants_.begin(), variants_.end(),
                                      [&](const auto* a, const auto* b) { return rank(a) < rank(b); });
  bars_->setCurrentRow(static_cast<int>(first - variants_.begin()));
  showVariant();
}

const lab::VariantResult& CaseView::current() const {
  return *variants_.at(bars_->currentRow());
}

void CaseView::showVariant() {
  // The case's findings for this comparison, less those that the chosen variant's own list repeats.
  const std::vector<std::string> comparisons = case_.comparisons();
  std::vector<std::string> findings;
  for (const std::string& finding : case_.findings) {
    const auto about =
        std::find_if(comparisons.begin(), comparisons.end(),
                     [&](const std::string& comparison) { return finding.starts_with(comparison + ": "); });
    const bool isRepeated = std::any_of(current().findings.begin(), current().findings.end(),
                                        [&](const lab::Finding& own) { return finding.ends_with(own.text); });
    if (!isRepeated && (about == comparisons.end() || *about == current().comparison)) {
      findings.push_back(finding.substr(about == comparisons.end() ? 0 : about->size() + 2));
    }
  }
  const QString summary =
      findings.empty() ? ""
                       : tr("<h4>Taken together</h4>") + QString::fromStdString(lab::list_html(findings));
  findings_->setHtml("<h4>" + rich(current().short_name) + "</h4>" +
                     QString::fromStdString(lab::variant_html(current(), limits_)) + summary);
  against_->setCurrentIndex(std::max(0, against_->findText(QString::fromStdString(current().follows))));
  showDiff();
  showCharts();
}

void CaseView::showDiff() {
  const int other = against_->currentIndex() - 1;
  if (other < 0 || other == bars_->currentRow()) {
    diff_->setHtml("<pre>" + rich(current().source) + "</pre>");
  } else {
    diff_->setHtml(QString::fromStdString(
        lab::diff_html(lab::source_diff(variants_.at(other)->source, current().source))));
  }
}

void CaseView::showCharts() {
  const QString open = pages_->tabText(pages_->currentIndex());
  while (pages_->count() > 1) {
    delete pages_->widget(1);
  }
  const auto addPage = [&](const QString& title, const QList<QWidget*>& widgets) {
    if (!widgets.isEmpty()) {
      const int index = pages_->addTab(scrolling(widgets), title);
      if (title == open || !pages_->isTabVisible(pages_->currentIndex())) {
        pages_->setCurrentIndex(index);
      }
    }
  };
  QList<QWidget*> maps;
  for (const lab::HeatMap& map : case_.heat_maps) {
    maps.append(chartOf([map](const ChartStyle& style) { return lab::heat_map_chart(map, style); }));
  }
  addPage(tr("Launch shapes"), maps);

  if (const Limits* limits = limits_.limits_of(current().hardware)) {
    addPage(tr("Roofline"),
            {chartOf([points = lab::roofline_points({&current()}, limits->backend), roofs = *limits](
                         const ChartStyle& style) { return lab::roofline_chart(points, roofs, style); })});
  }
  QList<QWidget*> sweeps;
  for (const lab::SizeSweep& sweep : case_.sweeps) {
    sweeps.append(chartOf([sweep](const ChartStyle& style) { return lab::sweep_chart(sweep, style); }));
  }
  addPage(tr("Sweeps"), sweeps);

  QList<QWidget*> pictures;
  for (const lab::Picture& picture : case_.pictures) {
    auto* image = new QLabel;
    image->setPixmap(pixmapOf(picture));
    pictures << plainLabel(QString::fromStdString(picture.title)) << image;
  }
  addPage(tr("Pictures"), pictures);
  pages_->setVisible(pages_->count() > 1 || pages_->isTabVisible(0));
}

}  // namespace warpglass
