#pragma once

#include <QImage>
#include <variant>

#include "compute/core/run/presentation.hpp"
#include "compute/core/scene/scene.hpp"

namespace warpglass {

/// A plot or a field on white, at a size on paper. It needs a QApplication, but no display.
class Figure {
 public:
  using Content = std::variant<Plot, FieldMap>;

  /// The style is a valid scene of `figureType`.
  Figure(Content content, Scene style) : content_(std::move(content)), style_(std::move(style)) {}

  /// Its size in inches.
  QSizeF size() const;
  QImage image(double dpi) const;
  /// A file's bytes. The format is "png", "pdf" or "svg".
  QByteArray file(const std::string& format) const;

 private:
  /// Paints the figure at `dpi`.
  void paint(QPaintDevice& device, double dpi) const;

  Content content_;
  Scene style_;
};

}  // namespace warpglass
