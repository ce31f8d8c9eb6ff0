#include "tests/support/fields.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// A Drude metal with an interband line, for exp(iωt).
Complex tabled_metal(double frequency) {
  const double f = frequency / 1e12;
  return 4.0 - square(1500.0) / Complex(square(f), -40 * f) +
         1.2 * square(750.0) / Complex(square(750.0) - square(f), 200 * f);
}

/// Rows from 450 to 1050 nm. `row` is given the wavelength in metres and the permittivity.
template <class Row>
std::string metal_rows(const Row& row) {
  std::string rows;
  for (int nanometres = 450; nanometres <= 1050; nanometres += 5) {
    rows += row(1e-9 * nanometres, tabled_metal(light_speed / (1e-9 * nanometres))) + "\n";
  }
  return rows;
}

std::string index_rows() {
  return metal_rows([](double length, Complex permittivity) {
    return fmt::format("{:.6g},{},{}", 1e9 * length, std::sqrt(permittivity).real(),
                       -std::sqrt(permittivity).imag());
  });
}

/// A film of 40 nm on a TEM line, with the reference planes on its faces.
std::string film_of(const std::string& material, double low, double high) {
  return R"(grid = {size = [2e-9, 2e-9, 1.2e-7], cell = 2e-9, boundary_x = "pmc", boundary_y = "pec", layers = 16}
object = [{shape = "box", min = [-1, -1, -2e-8], max = [1, 1, 2e-8], material = ")" +
         material + "\"}]\n" + facing_ports(5e-8, low, high, 13) + "reference_planes = 3e-8\n";
}

std::string film_of_table(const std::string& path) {
  return "material = [{name = 'm', table = '" + path + "'}]\n" + film_of("m", 300e12, 600e12);
}

BACKEND_SUITE(MaterialTables);

TEST_P(MaterialTables, AFilmOfATabledMetalReflectsAsAirySays) {
  const ScratchFolder folder;
  const std::vector<std::string> files{
      "Wavelength (nm),n,k\n" + index_rows(),
      "\xef\xbb\xbfSome metal\r\n\r\nf [THz];eps';eps''\r\n" + metal_rows([](double length, Complex value) {
        return fmt::format("{};{};{}\r", light_speed / length / 1e12, value.real(), value.imag());
      }),
      "nm,n,nm,k\n" + metal_rows([](double length, Complex value) {
        const double other = 1.5e-6 - length;
        return fmt::format("{},{},{},{}", 1e9 * length, std::sqrt(value).real(), 1e9 * other,
                           std::sqrt(tabled_metal(light_speed / other)).imag());
      }),
      "k,n,Wavelength (um)\n" + metal_rows([](double length, Complex value) {
        return fmt::format("{},{},{}", -std::sqrt(value).imag(), std::sqrt(value).real(), 1e6 * length);
      }),
      "E (eV),eps2,eps1\n" + metal_rows([](double length, Complex value) {
        return fmt::format("{},{},{}", 1.239841984e-6 / length, -value.imag(), value.real());
      }),
      "WL,N\n" + metal_rows([](double length, Complex value) {
        return fmt::format("{},{}", 1e6 * length, std::sqrt(value).real());
      }) + "\nwl,k\n" +
          metal_rows([](double length, Complex value) {
            return fmt::format("{},{}", 1e6 * length, -std::sqrt(value).imag());
          })};
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Outcome outcome =
        finish(scene_of("fdtd", film_of_table(folder.write(fmt::format("{}.csv", i), files[i]))), GetParam());
    EXPECT_LT(s_error(outcome, "s11", [](double f) { return airy(tabled_metal(f), 4e-8, f).reflected; }),
              0.003)
        << i;
    EXPECT_LT(s_error(outcome, "s21", [](double f) { return airy(tabled_metal(f), 4e-8, f).transmitted; }),
              0.003)
        << i;
  }
}

TEST_P(MaterialTables, NamedMaterialsHaveTheirPublishedIndices) {
  for (const auto& [name, index] :
       {std::pair{"silicon", 3.4757}, {"silica", 1.4440}, {"silicon_nitride", 1.9963}}) {
    const Outcome outcome = finish(scene_of("fdtd", film_of(name, 186.83e12, 200e12),
                                            {"object.0.min=[-1, -1, -1]", "object.0.max=[1, 1, 1]"}),
                                   GetParam());
    EXPECT_NEAR(outcome.column("net", "effective_index_1")[6], index, 5e-4) << name << " at 1550 nm";
  }
}

TEST(MaterialTableFiles, NameWhatIsAmbiguousOrMissing) {
  const ScratchFolder folder;
  const std::string bare = film_of_table(folder.write("bare.csv", index_rows()));
  EXPECT_THAT(refusal("fdtd", bare), AllOf(HasSubstr("material.0.table_unit"), HasSubstr("bare.csv")));
  EXPECT_THAT(refusal("fdtd", bare, {"material.0.table_unit=nm"}), HasSubstr("material.0.table_holds"));
  EXPECT_EQ(refusal("fdtd", bare, {"material.0.table_unit=nm", "material.0.table_holds=index"}), "accepted");
  EXPECT_THAT(refusal("fdtd", bare, {"material.0.table_unit=um", "material.0.table_holds=index"}),
              HasSubstr("and the scene's band is 300 THz to 600 THz"));
  EXPECT_THAT(refusal("fdtd", film_of_table(folder.write("wide.csv", "400,1.5,400,0.1\n1100,1.4,1100,0.2\n")),
                      {"material.0.table_unit=nm", "material.0.table_holds=index"}),
              HasSubstr("4 columns, and no heading says which is the loss"));
  EXPECT_THAT(refusal("fdtd", film_of_table(folder.write(
                                  "marks.csv",
                                  "nm;n;k\n400,5;1,5;0,1\n600,5;1,5;0,1\n800,5;1,4;0,1\n1.100,5;1,4;0,2\n"))),
              HasSubstr("marks.csv:5: expected 3 numbers"));
  EXPECT_THAT(refusal("fdtd", film_of("silicon", 300e12, 600e12)), HasSubstr("silicon"));
}

}  // namespace
}  // namespace warpglass::test
