#include <bit>

#include "compute/core/validation.hpp"
#include "compute/io/hdf5.hpp"
#include "compute/io/scene_file.hpp"
#include "compute/io/scene_text.hpp"
#include "compute/io/vti.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr auto bare_grid = R"(
grid = {size = [0.02, 0.02, 0.02], cell = 0.001, boundary = "pec"}
time.duration = 1e-10
material = [{name = "a", permittivity = 4}, {name = "Soft Foam", permittivity = 2}]
source = [{position = [0.006, 0.005, 0.001], polarization = [1, 2, 3], band = [5e9, 15e9]}]
monitor = [{kind = "materials", name = "cells"}, {name = "p", position = [0, 0.001, 0]}]
)";

Outcome with_objects(const std::string& objects) {
  return finish(scene_of("fdtd", bare_grid, {"object=[" + objects + "]"}), Backend::cpu);
}

double cells_filled(const Outcome& outcome) {
  const std::vector<double> cells = outcome.dataset("/cells/material");
  return static_cast<double>(
      std::count_if(cells.begin(), cells.end(), [](double material) { return material != 0; }));
}

template <class T>
std::string packed(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// A box of 4 × 6 × 8, in quads.
constexpr auto box_obj =
    "mtllib none.mtl\nv 0 0 0\nv 4 0 0\nv 4 6 0\nv 0 6 0\nv 0 0 8\nv 4 0 8\nv 4 6 8\nv 0 6 8\n"
    "f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\n";
constexpr auto last_quad = "f -5 -8 -4 -1\n";

/// An octahedron of radius 7.2, whose facets do not all wind alike.
std::string octahedron(bool binary) {
  std::string file =
      binary ? "solid" + std::string(75, ' ') + packed<std::uint32_t>({8}) : "\xef\xbb\xbfSOLID o\r\n";
  for (int octant = 0; octant < 8; ++octant) {
    const auto reach = [&](int axis) { return (octant >> axis & 1) != 0 ? 7.2F : -7.2F; };
    file += binary ? packed<float>({0, 0, 0, reach(0), 0, 0, 0, reach(1), 0, 0, 0, reach(2)}) + "  "
                   : fmt::format(
                         "FACET NORMAL 0 0 0\r\nOUTER LOOP\r\nVERTEX {} 0 0\r\nVERTEX 0 {} 0\r\nVERTEX 0 0 "
                         "{}\r\nENDLOOP\r\nENDFACET\r\n",
                         reach(0), reach(1), reach(2));
  }
  return file + (binary ? "" : "ENDSOLID o");
}

std::string npy_of(const std::string& header, const std::string& data) {
  return "\x93NUMPY\x01" + std::string(1, '\0') +
         packed<std::uint16_t>({static_cast<std::uint16_t>(header.size())}) + header + data;
}

TEST(FdtdGeometry, AMeshOfABoxIsThatBox) {
  const ScratchFolder folder;
  const std::string mesh = fmt::format(
      "{{shape = 'mesh', file = '{}', scale = 0.001, rotate = [0, 0, 90], translate = [0.002, -0.001, "
      "-0.003], material = 'a'}}",
      folder.write("box.OBJ", std::string(box_obj) + last_quad));
  expect_same_results(
      with_objects(mesh),
      with_objects(
          "{shape = 'box', min = [-0.004, -0.001, -0.003], max = [0.002, 0.003, 0.005], material = 'a'}"),
      0);
}

TEST(FdtdGeometry, ShapesFillTheCellsThatTheirFormulasSay) {
  const ScratchFolder folder;
  int inside = 0;
  int in_cylinder = 0;
  for (int i = 0; i < 8000; ++i) {
    const Vec3d centre = Vec3i{i / 400, i / 20 % 20, i % 20}.as<double>() - Vec3d{9.5, 9.5, 9.5};
    inside += std::abs(centre.x) + std::abs(centre.y) + std::abs(centre.z) < 7.2 ? 1 : 0;
    // No centre is within a thousandth of a cell of this cylinder's surface.
    const Vec3d axis{8.19, 5.379, 8};
    const Vec3d from_end = centre - Vec3d{-4, -2, -3};
    const bool between_ends = dot(from_end, axis) > 0 && dot(from_end - axis, axis) < 0;
    in_cylinder += between_ends && length(cross(from_end, normalized(axis))) < 4 ? 1 : 0;
  }
  for (const bool binary : {false, true}) {
    const std::string file = folder.write(binary ? "binary.stl" : "text.stl", octahedron(binary));
    EXPECT_EQ(cells_filled(with_objects(
                  fmt::format("{{shape = 'mesh', file = '{}', scale = 0.001, material = 'a'}}", file))),
              inside);
  }
  const double cylinder = cells_filled(
      with_objects("{shape = 'cylinder', from = [-0.004, -0.002, -0.003], to = [0.00419, 0.003379, "
                   "0.005], radius = 0.004, material = 'a'}"));
  EXPECT_EQ(cylinder, in_cylinder);

  const auto metal_edges = [](const std::string& object) {
    int count = 0;
    for (const double bits : with_objects(object).dataset("/cells/metal_edges")) {
      count += std::popcount(static_cast<unsigned>(bits));
    }
    return count;
  };
  EXPECT_EQ(metal_edges(
                "{shape = 'wire', from = [0.003, -0.002, 0], to = [-0.002, 0.001, 0.004], material = 'pec'}"),
            5 + 3 + 4);
  EXPECT_EQ(
      metal_edges("{shape = 'plate', min = [0, 0.0012, 0], max = [0.003, 0.0012, 0.004], material = 'pec'}"),
      3 * 5 + 4 * 4);
}

TEST(FdtdGeometry, VoxelsInEveryFormatAreTheBoxesThatTheyDraw) {
  const ScratchFolder folder;
  // 2 × 3 × 4 voxels: label 1 where x is 0, label 7 at [1][2][3], and nothing elsewhere.
  std::vector<std::int32_t> by_z(24);
  std::vector<std::uint8_t> by_x(24);
  std::string big_endian;
  for (int i = 0; i < 24; ++i) {
    by_z[i] = i < 12 ? 1 : (i == 23 ? 7 : 0);
    by_x[i] = i % 2 == 0 ? 1 : (i == 23 ? 7 : 0);
    big_endian += {'\0', static_cast<char>(by_x[i])};
  }
  AtomicFile hdf5(folder / "body.h5");
  write_hdf5(hdf5, {.datasets = {{"/model/labels", "1", {2, 3, 4}, by_z}}}, "");
  hdf5.commit();
  const std::string table = folder.write(
      "table.csv", "\xef\xbb\xbfMy phantom\r\n\r\nIndex;Name\r\n1;A\r\n\"7\"; \"soft foam\"\r\n;\r\n");
  const Outcome boxes = with_objects(
      "{shape = 'box', min = [-0.002, -0.003, -0.004], max = [0, 0.003, 0.004], material = 'a'},"
      "{shape = 'box', min = [0, 0.001, 0.002], max = [0.002, 0.003, 0.004], material = 'Soft Foam'}");
  for (const std::string& keys :
       {fmt::format("file = '{}', table = '{}'", folder / "body.h5", table),
        fmt::format(
            "file = '{}', materials = '1=a, 7=Soft Foam'",
            folder.write("c.npy", npy_of("{'descr': '<i4', 'fortran_order': False, 'shape': (2, 3, 4), }\n",
                                         packed(by_z)))),
        fmt::format(
            "file = '{}', table = '{}'",
            folder.write("f.npy", npy_of("{'descr': '>u2', 'fortran_order': True, 'shape': (2, 3, 4), }\n",
                                         big_endian)),
            table),
        fmt::format("file = '{}', table = '{}', dimensions = [2, 3, 4]",
                    folder.write("body.raw", packed(by_x)), table)}) {
    SCOPED_TRACE(keys);
    expect_same_results(with_objects("{shape = 'voxels', voxel = 0.002, " + keys + "}"), boxes, 0);
  }
}

TEST(FdtdGeometry, BadFilesAreNamedWithTheirFault) {
  const ScratchFolder folder;
  const auto mesh = [&](const char* name, const std::string& bytes) {
    return fmt::format("shape = 'mesh', material = 'a', file = '{}'", folder.write(name, bytes));
  };
  const auto voxels = [&](const char* name, const std::string& bytes, const char* more) {
    return fmt::format("shape = 'voxels', voxel = 0.001, file = '{}', {}", folder.write(name, bytes), more);
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {mesh("open.obj", box_obj), "open.obj: the surface is not closed"},
      {mesh("short.stl", octahedron(true).substr(0, 300)), "short.stl: it is cut short"},
      {mesh("empty.stl", ""), "empty.stl: "},
      {"shape = 'mesh', material = 'a', file = 'missing.stl'", "missing.stl: could not be read"},
      {voxels("a.raw", "\1\2\3", "dimensions = [2, 2, 1]"), "a file of 4 bytes, and this one has 3"},
      {voxels("b.raw", "\1\2\3\4", "dimensions = [2, 2, 1], materials = '1=a, 4=none'"),
       "labels that have no material: 2, 3"},
      {voxels("c.raw", "\1", "dimensions = [1, 1, 1], materials = '1=musle'"), "muscle"},
      {voxels("d.raw", "\1", "materials = '1=a'"), "give its dimensions"},
      {voxels("e.npy",
              npy_of("{'descr': '<f4', 'fortran_order': False, 'shape': (1, 1, 1)}", packed<float>({0.5F})),
              "materials = ''"),
       "voxel [0, 0, 0] is 0.5"},
      {voxels("f.npy", npy_of("{'descr': '|u1', 'fortran_order': False, 'shape': (99999, 99999, 99999)}", ""),
              "materials = ''"),
       "and this one has"},
  };
  for (const auto& [keys, message] : cases) {
    EXPECT_THAT(refusal("fdtd", bare_grid, {"object=[{" + keys + "}]"}), HasSubstr(message));
  }
}

TEST(FdtdGeometry, AScenesFilesAreFoundFromWhereverItIsSaved) {
  const ScratchFolder folder;
  folder.write("box.obj", std::string(box_obj) + last_quad);
  Scene scene = load_scene(
      folder.write("scene.toml", fmt::format("format = 1\nsimulation = 'fdtd'\n{}object = [{{shape = 'mesh', "
                                             "file = 'box.obj', material = 'a'}}]",
                                             bare_grid)));
  apply_override(scene, "material.0.debye=[[1, 2e-11], [3, 4e-12]]");
  std::filesystem::create_directory(folder / "deeper");
  save_scene(scene, folder / "deeper/copy.toml");
  EXPECT_THAT(read_file(folder / "deeper/copy.toml"),
              AllOf(HasSubstr("file = \"../box.obj\""), HasSubstr("debye = [[1.0, 2e-11], [3.0, 4e-12]]")));
  EXPECT_NO_THROW(validate(load_scene(folder / "deeper/copy.toml")));
}

TEST(FdtdVolumes, HaveXFastestForVtk) {
  const ScratchFolder folder;
  AtomicFile file(folder / "a.vti");
  write_vti(file, {"a", {1, 2, 3}, {0.5, 0.5, 0.5}, {2, 1, 3}, true, {{"<f>", "/f", 1}}},
            {{"/f", "1", {7}, std::vector<double>{9, 0, 1, 2, 10, 11, 12}}});
  file.commit();
  EXPECT_THAT(read_file(folder / "a.vti"),
              AllOf(HasSubstr(R"(WholeExtent="0 2 0 1 0 3" Origin="1 2 3")"), HasSubstr("Name=\"&"),
                    HasSubstr("_" + packed<std::uint64_t>({24}) + packed<float>({0, 10, 1, 11, 2, 12}))));
}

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
    theory.push_back((field * std::polar(1.0, 2 * pi * 2e9 * (n - 0.5) * time_step))
                         .imag());  // gprMax samples its current half a step early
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

TEST(GprmaxModels, NameWhatTheyCannotDoWithItsLine) {
  const auto message = [](const std::string& more) -> std::string {
    try {
      std::string warnings;
      for (const Problem& problem : validate(model_of(line_source + more))) {
        warnings += problem.text() + "\n";
      }
      return warnings;
    } catch (const InputError& error) {
      return std::string("refused: ") + error.what();
    }
  };
  EXPECT_THAT(message("#python:\n# a comment\nopen('x', 'w')\n#end_python:\n#fractal_box: 1\n#bxo: 2\n"),
              AllOf(HasSubstr("refused"), HasSubstr("model.in:9: #python: embedded Python is never run"),
                    HasSubstr("model.in:13: #fractal_box"), HasSubstr("model.in:14: #bxo")));
  EXPECT_THAT(message("#num_threads: 4\n  #rx: 0.1 0.1 0\n#src_steps: 0.002 0 0\n"),
              AllOf(HasSubstr("model.in:9: #num_threads: this has no effect"), HasSubstr("model.in:10: "),
                    HasSubstr("set scan.traces")));
  EXPECT_THAT(message("#box: 0 0 0 0.1 0.1 0.004 sand\n"),
              HasSubstr("model.in:9: #box: no material is named \"sand\""));
  EXPECT_THAT(message("#material: 0.5 0 1 0 odd\n"), HasSubstr("model.in:9: material.0.permittivity"));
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
