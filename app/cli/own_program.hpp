#pragma once

#include <QStringList>

class QProcess;

namespace warpglass {

/// Starts `warpglass`: this very program, unless WARPGLASS_PROGRAM names another. It dies with this thread.
void startOwnProgram(QProcess& process, const QStringList& arguments);

/// The command-line flags for `bench`.
QStringList benchFlags(bool cold, bool quick);

}  // namespace warpglass
