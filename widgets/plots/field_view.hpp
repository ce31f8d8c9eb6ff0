#pragma once

#include <QImage>
#include <QWidget>

#include "widgets/plots/field_drawing.hpp"

namespace warpglass {

/// Shows a stored field with its axes, or a stored picture.
class FieldView : public QWidget {
  Q_OBJECT

 public:
  explicit FieldView(QWidget* parent = nullptr);

  void display(FieldMap field, bool inDecibels);
  void display(QImage picture);

  QSize minimumSizeHint() const override { return {320, 160}; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  std::optional<FieldMap> field_;
  bool inDecibels_ = false;
  QImage picture_;
};

}  // namespace warpglass
