#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/io/data/hdf5.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr auto line_source = R"(#title: A line current
This line is a remark.
#domain: 0.2 0.16 0.004
#dx_dy_dz: 0.002 0.002 0.004
#time_window: 900
#hertzian_dipole: z 0.06 0.08 0 wave
#waveform: contsine 2 2e9 wave
#rx: 0.12 0.08 0
)";

Scene model_of(const std::string& text, const Overrides& changes = {}) {
  const ScratchFolder folder;
  Scene scene = load_scene(folder.write("model.in", text));
  for (const std::string& change : changes) {
    apply_override(scene, change);
  }
  return scene;
}

BACKEND_SUITE(Gprmax);

TEST_P(Gprmax, ALineCurrentRadiatesHankelsWave) {
  const std::vector<double> found = finish(model_of(line_source), GetParam()).dataset("/rxs/rx1/Ez");
  ASSERT_EQ(found.size(), 900);
  const double time_step = 0.002 / (light_speed * std::sqrt(2.0));
  const double wavenumber = 2 * pi * 2e9 / light_speed;
  const Complex field =
      -wavenumber * impedance * 2 / 4 *
      Complex(std::cyl_bessel_j(0, 0.06 * wavenumber), -std::cyl_neumann(0, 0.06 * wavenumber));
  std::vector<double> theory;
  for (int n = 750; n < 900; ++n) {
    theory.push_back((field * std::polar(1.0, 2 * pi * 2e9 * n * time_step)).imag());
  }
  EXPECT_LT(relative_rms({found.begin() + 750, found.end()}, theory), 0.01);
}

TEST_P(Gprmax, AScansTracesAreTheRunsAtEachPosition) {
  const std::string ground =
      "#material: 6 0.01 1 0 soil\n#box: 0 0 0 0.2 0.06 0.004 soil\n#cylinder: 0.1 0.04 0 0.1 0.04 0.004 "
      "0.01 pec\n";
  const std::vector<double> scan =
      finish(model_of(line_source + ground + "#src_steps: 0.004 0 0\n#rx_steps: 0.002 0.002 0\n",
                      {"scan.traces=3"}),
             GetParam())
          .dataset("/rxs/rx1/Hy");
  const std::vector<double> last =
      finish(model_of(line_source + ground,
                      {"source.0.position=[0.068, 0.08, 0]", "monitor.0.position=[0.124, 0.084, 0]"}),
             GetParam())
          .dataset("/rxs/rx1/Hy");
  ASSERT_EQ(scan.size(), 3 * last.size());
  for (std::size_t i = 0; i < last.size(); ++i) {
    ASSERT_EQ(scan[3 * i + 2], last[i]) << i;
  }
}

/// `samples` are gprMax 4.0.2's first receiver, at each ninth of the record from the second to the eighth.
void expect_gprmax_trace(const Scene& model, const std::string& component, const std::vector<double>& samples,
                         Backend backend, double tolerance = 1e-4) {
  const std::vector<double> trace = finish(model, backend).dataset("/rxs/rx1/" + component);
  std::vector<double> found;
  for (std::size_t ninth = 2; ninth <= 8; ++ninth) {
    found.push_back(trace.at(ninth * (trace.size() / 9)));
  }
  EXPECT_LT(relative_rms(found, samples), tolerance);
}

TEST_P(Gprmax, AgreesWithVersion4OnHalfCells) {
  constexpr auto model = R"(
#domain: 0.800 0.800 0.01
#dx_dy_dz: 0.01 0.01 0.01
#time_window: 10e-9
#material: 6 0 1 0 soil
#waveform: ricker 1 4e8 w
#hertzian_dipole: z 0.35 0.555 0 w
#rx: 0.45 0.555 0
#box: 0 0 0 0.8 0.555 0.01 soil
#cylinder: 0.4 0.4 0 0.4 0.4 0.01 0.03 pec
)";
  expect_gprmax_trace(model_of(model), "Ez", {26.777, -19.049, 17.167, 246.76, -138.32, -11.154, 7.7297},
                      GetParam());
}

TEST_P(Gprmax, AgreesWithVersion4WhereObjectsOverlap) {
  constexpr auto model = R"(
#domain: 0.080 0.080 0.080
#dx_dy_dz: 0.002 0.002 0.002
#time_window: 1.2e-9
#pml_cells: 6
#material: 6 0.01 1 0 a
#material: 3 0 4 0 m
#material: 9 0 1 0 c
#waveform: gaussiandot 1 2e9 w
#voltage_source: z 0.040 0.040 0.056 73 w
#edge: 0.040 0.040 0.048 0.040 0.040 0.066 pec
#edge: 0.040 0.040 0.056 0.040 0.040 0.058 free_space
#rx: 0.056 0.046 0.050
#rx: 0.040 0.040 0.056 feed Ez Iz
#box: 0.02 0.02 0.02 0.06 0.06 0.04 pec
#box: 0.024 0.024 0.03 0.056 0.056 0.04 a n
#box: 0.024 0.024 0.03 0.056 0.056 0.04 free_space
)";
  expect_gprmax_trace(model_of(model), "Ez",
                      {-2.4973e8, -9.9362e9, 1.6853e10, -1.3236e10, 4.278e9, 1.4555e9, -1.2456e9},
                      GetParam());
}

TEST_P(Gprmax, AgreesWithVersion4InTmMode) {
  constexpr auto model = R"(
#domain_mode: TM
#domain: 0.5 0.4 inf
#dx_dy_dz: 0.004 0.004 0.004
#time_window: 6e-9
#omp_threads: 2
#material: 4.5 0.002 1 0 sand
#waveform: ricker 1 9e8 w
#hertzian_dipole: z 0.22 0.32 inf w
#rx: 0.28 0.32 inf
#box: 0 0 0 0.5 0.3 inf sand
#cylinder: 0.25 0.14 0 0.25 0.14 inf 0.03 pec
)";
  expect_gprmax_trace(model_of(model), "Ez", {227, 383.03, -41.82, 72.923, -181.55, 7.5738, -23.066},
                      GetParam());
}

TEST_P(Gprmax, AgreesWithVersion4InTeMode) {
  constexpr auto model = R"(
#domain_mode: TE
#domain: 0.3 inf 0.24
#dx_dy_dz: 0.004 0.004 0.004
#time_window: 4e-9
#material: 4.5 0.002 1 0 sand
#waveform: ricker 1 9e8 w
#hertzian_dipole: x 0.12 inf 0.18 w
#magnetic_dipole: y 0.2 inf 0.17 w
#rx: 0.18 inf 0.18
#box: 0 0 0 0.3 inf 0.15 sand
#cylinder: 0.15 0 0.09 0.15 inf 0.09 0.02 pec
)";
  expect_gprmax_trace(model_of(model), "Hy",
                      {0.36307, -0.58308, 0.42179, 0.55166, -0.45832, 0.012946, 0.0014175}, GetParam());
}

TEST_P(Gprmax, AgreesWithVersion4WhereObjectsEndInTheLayers) {
  constexpr auto model = R"(
#domain_mode: TM
#domain: 0.082 0.08 inf
#dx_dy_dz: 0.002 0.002 0.002
#time_window: 400
#pml_cells: 5 5 0 5 5 0
#material: 6 0.01 2 0 a
#waveform: gauspulse 1 2e9 w
#box: 0.06 0.062 0 0.074 0.076 inf a
#box: 0.004 0.02 0 0.02 0.06 inf a
#hertzian_dipole: z 0.068 0.014 inf w
#rx: 0.03 0.06 inf
)";
  expect_gprmax_trace(model_of(model), "Ez", {-0.51008, -23.111, 142.74, -433.8, 763.52, -798.91, 517.02},
                      GetParam());
}

const std::string small_cube = R"(#domain: 0.06 0.06 0.06
#dx_dy_dz: 0.002 0.002 0.002
#time_window: 270
#pml_cells: 5
#material: 6 0.01 1 0 a
#waveform: gaussiandot 1 3e9 w
#rx: 0.044 0.036 0.04
)";
const std::string cube_with_dipole = small_cube + "#hertzian_dipole: z 0.018 0.026 0.04 w\n";

TEST_P(Gprmax, AgreesWithVersion4OnTrianglesAndSectors) {
  expect_gprmax_trace(
      model_of(cube_with_dipole + R"(#triangle: 0.014 0.014 0.02 0.046 0.02 0.02 0.03 0.046 0.02 0.01 a
#triangle: 0.02 0.014 0.034 0.04 0.02 0.034 0.03 0.046 0.034 0 pec
#cylindrical_sector: y 0.03 0.036 0.02 0.04 0.012 45 90 a)"),
      "Ez", {-1.4959e+10, -2.2387e+12, 3.1153e+12, -6.2317e+11, 5.1708e+10, -6.832e+10, 5.3106e+10},
      GetParam());
}

TEST_P(Gprmax, AgreesWithVersion4OnAGivenPml) {
  expect_gprmax_trace(
      model_of(cube_with_dipole + R"(#box: 0 0 0 0.06 0.06 0.03 a
#pml_cfs: constant forward 0.02 0.02 quartic forward 1 4 quartic forward 0 None)"),
      "Ez", {-4.6044e+10, -2.3105e+12, 1.9715e+12, -4.5677e+11, -3.5732e+10, -3.953e+10, -2.0481e+10},
      GetParam());
}

TEST_P(Gprmax, AgreesWithVersion4OnATransmissionLine) {
  expect_gprmax_trace(
      model_of(small_cube + R"(#transmission_line: z 0.03 0.03 0.03 73 w
#edge: 0.03 0.03 0.016 0.03 0.03 0.03 pec
#edge: 0.03 0.03 0.032 0.03 0.03 0.046 pec)"),
      "Ez", {-8.9312e+08, -8.1599e+10, 1.9962e+11, -1.3518e+11, 8.4654e+10, -4.7299e+10, 2.6152e+10},
      GetParam(), 0.01);
}

TEST_P(Gprmax, AgreesWithVersion4OnAnExcitationFileToItsLastStep) {
  const ScratchFolder folder;
  std::string samples = "mine\n";
  for (int i = 0; i < 270; ++i) {
    samples +=
        fmt::format("{}\n", (std::max(0, 30 - std::abs(i - 30)) - std::max(0, 30 - std::abs(i - 60))) / 30.0);
  }
  folder.write("pulse.txt", samples);
  const std::string model =
      small_cube + "#hertzian_dipole: z 0.018 0.026 0.04 mine\n#excitation_file: pulse.txt";
  expect_gprmax_trace(load_scene(folder.write("model.in", model)), "Ez",
                      {21.646, -46.132, 15.956, -7.3073, -6.9543, -6.0465, 1.1479}, GetParam());

  folder.write("swapped.txt", "mine time\n0 0\n1 1e-10\n0 2e-10\n");
  const std::string swapped = folder.write(
      "swapped.in", small_cube + "#hertzian_dipole: z 0.018 0.026 0.04 mine\n#excitation_file: swapped.txt");
  EXPECT_THAT([&] { finish(load_scene(swapped), GetParam()); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("times must be the first")));

  folder.write("short.txt", "time_s mine\n0 0\n1e-12 1\n2e-12 0\n");
  const std::string filled = folder.write("filled.in", small_cube + "#excitation_file: short.txt linear 1");
  EXPECT_THAT([&] { load_scene(filled); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("only a fill value of 0")));
}

TEST_P(Gprmax, AgreesWithVersion4OnPeplinskisSoil) {
  expect_gprmax_trace(
      model_of(cube_with_dipole + R"(#soil_peplinski: 0.5 0.5 2.0 2.66 0.1 0.1001 s
#fractal_box: 0 0 0 0.06 0.06 0.036 1.5 1 1 1 2 s ground 1)"),
      "Ez", {-5.8494e+10, -3.073e+12, 2.2281e+12, -3.2216e+11, -9.0776e+10, -1.365e+11, -1.0996e+11},
      GetParam(), 0.001);
}

TEST_P(Gprmax, AGeometryFileIsTheObjectsThatItHolds) {
  const ScratchFolder folder;
  constexpr std::size_t side = 8;
  std::vector<std::int32_t> labels(side * side * side, -1);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    labels[i] = i / (side * side) < 2 ? 0 : (i % side < 3 ? 1 : -1);
  }
  AtomicFile file(folder / "part.h5");
  write_hdf5(file,
             {.datasets = {{"/data", "1", {side, side, side}, labels}},
              .attributes = {{"/", "dx_dy_dz", std::vector{0.002, 0.002, 0.002}}}},
             "");
  file.commit();
  folder.write("part.txt", "#material: 1 inf 1 0 pec\n#material: 4 0.02 3 0 b\n");
  const std::string read = cube_with_dipole + "#geometry_objects_read: 0.024 0.02 0.022 part.h5 part.txt";
  const std::string drawn = cube_with_dipole + R"(#material: 4 0.02 3 0 b
#box: 0.024 0.02 0.022 0.028 0.036 0.038 pec
#box: 0.028 0.02 0.022 0.04 0.036 0.028 b n)";
  EXPECT_LT(
      relative_rms(finish(load_scene(folder.write("model.in", read)), GetParam()).dataset("/rxs/rx1/Ez"),
                   finish(model_of(drawn), GetParam()).dataset("/rxs/rx1/Ez")),
      1e-4);
}

/// The mean, the standard deviation, and the correlation with the value `lag` places on within each `period`.
Vec3d statistics_of(const std::vector<double>& values, std::size_t lag, std::size_t period) {
  Vec3d sums;
  for (std::size_t i = 0; i < values.size(); ++i) {
    sums += values[i] * Vec3d{1, values[i], values[i / period * period + (i + lag) % period]};
  }
  const Vec3d means = sums / static_cast<double>(values.size());
  const double variance = means.y - square(means.x);
  return {means.x, std::sqrt(variance), (means.z - square(means.x)) / variance};
}

TEST(GprmaxModels, HaveVersion4sStatisticsInARoughSoil) {
  constexpr int seeds = 40;
  constexpr std::size_t side = 40;
  constexpr std::size_t levels = 32;
  constexpr std::size_t buried = 15;
  Vec3d along_x;
  Vec3d along_y;
  Vec3d of_surface;
  for (int seed = 1; seed <= seeds; ++seed) {
    const Scene scene = model_of(fmt::format(R"(#domain: 0.08 0.08 0.064
#dx_dy_dz: 0.002 0.002 0.002
#time_window: 2
#pml_cells: 2
#soil_peplinski: 0.5 0.5 2.0 2.66 0.001 0.25 s
#fractal_box: 0 0 0 0.08 0.08 0.04 1.5 1 2 1 20 s g {}
#add_surface_roughness: 0 0 0.04 0.08 0.08 0.04 1.5 1 1 0.03 0.05 g {}
#geometry_view: 0 0 0 0.08 0.08 0.064 0.002 0.002 0.002 v n)",
                                             seed, seed + seeds));
    const std::vector<double> materials = finish(scene, Backend::cpu).dataset("/v/material");
    std::vector<double> permittivities;
    std::vector<double> heights(side * side);
    for (std::size_t i = 0; i < materials.size(); ++i) {
      heights.at(i / levels) += materials[i] > 0 ? 1 : 0;
      if (i % levels < buried) {
        const Entry soil = scene.entry("material", static_cast<std::size_t>(materials[i]) - 2);
        permittivities.push_back(soil.number("permittivity") + soil.numbers("debye")[0]);
      }
    }
    along_x += statistics_of(permittivities, 5 * side * buried, side * side * buried) / (1.0 * seeds);
    along_y += statistics_of(permittivities, 5 * buried, side * buried) / (1.0 * seeds);
    of_surface += statistics_of(heights, side, side * side) / (1.0 * seeds);
  }
  // gprMax 4.0.2's means over 100 seeds. Each bound is about 3.5 standard errors of the difference.
  EXPECT_NEAR(along_x.x, 11.78, 0.33);
  EXPECT_NEAR(along_x.y, 2.076, 0.1);
  EXPECT_NEAR(along_x.z, 0.21, 0.05);
  EXPECT_NEAR(along_y.z, 0.416, 0.06);
  EXPECT_NEAR(of_surface.x, 20.52, 0.3);
  EXPECT_NEAR(of_surface.y, 1.789, 0.1);
  EXPECT_NEAR(of_surface.z, 0.887, 0.02);
}

TEST(GprmaxModels, NumberTheReceiversOfArraysLast) {
  const Scene scene = model_of("#rx_array: 0.05 0.05 0 0.07 0.05 0 0.01 0 0\n" + std::string(line_source));
  EXPECT_THAT(scene.entry("monitor", 0).numbers("position"), ElementsAre(0.12, 0.08, 0));
  EXPECT_THAT(scene.entry("monitor", 1).numbers("position"), ElementsAre(0.05, 0.05, 0));
}

TEST(GprmaxModels, OutdateStoredRunsOnlyWhereACorrectionBearsOnThem) {
  const auto corrections = [](const std::string& objects) {
    const Scene scene = model_of(line_source + ("#material: 6 0 1 0 a\n" + objects));
    return file_support_of(scene.type()).corrections(scene).size();
  };
  EXPECT_EQ(corrections("#box: 0 0 0 0.2 0.06 0.004 a\n#cylinder: 0.1 0.04 0 0.1 0.04 0.004 0.01 pec\n"), 0);
  EXPECT_EQ(corrections("#box: 0.01 0 0 0.2 0.06 0.004 a\n"), 1);
}

TEST(GprmaxModels, ANamedVoltageSourceRecordsItsS11) {
  const Scene scene = model_of(R"(#domain: 0.03 0.03 0.03
#dx_dy_dz: 0.001 0.001 0.001
#time_window: 1e-9
#waveform: gaussian 1 5e9 w
#voltage_source: z 0.015 0.015 0.015 73 w 0 1e-9 feed 10
)");
  EXPECT_EQ(scene.get("source.0.resistance"), Value(73.0));
  EXPECT_EQ(scene.get("monitor.0.kind"), Value("port"));
  EXPECT_EQ(scene.get("monitor.0.name"), Value("feed"));
}

TEST(GprmaxModels, NameWhatTheyCannotDoWithItsLine) {
  const auto message = [](const std::string& more) -> std::string {
    try {
      std::string warnings;
      for (const Diagnostic& diagnostic : validate(model_of(line_source + more))) {
        warnings += diagnostic.text() + "\n";
      }
      return warnings;
    } catch (const InputError& error) {
      return std::string("refused: ") + error.what();
    }
  };
  EXPECT_THAT(message("#python:\n# a comment\nopen('x', 'w')\n#end_python:\n#helix: 1\n#bxo: 2\n"),
              AllOf(HasSubstr("refused"), HasSubstr("model.in:9: #python: embedded Python is never run"),
                    HasSubstr("model.in:13: #helix"), HasSubstr("model.in:14: #bxo")));
  EXPECT_THAT(message("#num_threads: 4\n  #rx: 0.1 0.1 0\n#src_steps: 0.002 0 0\n"),
              AllOf(HasSubstr("model.in:9: #num_threads: this has no effect"), HasSubstr("model.in:10: "),
                    HasSubstr("set scan.traces")));
  EXPECT_THAT(message("#box: 0 0 0 0.1 0.1 0.004 sand\n"),
              HasSubstr("model.in:9: #box: no material is named \"sand\""));
  EXPECT_THAT(message("#material: 0.5 0 1 0 odd\n"), HasSubstr("model.in:9: material.0.permittivity"));
  EXPECT_THAT(message("#plate: 0.1 0.1 0.004 0.15 0.12 0.004 pec\n"), HasSubstr("this plate does nothing"));
  EXPECT_THAT(message("#domain_mode: TEM\n"), HasSubstr("model.in:9: #domain_mode: expected TM, TE or 3D"));
  EXPECT_THAT(message("#rx: 0,1 0.1 0\n"), HasSubstr("value 1 must be a number"));
  EXPECT_THAT(message("#rx: 0.3 0.1 0\n"), HasSubstr("outside the domain"));
  EXPECT_THAT(message("#include_file: model.in\n"), HasSubstr("may be included 8 deep"));
}

TEST(GprmaxModels, KeepTheirMeaningAsScenes) {
  const Scene scene = model_of(std::string(line_source) +
                               "#material: 3 0 2 0 a\n#material: 5 0.1 1 0 b\n#material: 2 0 1 0 "
                               "c\n#add_dispersion_lorentz: 1 2 3e9 1e9 c\n"
                               "#box: 0 0 0 0.2 0.04 0.004 a a b\n#sphere: 0.1 0.1 0 0.01 c\n#rx_array: 0.05 "
                               "0.05 0 0.07 0.05 0 0.01 0 0\n");
  EXPECT_THAT(scene.entry("material", 2).numbers("lorentz"), ElementsAre(2, 3e9, 1e9 / pi));
  EXPECT_THAT(scene.entry("material", 3).numbers("permittivity"), ElementsAre(3, 3, 5));
  EXPECT_FALSE(scene.entry("object", 1).flag("average"));
  EXPECT_EQ(scene.entry("monitor", 3).text("name"), "Rx(35,25,0)");
  EXPECT_TRUE(parse_scene(scene_to_toml(scene), "copy") == scene);
}

}  // namespace
}  // namespace warpglass::test
