#pragma once

#include <QWidget>
#include <memory>

#include "compute/io/results/stored_run.hpp"

class QCheckBox;
class QComboBox;
class QSlider;

namespace warpglass {

class FieldView;

/// A stored run's fields and its picture, with a list to choose from. It reads a field only while it is
/// visible.
class StoredPage : public QWidget {
  Q_OBJECT

 public:
  explicit StoredPage(QWidget* parent = nullptr);

  /// The run may be null.
  void display(std::shared_ptr<const StoredRun> run, const QString& label);

  /// The field on show, and how it is sliced and scaled, as settings of a figure.
  QString fieldTitle() const;
  std::vector<std::string> figureSettings() const;

 signals:
  void captionChanged(const QString& caption);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void showChoice();

  std::shared_ptr<const StoredRun> run_;
  QString label_;
  QComboBox* chooser_;
  QComboBox* axis_;
  QSlider* position_;
  QCheckBox* decibels_;
  FieldView* view_;
};

}  // namespace warpglass
