#include <gmock/gmock.h>

#include <numbers>
#include <random>

#include "compute/core/scene/numeric_text.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/core/scene/variables.hpp"
#include "compute/core/units/expression.hpp"
#include "compute/io/scene/scene_diff.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

double in_unit(const char* unit, const std::string& expression) {
  return units::number_in(units::evaluate(expression), unit);
}

std::string expression_error(const char* unit, const std::string& expression) {
  try {
    return "accepted as " + std::to_string(in_unit(unit, expression));
  } catch (const units::Error& error) {
    return error.what();
  }
}

TEST(Units, AShortDecimalWithAPrefixIsExactlyThatDecimal) {
  EXPECT_EQ(in_unit("m", "2.5 mm"), 0.0025);
  EXPECT_EQ(in_unit("m", "153mm"), 0.153);
  EXPECT_EQ(in_unit("m", "35 µm"), 35e-6);
  EXPECT_EQ(in_unit("m", "35 um"), 35e-6);
  EXPECT_EQ(in_unit("m", "62 mil"), 0.0015748);
  EXPECT_EQ(in_unit("Hz", "2.45 GHz"), 2.45e9);
  EXPECT_EQ(in_unit("Ω", "73 ohm"), 73);
  EXPECT_EQ(in_unit("Pa", "200 kPa"), 2e5);
  EXPECT_EQ(in_unit("kg/m²", "150 g/m^2"), 0.15);
  EXPECT_EQ(in_unit("s", "1/60 s"), 1.0 / 60);
}

TEST(Units, ArithmeticFollowsTheUsualOrderAndCarriesDimensions) {
  EXPECT_EQ(in_unit("", "-2^2 + 3 * (4 - 1) / 2"), 0.5);
  EXPECT_EQ(in_unit("", "2^3^2"), 512);
  EXPECT_DOUBLE_EQ(in_unit("m", "c / 2.45 GHz / 2"), 299792458 / 2.45e9 / 2);
  EXPECT_DOUBLE_EQ(in_unit("m", "sqrt((3 mm)^2 + (4 mm)^2)"), 0.005);
  EXPECT_DOUBLE_EQ(in_unit("m", "10 mm * sin(30 deg)"), 0.005);
  EXPECT_DOUBLE_EQ(in_unit("°", "1 rad"), 180 / std::numbers::pi);
  EXPECT_NEAR(in_unit("Ω", "sqrt(mu0 / eps0)"), 376.730313, 1e-5);
  EXPECT_EQ(in_unit("", "1 cm / 1 mm"), 10);
}

TEST(Units, WhatCannotBeMeantIsRefusedWithItsCause) {
  EXPECT_THAT(expression_error("m", "2 GHz"), AllOf(HasSubstr("a frequency"), HasSubstr("a length")));
  EXPECT_THAT(expression_error("m", "1 mm + 1 s"), AllOf(HasSubstr("a length"), HasSubstr("a time")));
  EXPECT_THAT(expression_error("m", "2 furlongs"), HasSubstr("furlongs"));
  for (const std::string& wrong : {std::string("1 mm + 2"), std::string("(1 mm"), std::string("1 mm *"),
                                   std::string("1 mm / 0"), std::string(""), std::string(100'000, '(')}) {
    EXPECT_THAT(expression_error("m", wrong), ::testing::Not(HasSubstr("accepted"))) << wrong.substr(0, 20);
  }
}

TEST(Units, AValueIsShownAsPeopleWriteItAndReadsBackTheSame) {
  EXPECT_EQ(units::quantity_text(0.0025, "m"), "2.5 mm");
  EXPECT_EQ(units::quantity_text(1.0 / 60, "s"), "1/60 s");
  EXPECT_EQ(units::quantity_text(2.45e9, "Hz"), "2.45 GHz");

  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const double value = std::stod(std::to_string(random() % 100'000) + "e" +
                                   std::to_string(static_cast<int>(random() % 28) - 18));
    for (const char* unit : {"m", "s", "Hz", "Pa", "kg", "S/m"}) {
      ASSERT_EQ(in_unit(unit, units::quantity_text(value, unit)), value) << units::quantity_text(value, unit);
    }
  }
}

constexpr const char* rod_tables = R"(
[variables]
length = "2 * arm"  # the whole rod
arm = "75 mm"

[[object]]
shape = "wire"
from = [0, 0, "-length / 2"]
to = [0, 0, "length / 2"]
material = "pec"

[[source]]
position = ["1 cm", 0, 0]
band = ["600 MHz", "1.3 GHz"]
)";

TEST(Variables, ASettingChangesAllThatDependsOnIt) {
  EXPECT_EQ(scene_of("fdtd", rod_tables).get("object.0.to"), Value(Numbers{0, 0, 0.075}));
  const Scene longer = scene_of("fdtd", rod_tables, {"variables.arm=90 mm", "grid.cell=arm / 10"});
  EXPECT_EQ(longer.get("object.0.from"), Value(Numbers{0, 0, -0.09}));
  EXPECT_EQ(longer.get("grid.cell"), Value(0.009));
  EXPECT_THAT(
      changes_between(scene_of("fdtd", rod_tables), scene_of("fdtd", rod_tables, {"variables.arm=9cm"})),
      ::testing::ElementsAre(HasSubstr("arm: 75 mm → 9")));
}

TEST(Variables, AFaultNamesItsLineAndItsCause) {
  EXPECT_THAT(refusal("fdtd", rod_tables, {"variables.arm=length"}), HasSubstr("itself"));
  EXPECT_THAT(refusal("fdtd", rod_tables, {"variables.arm=3 s"}),
              AllOf(HasSubstr("test.toml:10: object.0.from"), HasSubstr("a time")));
  EXPECT_THAT(refusal("fdtd", rod_tables, {"grid.cell=lenght / 30"}), HasSubstr("\"length\""));
  EXPECT_THAT(refusal("fdtd", rod_tables, {"variables.lenght=1 m"}), HasSubstr("\"length\""));
}

TEST(Variables, SavingKeepsExpressionsAndCommentsAndFollowsARename) {
  const ScratchFolder folder;
  const std::string head = "format = 1\nsimulation = \"fdtd\"\n";
  const std::string path = folder.write("rod.toml", head + rod_tables);
  Scene scene = load_scene(path);
  apply_override(scene, "variables.arm=80 mm");
  save_scene(scene, path);
  std::string expected = head + rod_tables;
  EXPECT_EQ(read_file(path), expected.replace(expected.find("75 mm"), 5, "80 mm"));

  rename_variable(scene, "length", "span");
  save_scene(scene, path);
  EXPECT_THAT(read_file(path), HasSubstr("from = [0, 0, \"-span / 2\"]"));
  EXPECT_EQ(load_scene(path), scene);
  EXPECT_EQ(parse_scene(scene_to_toml(scene), "whole"), scene);
}

TEST(FormText, EveryNumberOfEveryExampleReadsBackUnchanged) {
  for (const Example& each : examples()) {
    const Scene scene = load_example(each.name);
    for (const Section& section : scene.type().sections) {
      for (const Entry& entry : scene.entries(section.key)) {
        for (const Parameter& parameter : section.parameters) {
          if (entry.applies(parameter) && !numbers_of(entry.value(parameter.key)).empty()) {
            Scene typed = scene;
            const std::string text = form_text(entry, parameter.key);
            typed.set(entry.path(parameter.key), value_from_form(entry, parameter.key, text));
            EXPECT_TRUE(typed.has_same_results(scene)) << each.name << ": " << parameter.key << " = " << text;
            EXPECT_THAT(text, ::testing::Not(::testing::ContainsRegex("[0-9]{13}|-1, -1, -1")))
                << parameter.key;
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace warpglass::test
