#pragma once

#include "app/export/export_dialog.hpp"
#include "widgets/plots/plot_panel.hpp"

namespace warpglass {

inline ExportDialog::Kind plotKind(const QString& title) {
  return {title,
          ExportDialog::tr("PNG, PDF and SVG hold the picture, on white. CSV holds its numbers."),
          {"png", "pdf", "svg", "csv"}};
}

/// A plot's file, in the format of the path's extension.
inline std::string plotBytes(PlotPanel& panel, const std::function<std::string()>& csv,
                             const std::filesystem::path& path) {
  using Format = PlotPanel::Format;
  const std::string extension = formatOf(path);
  const Format vector = extension == "pdf" ? Format::pdf : Format::svg;
  return extension == "csv" ? csv() : panel.exported(extension == "png" ? Format::png : vector).toStdString();
}

}  // namespace warpglass
