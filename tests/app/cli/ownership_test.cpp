// A command replaces only what it wrote.

#include <unistd.h>

#include <map>

#include "compute/core/files/atomic_file.hpp"
#include "compute/io/data/hdf5.hpp"
#include "tests/app/cli/command.hpp"
#include "tests/support/models.hpp"

namespace warpglass::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

constexpr auto probed_box = R"(format = 1
simulation = "fdtd"
grid = {size = [0.01, 0.01, 0.01], cell = 0.001, boundary = "pec"}
time.duration = 5e-11
source = [{position = [0, 0, 0], band = [10e9, 20e9]}]
monitor = [{name = "feed", position = [0.001, 0, 0]}]
)";

constexpr auto falling_mesh = R"(format = 1
simulation = "cloth"
time = {step = 0.01, duration = 0.05}
material = [{name = "m"}]
output.obj = true
)";

constexpr auto small_julia = "format = 1\nsimulation = 'fractal'\nimage = {width = 8, height = 8}\n";

class Ownership : public Command {
 protected:
  std::map<std::string, std::string> contents() const {
    std::map<std::string, std::string> all;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      all[entry.path()] = entry.is_regular_file() ? read_file(entry.path()) : "";
    }
    return all;
  }

  /// Expects the command to name the cause, and to leave every file as it was.
  void expect_refusal(const QString& arguments, const std::string& cause, int status = 2) {
    const auto before = contents();
    EXPECT_EQ(run(arguments), status) << arguments.toStdString();
    EXPECT_THAT(errors, HasSubstr(cause));
    EXPECT_TRUE(contents() == before) << arguments.toStdString();
  }

  /// Leaves a summary as format 1 wrote it.
  void remove_manifest(const std::string& subfolder) const {
    Json old = summary(subfolder);
    old.erase("manifest");
    folder.write(subfolder + "/summary.json", old.dump());
  }

  /// Starts a run, and returns once its solver is under way.
  void start_long_run(const QString& duration) {
    start(program_under_test().c_str(),
          QProcess::splitCommand(
              "run cavity --backend cpu --threads 1 --out out --checkpoint-every 0.01 --set time.duration=" +
              duration));
    while (!fs::exists(folder / "out/checkpoint.bin") && !process.waitForFinished(1)) {
    }
  }

  /// The folder that the error message says the results were rescued to.
  fs::path rescue_folder() const {
    const QString place =
        QString::fromStdString(errors).section("The results are in ", 1).section(" instead", 0, 0);
    return folder.path() / place.toStdString();
  }
};

TEST_F(Ownership, NoCommandReplacesAFileThatItReads) {
  AtomicFile voxels(folder / "data.h5");
  write_hdf5(voxels, {.datasets = {{"/labels", "1", {1, 1, 2}, std::vector<std::int32_t>{1, 1}}}}, "");
  voxels.commit();
  folder.write(
      "v.toml",
      probed_box +
          std::string("object = [{shape = 'voxels', voxel = 0.002, file = 'data.h5', materials = '1=pec'}]"));
  expect_refusal("run v.toml --out .", "data.h5: the run reads this file");
  expect_refusal("export v.toml --out data.h5", "data.h5: the export reads this file");
  expect_refusal("export v.toml --out v.toml", "v.toml: the export reads this file");
  expect_refusal("bench v.toml --html v.toml", "v.toml: the export reads this file");
  expect_refusal("bench v.toml --trace data.h5", "data.h5: the export reads this file");
  fs::create_symlink("data.h5", folder / "link.h5");
  expect_refusal("export v.toml --out link.h5", "link.h5: the export reads this file");
}

TEST_F(Ownership, NotEvenOneThatAnEarlierRunWrote) {
  folder.write("sheet.toml", falling_mesh + std::string("body = [{vertices = [3, 3], material = 'm'}]"));
  folder.write(
      "next.toml",
      falling_mesh + std::string("body = [{shape = 'mesh', file = 'out/mesh-0003.obj', material = 'm'}]"));
  ASSERT_EQ(run("run sheet.toml --out out"), 0) << errors;
  expect_refusal("run next.toml --out out", "mesh-0003.obj: the run reads this file");
  ASSERT_EQ(run("run next.toml --set output.obj=false --out out"), 0) << errors;
  EXPECT_THAT(folder.names("out"), AllOf(Contains("mesh-0003.obj"), Not(Contains("mesh-0002.obj"))));
}

TEST_F(Ownership, TheUsersOwnFilesAreKept) {
  folder.write("box.toml", probed_box);
  for (const std::string name : {"scene.toml", "feed.csv", "summary.json", "frame.png"}) {
    folder.write(name, "{\"mine\": true}");
    expect_refusal("run box.toml --out .", name + ": no earlier run wrote this file");
    fs::remove(folder / name);
  }
  folder.write("mine.toml", small_julia);
  expect_refusal("export box.toml --out mine.toml", "mine.toml: no earlier export wrote this file");

  ASSERT_EQ(run("run box.toml --out ."), 0) << errors;
  expect_refusal("export box.toml --out frame.png", "this belongs to the results of a run");
  folder.write("scene.toml", small_julia);
  expect_refusal("run box.toml --out .", "scene.toml: this file has changed since Warpglass wrote it");
}

TEST_F(Ownership, AJobThatIsRepeatedReplacesItsOwnFiles) {
  folder.write("box.toml", probed_box);
  for (const char* arguments :
       {"run box.toml", "export box.toml --out box.h5", "export box.toml --out copy.toml",
        "run box-results/scene.toml --out box-results", "run box.toml"}) {
    ASSERT_EQ(run(arguments), 0) << errors;
    ASSERT_EQ(run(arguments + QString(" --set time.duration=6e-11")), 0) << errors;
  }
  const std::string edited = read_file(folder / "box-results/scene.toml") + "# my note\n";
  folder.write("box-results/scene.toml", edited);
  ASSERT_EQ(run("run box-results/scene.toml --out box-results"), 0) << errors;
  EXPECT_EQ(read_file(folder / "box-results/scene.toml"), edited);
}

TEST_F(Ownership, OldFilesGoAndTheUsersStay) {
  folder.write("box.toml", probed_box);
  for (const bool is_format_1 : {false, true}) {
    ASSERT_EQ(run("run box.toml --out out"), 0) << errors;
    folder.write("out/notes.csv", "mine");
    if (is_format_1) {
      remove_manifest("out");
    }
    ASSERT_EQ(run("run box.toml --set monitor.0.name=renamed --out out"), 0) << errors;
    EXPECT_THAT(folder.names("out"), ElementsAre("data.h5", "frame.png", "notes.csv", "renamed.csv",
                                                 "scene.toml", "summary.json", "timings.csv"));
  }

  folder.write("sheet.toml", falling_mesh + std::string("body = [{vertices = [3, 3], material = 'm'}]"));
  ASSERT_EQ(run("run sheet.toml"), 0) << errors;
  ASSERT_EQ(run("run sheet.toml --set time.duration=0.02"), 0) << errors;
  EXPECT_THAT(folder.names("sheet-results"),
              AllOf(Contains("mesh-0002.obj"), Not(Contains("mesh-0003.obj"))));
}

TEST_F(Ownership, AFolderOfFormat1StillProtectsAHandWrittenScene) {
  folder.write("box.toml", probed_box);
  ASSERT_EQ(run("run box.toml --out out"), 0) << errors;
  remove_manifest("out");
  folder.write("out/scene.toml", small_julia);
  expect_refusal("run box.toml --out out", "scene.toml: no earlier run wrote this file");
}

TEST_F(Ownership, APictureOrDataFileThatHoldsItsSceneIsKnownWithoutARecord) {
  for (const std::string name : {"a.png", "a.h5"}) {
    const QString arguments = QString("export julia --frame-size 8x8 --out ") + name.c_str();
    folder.write(name, "mine");
    expect_refusal(arguments, "no earlier export wrote this file");
    fs::remove(folder / name);
    ASSERT_EQ(run(arguments), 0) << errors;
    ASSERT_TRUE(fs::remove(folder / (".warpglass-exports-" + std::to_string(geteuid()) + ".json")));
    EXPECT_EQ(run(arguments), 0) << errors;
  }
}

TEST_F(Ownership, ScenesOfOneNameDoNotShareAFolder) {
  for (const std::string version : {"v1", "v2"}) {
    fs::create_directory(folder / version);
    folder.write(version + "/scene.toml", small_julia);
  }
  ASSERT_EQ(run("run v1/scene.toml"), 0) << errors;
  expect_refusal("run v2/scene.toml", "holds the results of another scene, v1/scene.toml");
}

TEST_F(Ownership, RunsAndSweepsKeepOutOfEachOthersFolders) {
  folder.write("a.toml", small_julia);
  ASSERT_EQ(run("sweep a.toml --vary image.width=4,5 --out swept"), 0) << errors;
  ASSERT_EQ(run("run a.toml --out ran"), 0) << errors;
  for (int pass = 0; pass < 2; ++pass) {
    expect_refusal("run a.toml --out swept", "holds the results of a sweep");
    expect_refusal("sweep a.toml --vary image.width=4,5 --out ran", "holds the results of a run");
    expect_refusal("sweep a.toml --vary image.height=4,5 --out swept", "holds another sweep, of image.width");
    remove_manifest("swept");
    remove_manifest("ran");
  }
  const std::string table = read_file(folder / "swept/sweep.csv");
  ASSERT_EQ(run("sweep a.toml --vary image.width=6,7 --out swept"), 0) << errors;
  EXPECT_EQ(read_file(folder / "swept/sweep-earlier-1.csv"), table);
}

TEST_F(Ownership, ASecondRunIntoABusyFolderIsRefused) {
  start_long_run("1e-5");
  QProcess second;
  second.start(program_under_test().c_str(),
               {"run", "julia", "--frame-size", "8x8", "--out", (folder / "out").c_str()});
  second.waitForFinished(-1);
  EXPECT_EQ(second.exitCode(), 2);
  EXPECT_THAT(second.readAllStandardError().toStdString(), HasSubstr("another run or sweep is writing"));
  EXPECT_EQ(interrupt([] { return true; }), 130);
}

TEST_F(Ownership, WhatCannotBeWrittenIsFoundBeforeTheRun) {
  const QString endless = "run lamp-room --set render.samples=1000000 --out out";
  fs::create_directories(folder / "out/data.h5");
  expect_refusal(endless, "data.h5: could not be written", 1);
  fs::remove(folder / "out/data.h5");

  ASSERT_EQ(run("run julia --frame-size 8x8 --out out"), 0) << errors;
  fs::permissions(folder / "out/timings.csv", fs::perms::owner_read);
  expect_refusal(endless, "timings.csv: could not be written: it is read-only", 1);
}

TEST_F(Ownership, SoIsAnotherUsersFileInAStickyFolder) {
  constexpr uid_t nobody = 65534;
  if (geteuid() != 0) {
    GTEST_SKIP() << "it takes root to be two users";
  }
  ASSERT_EQ(run("run julia --frame-size 8x8 --out ."), 0) << errors;
  fs::permissions(folder.path(), fs::perms::all | fs::perms::sticky_bit);
  for (const std::string& name : folder.names()) {
    fs::permissions(folder / name, fs::perms::all);
  }
  process.setChildProcessModifier([] { std::ignore = setuid(nobody); });
  if (run("--version") != 0 || output.empty()) {
    GTEST_SKIP() << "another user cannot start this build";
  }
  expect_refusal("run lamp-room --set render.samples=1000000 --out .", "could not be written", 1);
}

TEST_F(Ownership, ResultsThatCannotBeWrittenAfterAllAreRescued) {
  start_long_run("1e-7");
  folder.write("out/frame.png", "mine");
  EXPECT_EQ(finish(), 1);
  EXPECT_EQ(read_file(folder / "out/frame.png"), "mine");
  EXPECT_FALSE(dataset_paths(rescue_folder() / "data.h5").empty()) << errors;
}

TEST_F(Ownership, WhatAKilledCommandLeftGoesWithTheNextWrite) {
  start(program_under_test().c_str(),
        QProcess::splitCommand(u"export seahorse --frame-size 30000x900000 --out a.png"));
  const auto is_writing = [&] { return !folder.names().empty() && !process.waitForFinished(300); };
  EXPECT_EQ(interrupt(is_writing, SIGKILL), -1);
  ASSERT_THAT(folder.names(), ElementsAre(StartsWith(".warpglass-staging")));
  ASSERT_EQ(run("run julia --frame-size 8x8 --out ."), 0) << errors;
  EXPECT_THAT(folder.names(), Not(Contains(StartsWith("."))));
}

TEST_F(Ownership, AChangeToAnyFileThatARunReadIsNoticed) {
  folder.write("cube.obj", "mtllib cube.mtl\nusemtl m\nvt 0 0\n" + std::string(cube_obj));
  folder.write("cube.mtl", "newmtl m\nmap_Kd skin.png\n");
  write_quarters_png(folder, "skin.png");
  folder.write("a.node", "4 3 0 0\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n");
  folder.write("a.ele", "1 4 0\n1 1 2 3 4\n");
  folder.write("solid.toml",
               falling_mesh + std::string("body = [{shape = 'mesh', file = 'a.node', material = 'm'}]"));

  const QString rays =
      "sweep cube.obj --set image.width=4 --set image.height=4 --vary render.samples=1 --out rays";
  const QString solid = "sweep solid.toml --vary time.duration=0.02 --out solid";
  for (const auto& [sweep, name] : {std::pair{rays, "cube.mtl"}, {rays, "skin.png"}, {solid, "a.ele"}}) {
    const std::string out = sweep.section(' ', -1).toStdString();
    const auto last_run = [&] {
      const QString row = QString::fromStdString(read_lines(folder / (out + "/sweep.csv")).at(1));
      return out + "/run_" + row.section(",run_", 1).section(',', 0, 0).toStdString();
    };
    ASSERT_EQ(run(sweep), 0) << errors;
    const std::string before = last_run();
    folder.write(name, read_file(folder / name) + "\n");
    ASSERT_EQ(run(sweep), 0) << errors;
    EXPECT_NE(last_run(), before) << name;

    ASSERT_EQ(run(QString("run %1/frame.png --out again").arg(before.c_str())), 0) << errors;
    EXPECT_THAT(errors, HasSubstr(name + std::string(" has changed since this was written")));
    ASSERT_EQ(run(QString("run %1/frame.png --out again").arg(last_run().c_str())), 0) << errors;
    EXPECT_THAT(errors, Not(HasSubstr("has changed")));
  }
}

TEST_F(Ownership, ANameThatIsNotUtf8IsWrittenAsItIs) {
  for (const std::string ending : {"png", "h5", "mp4", "toml"}) {
    for (int pass = 0; pass < 2; ++pass) {
      start("sh",
            {"-c",
             R"sh(exec "$0" export julia --frame-size 16x16 --frames 2 --out "$(printf 'gr\366\337e').$1")sh",
             program_under_test().c_str(), ending.c_str()});
      ASSERT_EQ(finish(), 0) << errors;
    }
    EXPECT_THAT(folder.names(), Contains("gr\366\337e." + ending));
  }
}

}  // namespace
}  // namespace warpglass::test
