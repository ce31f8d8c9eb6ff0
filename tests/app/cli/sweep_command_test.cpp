#include "tests/app/cli/command.hpp"

#include <algorithm>

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

class SweepCommand : public Command {
 protected:
  /// A column of sweep.csv, whose fields here hold no commas but in the last.
  std::vector<std::string> column(const std::string& sweep, const QString& name) const {
    std::vector<std::string> cells;
    const std::vector<std::string> lines = read_lines(folder / (sweep + "/sweep.csv"));
    const auto index = QString::fromStdString(lines.at(0)).split(',').indexOf(name);
    for (std::size_t row = 1; row < lines.size(); ++row) {
      cells.push_back(QString::fromStdString(lines[row]).split(',').value(index, "missing").toStdString());
    }
    return cells;
  }
};

TEST_F(SweepCommand, EachCombinationGivesWhatARunOfItDoes) {
  ASSERT_EQ(
      run("sweep julia --set image.height=9 --vary image.width=8:16:3 --vary formula.max_iterations=20,40"),
      0)
      << errors;
  EXPECT_THAT(column("julia-sweep", "image.width"), ::testing::ElementsAre("8", "12", "16", "8", "12", "16"));
  EXPECT_THAT(column("julia-sweep", "iterations.max"),
              ::testing::ElementsAre("20", "20", "20", "40", "40", "40"));
  ASSERT_EQ(run("run julia --frame-size 12x9 --set formula.max_iterations=40 --out alone"), 0);
  const std::string fifth = "julia-sweep/" + column("julia-sweep", "folder").at(4);
  EXPECT_EQ(read_dataset(folder / (fifth + "/data.h5"), "/iterations").values,
            read_dataset(folder / "alone/data.h5", "/iterations").values);
  EXPECT_THAT(read_file(folder / "julia-sweep/plot.svg"), HasSubstr("formula.max_iterations = 40"));
}

TEST_F(SweepCommand, ACavitysResonanceConvergesAtSecondOrderToTheorys) {
  folder.write("box.toml", R"(format = 1
simulation = "fdtd"
grid = {size = [0.08, 0.06, 0.02], boundary = "pec"}
time = {duration = 1e-7}
source = [{position = [0, 0, 0], polarization = [0, 0, 1], band = [2.5e9, 3.5e9]}]
monitor = [{name = "p", position = [0.01, 0.01, 0]}])");
  ASSERT_EQ(run("sweep box.toml --vary grid.cell=0.01,0.005,0.0025 --out s"), 0) << errors;
  const Json studies = summary("s")["convergence"];
  const auto peak = std::find_if(studies.begin(), studies.end(), [](const Json& study) {
    return study["figure"] == "plot.probe_p_spectrum.ez.max_at";
  });
  ASSERT_NE(peak, studies.end()) << studies;
  EXPECT_NEAR((*peak)["order"], 2, 0.1);
  EXPECT_NEAR((*peak)["limit"], 0.299792458 / 2 * std::hypot(1 / 0.08, 1 / 0.06), 1e-3);
}

TEST_F(SweepCommand, AnInterruptedOneGoesOnWhereItStopped) {
  const QString arguments =
      "sweep lamp-room --set image.width=48 --set image.height=48 --backend cpu --out s --vary "
      "render.samples=";
  const auto has_begun_the_third = [&] {
    return std::filesystem::exists(folder / "s") &&
           std::ranges::any_of(folder.names("s"),
                               [](const std::string& name) { return name.starts_with("run_1000000"); });
  };
  start(program_under_test().c_str(), (arguments + "1,2,1000000").split(' '));
  EXPECT_EQ(interrupt(has_begun_the_third), 130);
  EXPECT_EQ(summary("s")["finished"], 2);
  start(program_under_test().c_str(), (arguments + "1,2,1000000").split(' '));
  EXPECT_EQ(interrupt([&] { return !process.waitForFinished(500); }, SIGKILL), -1);
  const std::vector<std::string> before = column("s", "seconds");
  ASSERT_THAT(before, ::testing::ElementsAre(::testing::Ne(""), ::testing::Ne(""), ""));

  ASSERT_EQ(run(arguments + "1,2,3"), 0) << errors;
  EXPECT_THAT(column("s", "seconds"), ::testing::ElementsAre(before[0], before[1], ::testing::Ne("")));
  ASSERT_EQ(run(arguments + "1,2,3 --set image.width=40"), 0) << errors;
  EXPECT_NE(column("s", "seconds").at(0), before[0]) << "another scene is run again";
}

TEST_F(SweepCommand, AFailedRunIsRecordedAndTheRestGoOn) {
  EXPECT_EQ(run("sweep cavity --set time.duration=2e-9 --vary time.courant=1.5,0.9 --out s"), 1);
  EXPECT_THAT(errors, HasSubstr("time.courant = 1.5"));
  EXPECT_THAT(read_lines(folder / "s/sweep.csv").at(1), HasSubstr("diverged"));
  EXPECT_EQ(summary("s")["finished"], 1);
}

TEST_F(SweepCommand, BadInputIsRefusedBeforeAnyRun) {
  for (const char* axes :
       {"image.widht=1,2", "image.width=8,-1", "image.width=", "image.width", "image.width=1:9:0",
        "view.radius=0:1:3:log", "view.radius=1:2:1e12", "image.width=1:200 --vary image.height=1:200",
        "image.width=1,2 --vary image.width=3"}) {
    EXPECT_EQ(run(QString("sweep julia --vary ") + axes), 2) << axes;
    EXPECT_THAT(folder.names(), ::testing::IsEmpty()) << axes;
  }
}

}  // namespace
}  // namespace warpglass::test
