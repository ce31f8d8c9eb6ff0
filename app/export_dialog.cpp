#include "app/export_dialog.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QSettings>
#include <QSpinBox>

#include "app/commands.hpp"
#include "widgets/plain_text.hpp"

namespace warpglass {
namespace {

/// Their numbers have four digits.
constexpr int mostNumberedFrames = 9999;

QSpinBox* spinBox(const char* name, int value, int most, const QString& suffix = {}) {
  auto* box = new QSpinBox;
  box->setObjectName(name);
  box->setRange(1, most);
  box->setValue(value);
  box->setSuffix(suffix);
  return box;
}

}  // namespace

ExportDialog::ExportDialog(const Kind& kind, const ExportOptions& suggested, QWidget* parent)
    : QDialog(parent),
      kind_(kind),
      path_(new QLineEdit),
      format_(new QComboBox),
      width_(spinBox("width", suggested.size.width(), largest_picture_side, tr(" px"))),
      height_(spinBox("height", suggested.size.height(), largest_picture_side, tr(" px"))),
      frames_(spinBox("frames", suggested.frames, kind.hasFrameRate ? mostFilmFrames : mostNumberedFrames)),
      frameRate_(spinBox("frameRate", suggested.framesPerSecond, highestFrameRate, tr(" a second"))),
      annotate_(new QCheckBox(tr("Add a field's colour bar and caption"))),
      error_(plainLabel({}, "error")) {
  setWindowTitle(kind.title);
  setMinimumWidth(64 * fontMetrics().horizontalAdvance('0'));
  auto* form = new QFormLayout(this);
  const auto addRow = [&](const QString& label, QWidget* field, bool shown) {
    form->addRow(label, field);
    form->setRowVisible(field, shown);
  };

  QLabel* note = plainLabel(kind.note, "muted");
  note->setWordWrap(true);
  form->addRow(note);
  addPathRow(form, suggested.path);
  for (const QString& extension : kind.extensions) {
    format_->addItem(extension.toUpper(), extension);
  }
  connect(format_, &QComboBox::activated, this, &ExportDialog::followFormat);
  annotate_->setChecked(suggested.annotate);
  addRow(tr("F&ormat"), format_, kind.extensions.size() > 1);
  addRow(tr("&Width"), width_, kind.hasSize);
  addRow(tr("&Height"), height_, kind.hasSize);
  addRow(tr("F&rames"), frames_, kind.hasFrames);
  addRow(tr("Ra&te"), frameRate_, kind.hasFrameRate);
  addRow({}, annotate_, kind.hasSize);
  error_->setWordWrap(true);
  form->addRow(error_);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  buttons->addButton(tr("&Export"), QDialogButtonBox::AcceptRole)->setDefault(true);
  connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  form->addRow(buttons);
  path_->selectAll();
}

void ExportDialog::ask(const Kind& kind, ExportOptions suggested, QWidget* parent,
                       const std::function<void(const ExportOptions&)>& perform) {
  const QDir last(QSettings().value("exportFolder", QDir::currentPath()).toString());
  suggested.path =
      (last.exists() ? last : QDir::current()).filePath(suggested.path + "." + kind.extensions.front());
  auto* dialog = new ExportDialog(kind, suggested, parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QDialog::accepted, parent, [dialog, perform] {
    QSettings().setValue("exportFolder", QFileInfo(dialog->options().path).path());
    perform(dialog->options());
  });
  dialog->open();
}

void ExportDialog::addPathRow(QFormLayout* form, const QString& path) {
  path_->setObjectName("path");
  path_->setText(path);
  connect(path_, &QLineEdit::textChanged, this, [this](const QString& text) {
    if (const int index = format_->findData(QFileInfo(text).suffix().toLower()); index >= 0) {
      format_->setCurrentIndex(index);
    }
  });
  auto* button = new QPushButton(tr("&Browse…"));
  button->setAutoDefault(false);
  connect(button, &QPushButton::clicked, this, &ExportDialog::browse);

  auto* row = new QHBoxLayout;
  row->addWidget(path_, 1);
  row->addWidget(button);
  auto* label = new QLabel(tr("&File"));
  label->setBuddy(path_);
  form->addRow(label, row);
}

void ExportDialog::browse() {
  const QString filter = "*." + kind_.extensions.join(" *.");
  const QString path = QFileDialog::getSaveFileName(this, windowTitle(), options().path, filter, nullptr,
                                                    QFileDialog::DontConfirmOverwrite);
  if (!path.isEmpty()) {
    path_->setText(path);
  }
}

void ExportDialog::followFormat() {
  const QString path = options().path;
  path_->setText(path.left(path.lastIndexOf('.') + 1) + format_->currentData().toString());
}

ExportOptions ExportDialog::options() const {
  QString path = path_->text().trimmed();
  if (path.startsWith("~/")) {
    path.replace(0, 1, QDir::homePath());
  }
  if (!kind_.extensions.contains(QFileInfo(path).suffix().toLower())) {
    path += "." + format_->currentData().toString();
  }
  return {.path = QFileInfo(path).absoluteFilePath(),
          .size = {width_->value(), height_->value()},
          .annotate = annotate_->isChecked(),
          .frames = frames_->value(),
          .framesPerSecond = frameRate_->value()};
}

void ExportDialog::accept() {
  const ExportOptions chosen = options();
  const QFileInfo file(chosen.path);
  if (file.completeBaseName().isEmpty() || !file.dir().exists()) {
    error_->setText(file.dir().exists() ? tr("Give the file a name.")
                                        : tr("There is no folder %1.").arg(file.path()));
    return;
  }

  const bool isSequence = kind_.hasFrames && !kind_.hasFrameRate;
  for (int index = 0; index < (isSequence ? chosen.frames : 1); ++index) {
    if (const QFileInfo old(isSequence ? sequenceFileName(chosen.path, index) : firstFileOf(chosen.path));
        old.exists()) {
      QMessageBox question(QMessageBox::Question, windowTitle(),
                           tr("%1 exists. Replace it?").arg(old.fileName()),
                           QMessageBox::Yes | QMessageBox::No, this);
      question.setTextFormat(Qt::PlainText);
      question.setDefaultButton(QMessageBox::No);
      if (question.exec() != QMessageBox::Yes) {
        return;
      }
      break;
    }
  }
  QDialog::accept();
}

}  // namespace warpglass
