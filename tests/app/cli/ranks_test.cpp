#include <QImage>
#include <QStandardPaths>

#include "tests/app/cli/command.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

constexpr const char* ball = R"(format = 1
simulation = "fdtd"
grid = {size = [0.062, 0.04, 0.044], cell = 0.002, layers = 5}
time = {duration = 6e-10}
material = [{name = "m", permittivity = 6, conductivity = 0.3, density = 3000}]
object = [{center = [0.003, 0, 0.001], radius = 0.012, material = "m"}]
source = [{position = [-0.017, 0.002, 0], polarization = [1, 1, 1], band = [3e9, 12e9]}]
monitor = [
  {name = "probe", position = [0.001, 0.003, 0.002]},
  {name = "line", kind = "line", from = [-0.025, 0, 0], to = [0.025, 0.004, 0], frequencies = [6e9]},
  {name = "volume", kind = "volume", frequencies = [6e9]},
  {name = "fields", kind = "snapshot", time = 5e-10},
  {name = "cells", kind = "materials"},
  {name = "flux", kind = "flux", min = [-0.022, -0.016, -0.016], max = [0.02, 0.016, 0.016], frequencies = [6e9]},
  {name = "sar", kind = "sar", frequencies = [6e9]},
]
)";

struct Variant {
  int ranks;
  QStringList settings;
};

class UnderMpi : public Command, public ::testing::WithParamInterface<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::cuda) {
      SKIP_WITHOUT_GPU();
    }
    for (const char* name :
         {"OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "OMPI_MCA_rmaps_base_oversubscribe"}) {
      extra_environment.insert(name, "1");
    }
    folder.write("ball.toml", ball);
  }

  int launch(int ranks, QStringList arguments) {
    arguments << "--backend" << QString::fromUtf8(backend_name(GetParam()));
    const QString program = program_under_test().c_str();
    ranks == 1 ? start(program, arguments)
               : start("mpirun", QStringList{"-np", QString::number(ranks), program} + arguments);
    return finish();
  }

  void expect_one_ranks_results(const Variant& variant) {
    SCOPED_TRACE(std::to_string(variant.ranks) + " ranks " + variant.settings.join(" ").toStdString());
    QStringList arguments{"run", "ball.toml"};
    for (const QString& setting : variant.settings) {
      arguments << "--set" << setting;
    }
    ASSERT_EQ(launch(1, arguments + QStringList{"--out", "one"}), 0) << errors;
    ASSERT_EQ(launch(variant.ranks, arguments + QStringList{"--out", "many"}), 0) << errors;
    EXPECT_EQ(summary("one")["ranks"], 1);
    EXPECT_EQ(summary("many")["ranks"], variant.ranks);
    EXPECT_EQ(folder.names("many"), folder.names("one"));
    const std::vector<std::string> paths = dataset_paths(folder / "one/data.h5");
    ASSERT_GT(paths.size(), 10);
    for (const std::string& path : paths) {
      const std::vector<double> one = read_dataset(folder / "one/data.h5", path).values;
      const std::vector<double> many = read_dataset(folder / "many/data.h5", path).values;
      // The energy alone is a sum over ranks, whose order rounds differently.
      EXPECT_TRUE(path.starts_with("/_energy") ? relative_rms(many, one) < 1e-6 : many == one)
          << path << " differs by " << relative_rms(many, one);
    }
    EXPECT_EQ(QImage((folder / "many/frame.png").c_str()), QImage((folder / "one/frame.png").c_str()));
  }
};
INSTANTIATE_TEST_SUITE_P(On, UnderMpi, ::testing::Values(Backend::cpu, Backend::cuda), backend_label);

TEST_P(UnderMpi, FieldsAndMonitorsEqualOneRanks) {
  for (const int ranks : {2, 3, 4}) {
    expect_one_ranks_results({ranks, {}});
  }
  if (GetParam() == Backend::cuda) {
    extra_environment.insert("WARPGLASS_GPU_TO_GPU", "0");
    expect_one_ranks_results({3, {}});
  }
}

TEST_P(UnderMpi, SoDoThoseOfEachKindOfWallMaterialAndSource) {
  const QString wave = "source.0={kind='plane_wave', direction=[1,0.5,0.2], polarization=[0,-0.2,0.5]}";
  const QString scattering = "monitor.7={name='rcs', kind='cross_section', frequencies=[6e9]}";
  const QString port = "source.0={kind='port', from=[-0.019,0,0], to=[-0.015,0,0]}";
  const QString s11 = "monitor.7={name='s11', kind='port', frequencies=[6e9]}";
  const QString pattern = "monitor.8={name='far', kind='far_field', frequencies=[6e9], angle_step=30}";
  for (const Variant& variant :
       std::vector<Variant>{{3, {"grid.boundary=periodic", "view.layout=all"}},
                            {2, {"grid.boundary=pec", "view.layout=volume"}},
                            {3, {"grid.wall_layers=[0,5,0,5,0,5]"}},
                            {4, {wave, scattering}},
                            {3, {wave, "material.0.tissue=grey_matter", "view.field=scattered"}},
                            {3, {"material.0.permittivity=[6,5,4,1,0.5,0.2]", "material.0.permeability=2"}},
                            {4, {port, s11, pattern, "material.0.lorentz=[[2,8e9,1e9]]"}},
                            {2, {"solver.method=tiles", "time.duration=4e-9", "time.stop_below=1e-2"}}}) {
    expect_one_ranks_results(variant);
  }
}

TEST_P(UnderMpi, SoDoThoseOnAGradedGridWithCutMetalAndNoDuration) {
  const QString copper = "object.1={center=[-0.004,0.006,0.004], radius=0.009, material='copper'}";
  const QString sheet =
      "object.2={shape='box', min=[0.012,-0.01,-0.01], max=[0.0121,0.01,0.01], material='pec'}";
  const QString slanted = "source.0={kind='plane_wave', direction=[0.6,0,0.8], polarization=[0.8,1,-0.6]}";
  expect_one_ranks_results(
      {3, {copper, sheet, "grid={cell=0, resolution=6}", "time={duration=0, tolerance=0.02}"}});
  expect_one_ranks_results({2, {copper, sheet}});
  expect_one_ranks_results({2, {slanted, copper, "grid={boundary='periodic', boundary_z='absorbing'}"}});
}

TEST_P(UnderMpi, SoDoThoseOfModePortsAndSymmetryPlanes) {
  const QString walls = "grid={boundary='pec', boundary_x='absorbing'}";
  const QString input =
      "source.0={kind='mode', min=[-0.02,-1,-1], max=[-0.02,1,1], direction=[1,0,0], band=[6e9,7e9]}";
  const QString output =
      "source.1={kind='mode', min=[0.02,-1,-1], max=[0.02,1,1], direction=[-1,0,0], band=[6e9,7e9]}";
  const QString network = "monitor.7={name='net', kind='network', frequencies=[6e9, 7e9]}";
  expect_one_ranks_results({3, {walls, input, output, network}});
  expect_one_ranks_results(
      {2,
       {"object.0.center=[0,0,0.001]", "source.0={position=[0,0,0.014], polarization=[0,0,1]}",
        "grid={symmetry_x='magnetic', symmetry_y='magnetic', boundary_z='pmc'}"}});
}

TEST_P(UnderMpi, PostersAndSweepsAreDealtOut) {
  for (const int ranks : {1, 3}) {
    const QString name = QString::number(ranks);
    ASSERT_EQ(launch(ranks, {"export", "julia", "--frame-size", "3000x3000", "--out", name + ".png"}), 0)
        << errors;
    ASSERT_EQ(launch(ranks, {"sweep", "ball.toml", "--vary", "material.0.permittivity=2:6", "--show",
                             "probe.ex.max", "--out", name}),
              0)
        << errors;
    folder.write(name.toStdString() + ".txt", output.substr(0, output.find("All ")));
    EXPECT_EQ(summary(name.toStdString())["ranks"], ranks);
  }
  for (const std::string ending : {".png", ".txt"}) {
    EXPECT_TRUE(read_file(folder / ("3" + ending)) == read_file(folder / ("1" + ending))) << ending;
  }
}

TEST_P(UnderMpi, SoAreAVideosFrames) {
  if (QStandardPaths::findExecutable("ffmpeg").isEmpty()) {
    GTEST_SKIP() << "ffmpeg is not installed";
  }
  for (const QString scene : {"seahorse", "marbles"}) {
    for (const int ranks : {1, 3}) {
      ASSERT_EQ(launch(ranks, {"export", scene, "--frame-size", "32x18", "--frames", "10", "--out",
                               QString("%1.mp4").arg(ranks)}),
                0)
          << errors;
    }
    EXPECT_TRUE(read_file(folder / "3.mp4") == read_file(folder / "1.mp4")) << scene.toStdString();
  }
}

TEST_P(UnderMpi, AFaultIsReportedOnceAndWhatDoesNotDivideStillRuns) {
  EXPECT_EQ(launch(3, {"run", "ball.toml", "--set", "grid.cel=1"}), 2);
  EXPECT_EQ(QString::fromStdString(errors).count("grid.cel:"), 1) << errors;
  EXPECT_EQ(launch(2, {"run", "ball.toml", "--set", "time.courant=1.5", "--set", "time.duration=1e-8"}), 1);
  EXPECT_EQ(QString::fromStdString(errors).count("diverged"), 1) << errors;
  EXPECT_EQ(launch(2, {"run", "julia", "--frame-size", "8x8"}), 0) << errors;
  EXPECT_THAT(errors, HasSubstr("does not divide"));
}

}  // namespace
}  // namespace warpglass::test
