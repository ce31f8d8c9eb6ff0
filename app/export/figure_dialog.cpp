#include "app/export/figure_dialog.hpp"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QPushButton>
#include <QSettings>
#include <QTabWidget>
#include <QVBoxLayout>

#include "app/export/export_dialog.hpp"
#include "app/export/write_and_report.hpp"
#include "compute/core/design/transform.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "widgets/figures/figure_style.hpp"
#include "widgets/forms/field_editor.hpp"
#include "widgets/forms/section_form.hpp"
#include "widgets/plain_text.hpp"
#include "widgets/plots/field_view.hpp"

namespace warpglass {
namespace {

/// The settings that a paper's figures share, and that the next figure therefore starts with.
constexpr std::array rememberedSettings{"figure.width",     "figure.height", "figure.dpi",   "figure.font",
                                        "figure.font_size", "lines.width",   "lines.legend", "lines.grid"};

Scene rememberedStyle() {
  Scene style(figureType());
  for (const char* path : rememberedSettings) {
    if (const QVariant text = QSettings().value(QString("figures/") + path); text.isValid()) {
      const auto [entry, key] = style.locate(path);
      style.set(path, value_from_text(entry.parameter(key), text.toString().toStdString()));
    }
  }
  return style;
}

void rememberStyle(const Scene& style) {
  for (const char* path : rememberedSettings) {
    const auto [entry, key] = style.locate(path);
    QSettings().setValue(QString("figures/") + path,
                         QString::fromStdString(display_text(entry.parameter(key), entry.value(key))));
  }
}

}  // namespace

FigureDialog::FigureDialog(std::vector<FigureSubject> subjects, const QString& title,
                           const std::vector<std::string>& settings, std::string name, QWidget* parent)
    : QDialog(parent),
      subjects_(std::move(subjects)),
      name_(std::move(name)),
      style_(rememberedStyle()),
      subject_(new QComboBox),
      tabs_(new QTabWidget),
      curve_(new QComboBox),
      preview_(new FieldView),
      message_(plainLabel()),
      export_(new QPushButton(tr("&Export…"))) {
  setWindowTitle(tr("Figure"));
  setAttribute(Qt::WA_DeleteOnClose);
  for (const std::string& setting : settings) {
    apply_override(style_, setting);
  }
  subject_->setObjectName("figure.subject");
  subject_->setAccessibleName(tr("What the figure shows"));
  for (const FigureSubject& subject : subjects_) {
    subject_->addItem(QString::fromStdString(subject.title));
  }
  subject_->setCurrentIndex(std::max(0, subject_->findText(title)));
  subject_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  preview_->setAccessibleName(tr("Preview"));
  message_->setObjectName("figure.message");
  message_->setWordWrap(true);
  export_->setObjectName("figure.export");
  createForms();

  // No button is the default, so that Enter only applies a field.
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  buttons->addButton(export_, QDialogButtonBox::ActionRole);
  for (QPushButton* button : buttons->findChildren<QPushButton*>()) {
    button->setAutoDefault(false);
  }
  auto* grid = new QGridLayout(this);
  grid->addWidget(subject_, 0, 0);
  grid->addWidget(tabs_, 1, 0);
  grid->addWidget(preview_, 0, 1, 2, 1);
  grid->addWidget(message_, 2, 0, 1, 2);
  grid->addWidget(buttons, 3, 0, 1, 2);
  grid->setColumnStretch(1, 1);
  grid->setRowStretch(1, 1);
  resize(1080, 560);

  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(export_, &QPushButton::clicked, this, &FigureDialog::write);
  connect(subject_, &QComboBox::currentIndexChanged, this, &FigureDialog::changeSubject);
  connect(curve_, &QComboBox::activated, this, &FigureDialog::refresh);
  refresh();
}

void FigureDialog::createForms() {
  curve_->setAccessibleName(tr("Curve"));
  curve_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  tabs_->setFixedWidth(42 * fontMetrics().horizontalAdvance('0'));
  for (const Section& section : figureType().sections) {
    auto* column = new QVBoxLayout(new QWidget);
    if (section.is_list()) {
      column->addWidget(curve_);
    }
    column->addWidget(forms_.emplace_back(new SectionForm(section)));
    column->addStretch(1);
    tabs_->addTab(column->parentWidget(), QString::fromStdString(section.label));
    connect(forms_.back(), &SectionForm::edited, this, &FigureDialog::edit);
  }
}

FieldEditor* FigureDialog::reveal(const std::string& path) {
  const auto [entry, key] = style_.locate(path);
  const auto tab = static_cast<int>(&entry.section() - figureType().sections.data());
  tabs_->setCurrentIndex(tab);
  if (entry.section().is_list()) {
    curve_->setCurrentIndex(static_cast<int>(entry.index()));
    refresh();
  }
  return forms_.at(tab)->editorOf(entry.parameter(key));
}

void FigureDialog::edit(const std::string& path, const Value& value) {
  style_.edit(path, value);
  refresh();
}

/// Labels and limits belong to one subject.
void FigureDialog::changeSubject() {
  for (const char* path : {"figure.title", "figure.x_label", "figure.y_label", "figure.x_limits",
                           "figure.y_limits", "field.limits"}) {
    style_.set(path, Scene(figureType()).get(path));
  }
  matchCurves(style_, Plot{});
  refresh();
}

void FigureDialog::refresh() {
  constexpr double previewPixels = 1400;
  std::vector<Diagnostic> diagnostics;
  figure_.reset();
  try {
    validate(style_);
    const Figure::Content content = subjects_.at(subject_->currentIndex()).read(style_);
    const auto* plot = std::get_if<Plot>(&content);
    matchCurves(style_, content);
    const int chosen = curve_->currentIndex();
    curve_->clear();
    for (std::size_t index = 0; index < style_.count("curve"); ++index) {
      curve_->addItem(QString::fromStdString(plot->series[index].name));
    }
    curve_->setCurrentIndex(chosen >= 0 && chosen < curve_->count() ? chosen : 0);
    for (int tab = 1; tab < tabs_->count(); ++tab) {
      tabs_->setTabVisible(tab, (figureType().sections[tab].key == "field") == (plot == nullptr));
    }
    figure_.emplace(content, style_);
    preview_->display(
        figure_->image(previewPixels / std::max(figure_->size().width(), figure_->size().height())));
  } catch (const InputError& error) {
    diagnostics = error.diagnostics();
  }
  restyle(message_, "role", "error");
  message_->setText(diagnostics.empty() ? "" : InputError(diagnostics).what());
  export_->setEnabled(figure_.has_value());
  showForms(diagnostics);
}

void FigureDialog::showForms(const std::vector<Diagnostic>& diagnostics) {
  for (std::size_t index = 0; index < forms_.size(); ++index) {
    const Section& section = figureType().sections[index];
    forms_[index]->display(
        style_, item_at(style_, section.key + "." + std::to_string(curve_->currentIndex())), diagnostics);
  }
}

void FigureDialog::write() {
  for (FieldEditor* editor : findChildren<FieldEditor*>()) {
    editor->commit();
  }
  if (!figure_) {
    return;
  }
  const ExportDialog::Kind kind{tr("Export the figure"),
                                tr("PDF and SVG keep the lines and the text as vectors."),
                                {"pdf", "svg", "png"}};
  ExportDialog::ask(kind, {.path = name_}, std::nullopt, this,
                    [this, figure = *figure_](const ExportOptions& options) {
                      const auto bytes = [&] { return figure.file(formatOf(options.path)).toStdString(); };
                      if (writeAndReport(options, bytes, message_)) {
                        rememberStyle(style_);
                      }
                    });
}

}  // namespace warpglass
