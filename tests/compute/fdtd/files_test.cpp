#include <bit>

#include "compute/core/scene/validation.hpp"
#include "compute/fdtd/scene/model.hpp"
#include "compute/io/data/hdf5.hpp"
#include "compute/io/data/vti.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"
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

/// The names of the materials that a table gives to the labels 1 and 2.
std::vector<std::string> materials_by_table(const std::string& table) {
  const ScratchFolder folder;
  const fdtd::FieldModel model = fdtd::read_model(scene_of(
      "fdtd", bare_grid,
      {fmt::format(
          "object=[{{shape = 'voxels', voxel = 0.002, dimensions = [2, 1, 1], file = '{}', table = '{}'}}]",
          folder.write("body.raw", "\1\2"), folder.write("table.txt", table))}));
  const std::vector<int>& materials = model.objects.at(0).material_of_label;
  return {model.materials.at(materials.at(1)).name, model.materials.at(materials.at(2)).name};
}

TEST(FdtdLabels, AHeadingSaysWhichColumnNamesTheMaterials) {
  for (const char* table :
       {"label,organ,material\n1,skin_dry,skin_dry\n2,fat,fat_infiltrated\n",
        "note,tissue,label\nouter,skin_dry,1\n7,fat_infiltrated,2\n",
        "id,label,material\n1,skin,skin_dry\n2,fat,fat_infiltrated\n",
        "My phantom\r\nMaterial;Organ;Label\r\nskin_dry;skin;1\r\nfat_infiltrated;fat;2\r\n"}) {
    EXPECT_THAT(materials_by_table(table), ElementsAre("skin_dry", "fat_infiltrated")) << table;
  }
}

TEST(FdtdLabels, APhantomsOwnTableGivesTheItisFatAndGabrielsNamesKeepTheirs) {
  EXPECT_THAT(materials_by_table("1,Skin\n2,Fat\n"), ElementsAre("Skin", "Fat"));
  EXPECT_THAT(
      materials_by_table("1\t0.9\t0.2\t0.1\tAdult_male/Brain_grey_matter\n2\t1\t1\t0\tAdult_male/Fat\n"),
      ElementsAre("Brain (Grey Matter)", "Fat"));
  EXPECT_THAT(materials_by_table("1,skin_dry\n2,fat\n"), ElementsAre("skin_dry", "fat"));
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

TEST(FdtdVolumes, AreCompressedWithoutLoss) {
  // No side is a whole number of chunks, and the first chunks hold nothing.
  const std::vector<std::size_t> shape{2, 70, 33, 45};
  std::vector<float> values(shape[0] * shape[1] * shape[2] * shape[3]);
  for (std::size_t i = values.size() / 3; i < values.size(); i += i % 7 == 0 ? 400 : 1) {
    values[i] = std::sin(static_cast<float>(i));
  }
  values.back() = -1e-30F;
  const ScratchFolder folder;
  AtomicFile file(folder / "a.h5");
  write_hdf5(file, {.datasets = {{"/f", "1", shape, values, true}}}, "");
  file.commit();
  const StoredDataset stored = read_dataset(folder / "a.h5", "/f");
  EXPECT_TRUE(std::ranges::equal(stored.values, values));
  EXPECT_LT(std::filesystem::file_size(folder / "a.h5"), sizeof(float) * values.size() / 10);
}

TEST(FdtdVolumes, OnAGradedGridAreRectilinear) {
  const ScratchFolder folder;
  AtomicFile file(folder / "a.vtr");
  write_vti(file,
            {.counts = {2, 1, 1},
             .of_cells = true,
             .arrays = {{"f", "/f"}},
             .coordinates = {{{0, 1, 3.5}, {0, 1}, {0, 2}}}},
            {{"/f", "1", {2}, std::vector<double>{4, 5}}});
  file.commit();
  EXPECT_THAT(read_file(folder / "a.vtr"), AllOf(HasSubstr(R"(<RectilinearGrid WholeExtent="0 2 0 1 0 1">)"),
                                                 HasSubstr(">0 1 3.5</DataArray>")));
}

}  // namespace
}  // namespace warpglass::test
