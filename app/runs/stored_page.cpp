#include "app/runs/stored_page.hpp"

#include <fmt/format.h>

#include <QCheckBox>
#include <QComboBox>
#include <QSlider>
#include <QVBoxLayout>

#include "compute/core/simulation.hpp"
#include "widgets/plots/field_view.hpp"

namespace warpglass {
namespace {

constexpr int sliceTicks = 1000;

}  // namespace

StoredPage::StoredPage(QWidget* parent)
    : QWidget(parent),
      chooser_(new QComboBox),
      axis_(new QComboBox),
      position_(new QSlider(Qt::Horizontal)),
      decibels_(new QCheckBox(tr("dB"))),
      view_(new FieldView) {
  chooser_->setObjectName("stored.field");
  chooser_->setAccessibleName(tr("Field to show"));
  chooser_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  axis_->setAccessibleName(tr("The slice's normal"));
  axis_->addItems({"x", "y", "z"});
  axis_->setCurrentText("y");
  position_->setAccessibleName(tr("The slice's position"));
  position_->setRange(0, sliceTicks);
  position_->setValue(sliceTicks / 2);
  position_->setSingleStep(sliceTicks / 100);

  auto* row = new QHBoxLayout;
  row->setContentsMargins(4, 2, 6, 2);
  row->setSpacing(6);
  row->addWidget(chooser_, 2);
  row->addWidget(axis_);
  row->addWidget(position_, 1);
  row->addWidget(decibels_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addLayout(row);
  column->addWidget(view_, 1);

  connect(chooser_, &QComboBox::currentIndexChanged, this, &StoredPage::showChoice);
  connect(axis_, &QComboBox::currentIndexChanged, this, &StoredPage::showChoice);
  connect(position_, &QSlider::valueChanged, this, &StoredPage::showChoice);
  connect(decibels_, &QCheckBox::toggled, this, &StoredPage::showChoice);
}

void StoredPage::display(std::shared_ptr<const StoredRun> run, const QString& label) {
  if (run == run_ && label == label_) {
    return;
  }
  run_ = std::move(run);
  label_ = label;
  const QSignalBlocker quiet(chooser_);
  const QString earlier = chooser_->currentText();
  chooser_->clear();
  for (std::size_t index = 0; run_ && index < run_->fields().size(); ++index) {
    chooser_->addItem(QString::fromStdString(run_->fields()[index].title), static_cast<int>(index));
  }
  if (run_ && !run_->frame_file().empty()) {
    chooser_->insertItem(run_->scene().type().still_image != nullptr ? 0 : chooser_->count(),
                         tr("The last frame"), -1);
  }
  chooser_->setCurrentIndex(std::max(0, chooser_->findText(earlier)));
  showChoice();
}

void StoredPage::showEvent(QShowEvent* /*event*/) {
  showChoice();
}

QString StoredPage::fieldTitle() const {
  return chooser_->currentText();
}

std::vector<std::string> StoredPage::figureSettings() const {
  return {"field.axis=" + axis_->currentText().toStdString(),
          fmt::format("field.position={}", 1.0 * position_->value() / sliceTicks),
          decibels_->isChecked() ? "field.scale=db" : "field.scale=linear"};
}

void StoredPage::showChoice() {
  if (!isVisible()) {
    return;
  }
  const int index = chooser_->currentIndex() < 0 ? -1 : chooser_->currentData().toInt();
  const bool isVolume = index >= 0 && run_->fields()[index].is_volume;
  axis_->setEnabled(isVolume);
  position_->setEnabled(isVolume);
  decibels_->setEnabled(index >= 0);
  if (index < 0) {
    view_->display(run_ ? QImage(QString::fromStdString(run_->frame_file())) : QImage());
    emit captionChanged(label_);
    return;
  }
  try {
    FieldMap field = run_->field(index, axis_->currentIndex(), 1.0 * position_->value() / sliceTicks);
    emit captionChanged(label_ + (field.caption.empty() ? "" : ": ") + QString::fromStdString(field.caption));
    view_->display(std::move(field), decibels_->isChecked());
  } catch (const InputError& error) {
    view_->display(QImage());
    emit captionChanged(error.what());
  }
}

}  // namespace warpglass
