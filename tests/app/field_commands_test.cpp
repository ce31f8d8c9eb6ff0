#include <csignal>

#include "tests/app/command.hpp"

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

}  // namespace
}  // namespace warpglass::test
