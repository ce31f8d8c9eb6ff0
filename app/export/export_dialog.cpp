#include "app/export/export_dialog.hpp"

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

#include "app/cli/commands.hpp"
#include "widgets/plain_text.hpp"

namespace warpglass {
namespace {

/// Frame numbers have four digits.
constexpr int maxNumberedFrames = 9999;

QSpinBox* spinBox(const char* name, int value, int maximum, const QString& suffix = {}) {
  auto* box = new QSpinBox;
  box->setObjectName(name);
  box->setRange(1, maximum);
  box->setValue(value);
  box->setSuffix(suffix);
  return box;
}

}  // namespace

ExportDialog::ExportDialog(const Kind& kind, const ExportOptions& suggested, std::optional<Scene> scene,
                           QWidget* parent)
    : QDialog(parent),
      kind_(kind),
      scene_(std::move(scene)),
      path_(new QLineEdit),
      format_(new QComboBox),
      width_(spinBox("width", suggested.size.width(), largest_picture_side, tr(" px"))),
      height_(spinBox("height", suggested.size.height(), largest_picture_side, tr(" px"))),
      frames_(spinBox("frames", suggested.frames, kind.hasFrameRate ? maxFilmFrames : maxNumberedFrames)),
      frameRate_(spinBox("frameRate", suggested.framesPerSecond, highestFrameRate, tr(" a second"))),
      keepAspect_(new QCheckBox(tr("&Keep the aspect ratio"))),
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
  addPathRow(form, QString::fromStdString(suggested.path));
  for (const QString& extension : kind.extensions) {
    format_->addItem(extension.toUpper(), extension);
  }
  connect(format_, &QComboBox::activated, this, &ExportDialog::followFormat);
  annotate_->setChecked(suggested.annotate);
  addRow(tr("F&ormat"), format_, kind.extensions.size() > 1);
  addRow(tr("&Width"), width_, kind.hasSize);
  addRow(tr("&Height"), height_, kind.hasSize);
  addRow({}, keepAspect_, kind.hasSize);
  linkSides(suggested.size);
  addRow(tr("F&rames"), frames_, kind.hasFrames);
  addRow(tr("Ra&te"), frameRate_, kind.hasFrameRate);
  addRow({}, annotate_, kind.hasSize);
  error_->setObjectName("error");
  error_->setWordWrap(true);
  form->addRow(error_);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  buttons->addButton(tr("&Export"), QDialogButtonBox::AcceptRole)->setDefault(true);
  connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  form->addRow(buttons);
  path_->selectAll();
}

void ExportDialog::ask(const Kind& kind, ExportOptions suggested, std::optional<Scene> scene, QWidget* parent,
                       const std::function<void(const ExportOptions&)>& perform) {
  const QDir last(QSettings().value("exportFolder", QDir::currentPath()).toString());
  const QString name = QString::fromStdString(suggested.path) + "." + kind.extensions.front();
  suggested.path = (last.exists() ? last : QDir::current()).filePath(name).toStdString();
  auto* dialog = new ExportDialog(kind, suggested, std::move(scene), parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QDialog::accepted, parent, [dialog, perform] {
    QSettings().setValue("exportFolder", QFileInfo(dialog->path()).path());
    perform(dialog->options());
  });
  dialog->open();
}

/// The side that is changed first leads the other. Changing that other one ends the link.
void ExportDialog::linkSides(QSize size) {
  keepAspect_->setChecked(true);
  const auto follow = [this, size](QSpinBox* changed) {
    leadingSide_ = leadingSide_ != nullptr ? leadingSide_ : changed;
    keepAspect_->setChecked(keepAspect_->isChecked() && changed == leadingSide_);
    if (keepAspect_->isChecked() && !size.isEmpty()) {
      QSpinBox* other = changed == width_ ? height_ : width_;
      const double ratio = 1.0 * size.height() / size.width();
      const QSignalBlocker quiet(other);
      other->setValue(qRound(
          std::min(changed->value() * (changed == width_ ? ratio : 1 / ratio), 1.0 * largest_picture_side)));
    }
  };
  for (QSpinBox* side : {width_, height_}) {
    connect(side, &QSpinBox::valueChanged, this, [side, follow] { follow(side); });
  }
  connect(keepAspect_, &QCheckBox::clicked, this, [this, follow] {
    leadingSide_ = nullptr;
    follow(width_);
    leadingSide_ = nullptr;
  });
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
  const QString chosen = QFileDialog::getSaveFileName(this, windowTitle(), path(), filter, nullptr,
                                                      QFileDialog::DontConfirmOverwrite);
  if (!chosen.isEmpty()) {
    path_->setText(chosen);
  }
}

void ExportDialog::followFormat() {
  path_->setText(path().left(path().lastIndexOf('.') + 1) + format_->currentData().toString());
}

QString ExportDialog::path() const {
  QString path = path_->text().trimmed();
  if (path.startsWith("~/")) {
    path.replace(0, 1, QDir::homePath());
  }
  if (!kind_.extensions.contains(QFileInfo(path).suffix().toLower())) {
    path += "." + format_->currentData().toString();
  }
  return QFileInfo(path).absoluteFilePath();
}

ExportOptions ExportDialog::options() const {
  return {.path = path().toStdString(),
          .plan = plan_,
          .size = {width_->value(), height_->value()},
          .annotate = annotate_->isChecked(),
          .frames = frames_->value(),
          .framesPerSecond = frameRate_->value()};
}

bool ExportDialog::mayReplace(const std::set<std::string>& names) {
  constexpr int maxNamed = 4;
  QStringList all;
  for (const std::string& name : names) {
    all.append(QString::fromStdString(name));
  }
  const QString listed =
      all.size() <= maxNamed
          ? all.join(", ")
          : tr("%1 to %2, %3 files in all,").arg(all.front(), all.back(), QString::number(all.size()));
  QMessageBox question(QMessageBox::Question, windowTitle(),
                       all.size() == 1
                           ? tr("%1 exists. Replace it?").arg(listed)
                           : tr("%1 exist. Replace them, and remove any that are left over?").arg(listed),
                       QMessageBox::Yes | QMessageBox::No, this);
  question.setTextFormat(Qt::PlainText);
  question.setDetailedText(all.size() > maxNamed ? all.join('\n') : QString());
  question.setDefaultButton(QMessageBox::No);
  return question.exec() == QMessageBox::Yes;
}

void ExportDialog::accept() {
  const QFileInfo file(path());
  if (file.completeBaseName().isEmpty() || !file.dir().exists()) {
    error_->setText(file.dir().exists() ? tr("Give the file a name.")
                                        : tr("There is no folder %1.").arg(file.path()));
    return;
  }

  try {
    const std::filesystem::path target = path().toStdString();
    plan_ = scene_ ? planExport(kind_.layout, target, *scene_) : plan_for_file(target);
    plan_.approved = files_at_stake(plan_);
  } catch (const std::runtime_error& error) {
    error_->setText(error.what());
    return;
  }
  if (plan_.approved->empty() || mayReplace(*plan_.approved)) {
    QDialog::accept();
  }
}

}  // namespace warpglass
