#pragma once

#include <functional>

#include "app/export/export_dialog.hpp"
#include "compute/io/results/output_set.hpp"
#include "widgets/plain_text.hpp"

namespace warpglass {

/// Writes an export of one file, and says in a dialog's label how that went. Returns whether it was written.
inline bool writeAndReport(const ExportOptions& options, const std::function<std::string()>& bytes,
                           QLabel* message) {
  try {
    OutputSet(options.plan).write(bytes(), OutputSet::Rescue::none);
    restyle(message, "role", "muted");
    message->setText(QObject::tr("Wrote %1").arg(options.path.c_str()));
    return true;
  } catch (const std::runtime_error& error) {
    restyle(message, "role", "error");
    message->setText(error.what());
    return false;
  }
}

}  // namespace warpglass
