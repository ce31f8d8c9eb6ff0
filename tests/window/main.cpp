#include <gtest/gtest.h>

#include <QApplication>
#include <QSettings>

#include "app/cli/terminal.hpp"
#include "app/window/gl_setup.hpp"
#include "compute/core/device/devices.hpp"
#include "tests/support/files.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(list_tests)) {
    return RUN_ALL_TESTS();  // which needs no display
  }
  const warpglass::test::ScratchFolder settings;
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.path().c_str());
  qputenv("XDG_STATE_HOME", (settings / "state").c_str());
  qputenv("WARPGLASS_PROGRAM", warpglass::test::program_under_test().c_str());
  warpglass::gpu_info();  // before Qt starts its threads, as in the program
  warpglass::requestSharedGl();
  const QApplication application(argc, argv);
  warpglass::useDecimalPoint();
  QApplication::setOrganizationName("warpglass");
  QApplication::setQuitOnLastWindowClosed(false);
  return RUN_ALL_TESTS();
}
