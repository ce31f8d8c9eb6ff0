#include <gmock/gmock.h>

#include <QImage>

#include "tests/app/cli/command.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

struct FigureCommand : Command {
  FigureCommand() {
    folder.write("rod.toml", R"(
      format = 1
      simulation = "fdtd"
      variables = {length = "150 mm"}
      grid = {cell = "15 mm"}
      object = [{shape = "wire", from = [0, 0, "-length / 2"], to = [0, 0, "length / 2"], material = "pec"}]
      source = [{kind = "port", from = [0, 0, 0], to = [0, 0, "15 mm"], resistance = 73, band = [6e8, 1.3e9]}]
      monitor = [{kind = "port", name = "feed", frequencies = ["600 MHz", "1.3 GHz"], sweep = 71}])");
  }
};

TEST_F(FigureCommand, DrawsASweepAndAMeasurementAtTheSizeThatIsAsked) {
  ASSERT_EQ(run("sweep rod.toml --vary variables.length=120mm:180mm:2 --out lengths"), 0) << errors;
  folder.write("bench.s1p", "# MHz S DB R 73\n600 -3 0\n950 -20 0\n1300 -3 0\n");
  const QString figure =
      "figure lengths bench.s1p --plot s11 --set figure.width=85mm --set figure.height=2in ";
  ASSERT_EQ(run(figure + "--set \"figure.title=<a & b>\" --out s11.svg"), 0) << errors;
  EXPECT_THAT(read_file(folder / "s11.svg"), AllOf(HasSubstr("length = 120 mm"), HasSubstr("length = 180 mm"),
                                                   HasSubstr("bench"), HasSubstr("&lt;a &amp; b&gt;")));
  ASSERT_EQ(run(figure + "--set figure.dpi=254 --out s11.png"), 0) << errors;
  const QImage picture((folder / "s11.png").c_str());
  EXPECT_EQ(picture.size(), QSize(850, 508));
  EXPECT_EQ(picture.dotsPerMeterX(), 10'000);
  EXPECT_EQ(picture.pixelColor(0, 0), Qt::white);
}

TEST_F(FigureCommand, ListsWhatThereIsAndGivesAFieldItsAxes) {
  ASSERT_EQ(run("run rod.toml --out rod"), 0) << errors;
  ASSERT_EQ(run("figure rod/data.h5"), 0) << errors;
  EXPECT_THAT(output, AllOf(HasSubstr("Smith chart"), HasSubstr("feed: resonance")));
  ASSERT_EQ(run("figure rod --plot slice --out field.svg"), 0) << errors;
  EXPECT_THAT(read_file(folder / "field.svg"),
              AllOf(HasSubstr("x (mm)"), HasSubstr("z (mm)"), HasSubstr("V/m")));

  EXPECT_EQ(run("figure rod --plot nothing --out a.pdf"), 2);
  EXPECT_THAT(errors, HasSubstr("nothing"));
  EXPECT_EQ(run("figure rod --set figure.width=3s --out a.pdf"), 2);
  EXPECT_FALSE(std::filesystem::exists(folder / "a.pdf"));
}

TEST_F(FigureCommand, APosterKeepsItsAspect) {
  ASSERT_EQ(run("export julia --set image.width=90 --set image.height=60 --frame-size 300 --out poster.png"),
            0)
      << errors;
  EXPECT_EQ(QImage((folder / "poster.png").c_str()).size(), QSize(300, 200));
}

}  // namespace
}  // namespace warpglass::test
