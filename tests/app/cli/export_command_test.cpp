#include <sys/stat.h>

#include <QImage>
#include <fstream>

#include "tests/app/cli/command.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

using ExportCommand = Command;

TEST_F(ExportCommand, APosterIsThePictureThatARunDraws) {
  ASSERT_EQ(run("export burning-ship --frame-size 90x60 --out poster.png"), 0) << errors;
  ASSERT_EQ(run("run poster.png --out out"), 0) << errors;
  const auto picture = [&](const char* name) {
    return QImage((folder / name).c_str()).convertToFormat(QImage::Format_RGB32);
  };
  EXPECT_EQ(picture("poster.png").size(), QSize(90, 60));
  EXPECT_EQ(picture("poster.png"), picture("out/frame.png"));
}

TEST_F(ExportCommand, ALocationRunsAndGivesItsCountsAsData) {
  // The pixels are at 0.5, 1.5 and 2.5 on the real axis.
  folder.write("axis.kfr",
               "Re: 1.5\nIm: 0\nZoom: 4\nImageWidth: 3\nImageHeight: 1\nBailoutRadiusPreset: 1\n");
  ASSERT_EQ(run("run axis.kfr --out out"), 0) << errors;
  ASSERT_EQ(run("export axis.kfr --set formula.max_iterations=1e12 --out counts.h5"), 0) << errors;
  for (const char* file : {"out/data.h5", "counts.h5"}) {
    EXPECT_THAT(read_dataset(folder / file, "/iterations").values, ::testing::ElementsAre(5, 2, 1));
  }
  ASSERT_EQ(run("export axis.kfr --out counts.exr"), 0) << errors;
  EXPECT_THAT(read_file(folder / "counts.exr"), HasSubstr(std::string("iterations\0\0\0\0\0", 15)))
      << "a channel of type 0, which is whole numbers";
}

TEST_F(ExportCommand, GoesToAMinibrotAndFilmsTheWayThere) {
  ASSERT_EQ(
      run("export mandelbrot --set view.center_re=-1.76 --set view.radius=0.3 --go minibrot --out a.kfr"), 0)
      << errors;
  EXPECT_THAT(read_file(folder / "a.kfr"), HasSubstr("Re: -1.75487766624669"));
  ASSERT_EQ(run("export a.kfr --frame-size 64x36 --frames 50 --out zoom.mp4"), 0) << errors;
  start("ffprobe", QString("-v error -show_entries stream=width,nb_frames -of csv=p=0 zoom.mp4").split(" "));
  finish();
  EXPECT_EQ(output, "64,50\n");
}

TEST_F(ExportCommand, AnInterruptLeavesNoFile) {
  for (const char* arguments : {"--frame-size 30000x900000 --out a.png", "--frames 900000 --out a.mp4"}) {
    start(program_under_test().c_str(), QString("export seahorse ").append(arguments).split(" "));
    EXPECT_EQ(interrupt([&] { return !folder.names().empty(); }), 130) << errors;
    EXPECT_THAT(folder.names(), ::testing::IsEmpty());
  }
}

TEST_F(ExportCommand, AnInterruptActsWhileTheSceneIsStillBeingRead) {
  const std::string pipe = folder / "endless.toml";
  ASSERT_EQ(mkfifo(pipe.c_str(), S_IRWXU), 0);
  start(program_under_test().c_str(), {"export", "endless.toml", "--out", "a.png"});
  const std::ofstream writer(pipe);  // this waits for the reader
  EXPECT_EQ(interrupt([] { return true; }), 130);
}

TEST_F(ExportCommand, WhatCannotBeDoneIsRefusedAndWritesNothing) {
  for (const char* arguments :
       {"export julia --out a.gif", "export julia --out a.kfr", "export drape --out a.kfr",
        "export julia --go home --out a.toml", "export julia"}) {
    EXPECT_EQ(run(arguments), 2) << arguments;
    EXPECT_THAT(folder.names(), ::testing::IsEmpty());
  }
}

}  // namespace
}  // namespace warpglass::test
