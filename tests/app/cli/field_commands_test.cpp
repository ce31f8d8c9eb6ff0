#include <csignal>

#include "tests/app/cli/command.hpp"

namespace warpglass::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

constexpr auto buried_pipe = R"(#title: A buried pipe
#domain: 0.2 0.16 0.002
#dx_dy_dz: 0.002 0.002 0.002
#time_window: 600
#material: 5 0.002 1 0 sand
#box: 0 0 0 0.2 0.12 0.002 sand
#cylinder: 0.1 0.06 0 0.1 0.06 0.002 0.008 pec
#waveform: ricker 1 2e9 wave
#hertzian_dipole: z 0.03 0.12 0 wave
#rx: 0.05 0.12 0
#src_steps: 0.002 0 0
#rx_steps: 0.002 0 0
#geometry_view: 0 0 0 0.2 0.16 0.002 0.002 0.002 0.002 ground n
)";

TEST_F(Command, ALargeVolumeIsWrittenOnceUnlessAllAreAskedFor) {
  folder.write("box.toml", R"(format = 1
simulation = "fdtd"
grid = {size = [0.21, 0.21, 0.21], cell = 0.001, boundary = "pec"}
time.duration = 1e-12
source = [{position = [0, 0, 0], band = [1e9, 2e9]}]
monitor = [{kind = "materials", name = "large"}, {kind = "materials", name = "small", stride = 10}])");
  ASSERT_EQ(run("run box.toml --backend cpu --out once"), 0) << errors;
  EXPECT_THAT(folder.names("once"), IsSupersetOf({"small.vti"}));
  EXPECT_FALSE(std::filesystem::exists(folder / "once/large.vti"));
  EXPECT_LT(std::filesystem::file_size(folder / "once/data.h5"), 2'000'000);
  ASSERT_EQ(run("run box.toml --backend cpu --out twice --set output.vtk=all"), 0) << errors;
  EXPECT_THAT(folder.names("twice"), IsSupersetOf({"large.vti"}));
}

TEST_F(Command, ASweepsRunsGiveTheSameNumbersTogether) {
  folder.write("pipe.in", buried_pipe);
  const QString sweep = "sweep pipe.in --vary material.0.permittivity=3:9:7 --out ";
  ASSERT_EQ(run(sweep + "one --jobs 1"), 0) << errors;
  ASSERT_EQ(run(sweep + "four --jobs 4"), 0) << errors;
  ASSERT_EQ(folder.names("one"), folder.names("four"));
  int runs = 0;
  for (const std::string& name : folder.names("one")) {
    if (name.starts_with("run_")) {
      EXPECT_EQ(read_dataset(folder / ("one/" + name + "/data.h5"), "/rxs/rx1/Ez").values,
                read_dataset(folder / ("four/" + name + "/data.h5"), "/rxs/rx1/Ez").values);
      ++runs;
    }
  }
  EXPECT_EQ(runs, 7);
  EXPECT_EQ(summary("four")["finished"], 7);
}

TEST_F(Command, AScanThatIsInterruptedResumesToTheSameNumbers) {
  folder.write("pipe.in", buried_pipe);
  const QString scan = "run pipe.in --backend cpu --set scan.traces=40 --out ";
  ASSERT_EQ(run(scan + "whole"), 0) << errors;
  EXPECT_THAT(folder.names("whole"),
              IsSupersetOf({"data.h5", "ground.vti", "ground.csv", "Rx(25,60,0).csv"}));
  const StoredDataset whole = read_dataset(folder / "whole/data.h5", "/rxs/rx1/Ez");
  EXPECT_THAT(whole.shape, ElementsAre(600, 40));

  start(program_under_test().c_str(), QProcess::splitCommand(scan + "parts --checkpoint-every 0.01"));
  while (!std::filesystem::exists(folder / "parts/checkpoint.bin") && !process.waitForFinished(1)) {
  }
  ASSERT_EQ(process.state(), QProcess::Running);
  kill(static_cast<pid_t>(process.processId()), SIGINT);
  EXPECT_EQ(finish(), 130);
  EXPECT_THAT(folder.names("parts"), ElementsAre("checkpoint.bin"));

  EXPECT_EQ(run(scan + "parts --resume --set material.0.permittivity=6"), 2);
  EXPECT_THAT(errors, HasSubstr("a different scene"));
  ASSERT_EQ(run(scan + "parts --resume"), 0) << errors;
  EXPECT_EQ(read_dataset(folder / "parts/data.h5", "/rxs/rx1/Ez").values, whole.values);
  EXPECT_EQ(folder.names("parts"), folder.names("whole"));
}

TEST_F(Command, AHangUpSavesACheckpointWhichOnlyFreshDiscards) {
  folder.write("pipe.in", buried_pipe);
  const QString scan = "run pipe.in --backend cpu --set scan.traces=40 --out out";
  const std::string checkpoint = folder / "out/checkpoint.bin";
  start(program_under_test().c_str(), QProcess::splitCommand(scan + " --checkpoint-every 0.01"));
  EXPECT_EQ(interrupt([&] { return std::filesystem::exists(checkpoint); }, SIGHUP), 130);
  EXPECT_THAT(errors, HasSubstr("Add --resume"));
  const std::string saved = read_file(checkpoint);

  for (const QString& arguments : {scan, QString("run cavity --out out")}) {
    EXPECT_EQ(run(arguments), 2);
    EXPECT_THAT(errors, HasSubstr("this is an unfinished run"));
  }
  EXPECT_EQ(run("run julia --frame-size 8x8 --out out"), 0) << errors;
  EXPECT_EQ(read_file(checkpoint), saved);

  std::filesystem::rename(checkpoint, folder / "out/checkpoint-0-of-3.bin");
  EXPECT_EQ(run(scan + " --resume"), 2);
  EXPECT_THAT(errors, HasSubstr("written by 3 ranks, and this run has 1 rank"));
  ASSERT_EQ(run(scan + " --set scan.traces=1 --fresh"), 0) << errors;
  EXPECT_FALSE(std::filesystem::exists(folder / "out/checkpoint-0-of-3.bin"));
}

TEST_F(Command, AVoxelModelTooLargeForMemoryIsNamedAsTheCause) {
  std::filesystem::resize_file(folder.write("big.raw", ""), 1'000'000'000);
  folder.write(
      "a.toml",
      "format = 1\nsimulation = 'fdtd'\n[[object]]\nshape = 'voxels'\nfile = 'big.raw'\nvoxel = 0.001\n"
      "dimensions = [1000, 1000, 1000]\n");
  start("sh", {"-c", "ulimit -v 1500000; exec \"$0\" run a.toml --backend cpu --threads 1",
               program_under_test().c_str()});
  EXPECT_EQ(finish(), 2);
  EXPECT_THAT(errors, HasSubstr("big.raw: its 1000×1000×1000 voxels need"));
}

}  // namespace
}  // namespace warpglass::test
