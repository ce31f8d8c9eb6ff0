#include "app/cli/own_program.hpp"

#include <sys/prctl.h>

#include <QProcess>
#include <csignal>

namespace warpglass {

void startOwnProgram(QProcess& process, const QStringList& arguments) {
  // Kill the child with its parent, or a kernel that hangs would keep the GPU.
  process.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGKILL); });

  // The link still leads to the running program after a rebuild has replaced its file.
  process.start(qEnvironmentVariable("WARPGLASS_PROGRAM", "/proc/self/exe"), arguments);
}

QStringList benchFlags(bool cold, bool quick) {
  return (cold ? QStringList{"--cold"} : QStringList{}) + (quick ? QStringList{"--quick"} : QStringList{});
}

}  // namespace warpglass
