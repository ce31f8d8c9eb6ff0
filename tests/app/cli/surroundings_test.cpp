// The program in an awkward place: another locale, a folder that it cannot write to, a full disk.

#include <unistd.h>

#include "tests/app/cli/command.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

using Surroundings = Command;

TEST_F(Surroundings, AGermanLocaleChangesNoFile) {
  const QString arguments = "cavity --set time.duration=1.5e-9 --set grid.cell=0.004 --backend cpu --out ";
  ASSERT_EQ(run("run " + arguments + "plain"), 0) << errors;
  start("localedef", {"-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8"});
  if (finish() != 0 || process.error() == QProcess::FailedToStart) {
    GTEST_SKIP() << "the locales' sources are not installed";
  }
  extra_environment.insert("LOCPATH", folder.path().c_str());
  extra_environment.insert("LC_ALL", "de_DE.UTF-8");
  start("locale", {"decimal_point"});
  finish();
  ASSERT_EQ(output, ",\n");

  ASSERT_EQ(run("run " + arguments + "\"größe 1\""), 0) << errors;
  for (const std::string name : {"/scene.toml", "/corner.csv", "/frame.png"}) {
    EXPECT_TRUE(read_file(folder / ("größe 1" + name)) == read_file(folder / ("plain" + name))) << name;
  }
  EXPECT_EQ(run("run cavity --set grid.cell=0,004"), 2);
  EXPECT_THAT(errors, HasSubstr("decimal point"));
}

TEST_F(Surroundings, AReadOnlyFolderIsNamedBeforeTheWorkStarts) {
  // Root may write to any ordinary folder.
  const std::string locked = geteuid() == 0 ? "/proc/self" : folder / "locked";
  if (geteuid() != 0) {
    std::filesystem::create_directory(locked);
    std::filesystem::permissions(locked,
                                 std::filesystem::perms::owner_read | std::filesystem::perms::owner_exec);
  }
  for (const char* arguments : {"run lamp-room --set render.samples=1000000 --out \"%1/out\"",
                                "sweep lamp-room --vary render.samples=1000000 --out \"%1/out\"",
                                "export lamp-room --set render.samples=1000000 --out \"%1/out.png\"",
                                "export lamp-room --set render.samples=1000000 --out \"%1/out.h5\"",
                                "export lamp-room --set render.samples=1000000 --out \"%1/out.exr\""}) {
    EXPECT_EQ(run(QString(arguments).arg(locked.c_str())), 1) << arguments;
    EXPECT_THAT(errors, HasSubstr(locked + "/out"));
  }
}

TEST_F(Surroundings, AFullDiskStopsASweepAndKeepsItsEarlierRuns) {
  start(
      "sh",
      {"-c", "ulimit -f 400; exec \"$0\" sweep julia --set image.height=300 --vary image.width=4,400 --out s",
       program_under_test().c_str()});
  EXPECT_EQ(finish(), 1);
  EXPECT_THAT(errors, HasSubstr("data.h5: could not be written"));
  EXPECT_EQ(summary("s")["finished"], 1);
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder.path())) {
    EXPECT_FALSE(file.path().filename().string().starts_with(".")) << file;
  }
}

}  // namespace
}  // namespace warpglass::test
