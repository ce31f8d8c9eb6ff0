#include "tests/app/cli/command.hpp"

#include <QImage>
#include <csignal>

#include "compute/lab/kernel/kernel_parameters.hpp"

namespace warpglass::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

TEST_F(Command, RunWritesEveryFileAndItsPictureRunsAgain) {
  ASSERT_EQ(run("run mandelbrot --set image.width=40 --set image.height=30 --set view.center_im=0.9 "
                "--backend cpu --threads 1"),
            0)
      << errors;
  EXPECT_THAT(folder.names("mandelbrot-results"),
              ElementsAre("data.h5", "frame.png", "scene.toml", "summary.json", "timings.csv"));

  const Json json = summary("mandelbrot-results");
  EXPECT_EQ(json["simulation"], "fractal");
  EXPECT_EQ(json["backend"], "cpu");
  EXPECT_EQ(json["threads"], 1);
  EXPECT_EQ(json["steps"], 1);
  EXPECT_EQ(json["rate_unit"], "pixels/s");
  EXPECT_NEAR(json["rate"].get<double>() * json["seconds"].get<double>(), 1200, 1e-6);
  EXPECT_EQ(json["stages"][0]["name"], "iterate");
  EXPECT_THAT(
      read_lines(folder / "mandelbrot-results/timings.csv"),
      ElementsAre("frame,stage,milliseconds,bytes,flops", StartsWith("0,iterate,"), StartsWith("1,colour,"),
                  StartsWith("2,set-up,"), StartsWith("2,post-processing,"), StartsWith("2,output,")));

  // The origin, which is in the set, is at row 26 and column 27.
  const StoredDataset counts = read_dataset(folder / "mandelbrot-results/data.h5", "/iterations");
  const QImage frame((folder / "mandelbrot-results/frame.png").c_str());
  EXPECT_THAT(counts.shape, ElementsAre(30, 40));
  EXPECT_EQ(counts.units, "1");
  EXPECT_EQ(counts.values[26 * 40 + 27], 1000);
  EXPECT_EQ(counts.values[0], 1);
  EXPECT_EQ(frame.size(), QSize(40, 30));
  EXPECT_EQ(frame.pixel(27, 26), qRgb(0, 0, 0));

  for (const char* source : {"frame.png", "scene.toml"}) {
    ASSERT_EQ(run(QString("run mandelbrot-results/%1 --out again --backend cpu").arg(source)), 0) << errors;
    EXPECT_EQ(read_dataset(folder / "again/data.h5", "/iterations").values, counts.values);
  }
}

TEST_F(Command, RunWritesEachSimulationsDatasets) {
  ASSERT_EQ(run("run tissue --set grid.cell=0.01 --set time.duration=1e-9 --frame-size 64x48 --out field"), 0)
      << errors;
  EXPECT_EQ(read_lines(folder / "field/middle.csv").front(), "time_s,ex,ey,ez,hx,hy,hz");
  EXPECT_EQ(read_lines(folder / "field/axis.csv").front(), "frequency_hz,x_m,y_m,z_m,e_abs");
  EXPECT_EQ(read_dataset(folder / "field/data.h5", "/middle/hy").units, "A/m");
  EXPECT_EQ(QImage((folder / "field/frame.png").c_str()).size(), QSize(64, 48));
  const Json field = summary("field");
  EXPECT_NEAR(field["rate"].get<double>() * field["seconds"].get<double>() / field["steps"].get<double>(),
              34 * 33 * 44, 1e-3);
  EXPECT_THAT(errors, HasSubstr("warning: " + field["warnings"][0].get<std::string>()));

  ASSERT_EQ(run("run drape --set body.0.vertices=[4,3] --set time.duration=0.1 --out cloth"), 0) << errors;
  for (const char* name : {"/positions", "/rest_positions", "/velocities", "/elements"}) {
    EXPECT_THAT(read_dataset(folder / "cloth/data.h5", name).shape, ElementsAre(12, 3)) << name;
  }
  EXPECT_EQ(summary("cloth")["steps"], 6);

  ASSERT_EQ(run("run chessboard --frame-size 8x6 --out rays"), 0) << errors;
  EXPECT_THAT(read_dataset(folder / "rays/data.h5", "/radiance").shape, ElementsAre(6, 8, 3));
  EXPECT_EQ(read_dataset(folder / "rays/data.h5", "/depth").units, "m");
}

TEST_F(Command, BadInputIsStatusTwoAndWritesNothing) {
  folder.write("bad.toml", "format = 1\nsimulation = 'fractal'\n[image]\nwidth = nan\n");
  EXPECT_EQ(run("run bad.toml"), 2);
  EXPECT_THAT(errors, StartsWith("bad.toml:4: image.width: expected"));
  for (const char* arguments :
       {"run", "run gone.toml", "run julia --backend opencl", "run julia --threads 0",
        "run julia --frame-size 1000000x1000000", "run drape --frame-size 1000000x1000000", "describe fluid",
        "bad.toml", "--backend cpu run julia"}) {
    EXPECT_EQ(run(arguments), 2) << arguments;
    EXPECT_THAT(output, IsEmpty());
  }
  EXPECT_THAT(folder.names(), ElementsAre("bad.toml"));
}

TEST_F(Command, ResultsNeverReplaceTheUsersOwnScene) {
  const std::string text = "format = 1  # mine\nsimulation = 'fractal'\n";
  folder.write("scene.toml", text);
  EXPECT_EQ(run("run scene.toml --out ."), 2);
  EXPECT_EQ(read_file(folder / "scene.toml"), text);
}

TEST_F(Command, WithoutAGpuAutoSaysWhyAndCudaIsAnError) {
  extra_environment.insert("CUDA_VISIBLE_DEVICES", "-1");
  EXPECT_EQ(run("run julia --frame-size 8x8 --backend cuda"), 2);
  EXPECT_THAT(errors, HasSubstr("no usable GPU"));
  EXPECT_EQ(run("run julia --frame-size 8x8"), 0);
  EXPECT_THAT(errors, StartsWith("Running on the CPU: "));
}

TEST_F(Command, FailuresAreStatusOneAndLeaveEarlierResults) {
  ASSERT_EQ(run("run julia --frame-size 8x8 --out out"), 0);
  const auto names = folder.names("out");
  const std::string before = read_file(folder / "out/frame.png");

  EXPECT_EQ(run("run cavity --set time.courant=1.5 --out out"), 1);
  EXPECT_THAT(errors, HasSubstr("diverged"));

  // The picture fits under this limit on a file's size, and the data does not.
  start("sh", {"-c", "ulimit -f 400; exec \"$0\" run julia --frame-size 400x300 --out out",
               program_under_test().c_str()});
  EXPECT_EQ(finish(), 1);
  EXPECT_THAT(errors, HasSubstr("out/data.h5: could not be written"));

  EXPECT_EQ(run("run julia --frame-size 8x8 --out out/frame.png/below"), 1);
  EXPECT_EQ(folder.names("out"), names);
  EXPECT_EQ(read_file(folder / "out/frame.png"), before);
}

TEST_F(Command, InterruptIsStatus130) {
  start(program_under_test().c_str(),
        {"run", "lamp-room", "--set", "render.samples=1000000", "--out", "out"});
  EXPECT_EQ(interrupt([&] { return std::filesystem::exists(folder / "out"); }), 130);
  EXPECT_THAT(folder.names("out"), IsEmpty());
}

TEST_F(Command, InfoWorksAndTheWindowExplainsWithNoDisplayOrABrokenOne) {
  for (const char* display : {"", "not a display"}) {
    extra_environment.insert("DISPLAY", display);
    ASSERT_EQ(run("info --json"), 0) << errors;
    const Json info = Json::parse(output);
    EXPECT_EQ(info["cuda"]["available"], gpu_info().usable);
    EXPECT_GT(info["limits"]["cpu"]["memory_bytes_per_second"], 0);
    EXPECT_EQ(info["limits"]["cuda"].is_object(), gpu_info().usable);
    EXPECT_EQ(info["interop"]["available"], false);
    EXPECT_TRUE(info["interop"]["reason"].is_string());

    EXPECT_EQ(run("julia"), 1);
    EXPECT_THAT(errors, HasSubstr("`warpglass run SCENE` works without one"));
  }
}

TEST_F(Command, DescribeListsEveryParameter) {
  ASSERT_EQ(run("describe fdtd --json"), 0);
  const Json parameters = Json::parse(output)["parameters"];
  const auto cell = std::find_if(parameters.begin(), parameters.end(),
                                 [](const Json& each) { return each["key"] == "grid.cell"; });
  ASSERT_NE(cell, parameters.end());
  EXPECT_EQ((*cell)["unit"], "m");
  EXPECT_EQ((*cell)["live"], false);
  ASSERT_EQ(run("describe cloth"), 0);
  EXPECT_THAT(output, HasSubstr("youngs_modulus: a number from"));
}

TEST_F(Command, TheManualsTablesAreCurrent) {
  const std::string manual = read_file("docs/using/parameters.md");
  std::vector<const SimulationType*> types = simulation_types();
  types.push_back(&lab::kernel_file_type());
  for (const SimulationType* type : types) {
    ASSERT_EQ(run(QString("describe --markdown ") + type->name.c_str()), 0);
    EXPECT_NE(manual.find(output), std::string::npos) << "run scripts/update-generated, for " << type->name;
  }
}

}  // namespace
}  // namespace warpglass::test
