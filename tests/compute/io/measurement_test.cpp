#include "compute/io/data/measurement.hpp"

#include <gmock/gmock.h>

#include "compute/core/errors.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {
namespace {

using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

struct Measured : ::testing::Test {
  std::vector<Series> curves(const std::string& name, const std::string& bytes) const {
    return Measurement(folder.write(name, bytes)).curves_for(s11);
  }

  std::string fault(const std::string& name, const std::string& bytes) const {
    try {
      curves(name, bytes);
      return "accepted";
    } catch (const InputError& error) {
      return error.what();
    }
  }

  /// The file must say that |S11| is 0.1 at 1 GHz, and 0.01 at 2.5 GHz.
  void expect_the_curve(const std::string& name, const std::string& bytes) const {
    SCOPED_TRACE(bytes);
    const std::vector<Series> read = curves(name, bytes);
    ASSERT_EQ(read.size(), 1);
    EXPECT_THAT(read[0].x, Pointwise(DoubleNear(1e-12), {1.0, 2.5}));
    EXPECT_THAT(read[0].values, Pointwise(DoubleNear(1e-6), {-20, -40}));
  }

  ScratchFolder folder;
  Plot s11{.x_label = "Frequency (GHz)", .y_label = "|S11| (dB)", .x = {1, 3}, .reference_resistance = 50};
};

TEST_F(Measured, EverySpellingOfATouchstoneFileGivesOneCurve) {
  expect_the_curve("a.s1p", "#\n1 0.1 30\n2.5 0.01 0\n");
  expect_the_curve("a.S1P",
                   "\xEF\xBB\xBF! bench\r\n# mhz s db r 50\r\n\r\n1000\t-20 30 ! first\r\n2500 -40 0");
  expect_the_curve("a.s1p", "# R 50 RI Hz S\n1e9 0.06 -0.08\n2.5E+9 0 +0.01\n");
  expect_the_curve("a.s1p", "# GHz Z RI R 50\n1 1.2222222222 0\n2.5 1.0202020202 0\n");
  expect_the_curve("a.ts",
                   "[Version] 2.0\n# GHz Z RI R 50\n[Number of Ports] 1\n[Number of Frequencies] 2\n"
                   "[Network Data]\n1 61.111111111 0\n2.5 51.01010101 0\n[End]\n");
  // 75 Ω reflects a fifth on a 50 Ω line.
  EXPECT_NEAR(curves("a.s1p", "# GHz S MA R 75\n1 0 0\n2 0 0\n").at(0).values.at(0), 20 * std::log10(0.2),
              1e-9);
}

TEST_F(Measured, TransmissionIsRenormalizedToThePlotsResistance) {
  // A series resistor Z passes 2R / (2R + Z): at 150 Ω, that is 0.5 between 75 Ω ports and 0.4 between 50 Ω
  // ones.
  const Plot s21{.x_label = s11.x_label, .y_label = "|S21| (dB)", .reference_resistance = 50};
  const Measurement resistor(folder.write("a.s2p", "# GHz S RI R 75\n1 0.5 0 0.5 0 0.5 0 0.5 0\n"));
  EXPECT_NEAR(resistor.curves_for(s21).at(0).values.at(0), 20 * std::log10(0.4), 1e-9);
}

TEST_F(Measured, TwoPortsComeColumnFirstAndMoreRowFirstAndNoiseIsLeftOut) {
  const Network two = read_touchstone(
      folder.write("a.s2p", "# GHz S RI\n1 11 0 21 0 12 0 22 0\n2 11 0 21 0 12 0 22 0\n1 0.7 0.6 69 0.4\n"));
  EXPECT_EQ(two.frequencies.size(), 2);
  EXPECT_EQ(two.s(1, 1, 0), 21.0);
  const Network three = read_touchstone(
      folder.write("a.s3p", "# GHz S RI\n1 11 0 12 0 13 0\n21 0 22 0 23 0\n31 0 32 0 33 0\n"));
  EXPECT_EQ(three.s(0, 1, 0), 21.0);
  EXPECT_EQ(three.s(0, 1, 2), 23.0);
}

TEST_F(Measured, ATableAsPeopleSaveItGivesOneCurve) {
  expect_the_curve("a.csv", "Frequency (GHz),S11 (dB)\n1,-20\n2.5,-40\n");
  expect_the_curve(
      "a.csv", "\xEF\xBB\xBFMy antenna\r\n\r\n\"Freq [MHz]\";\"S11 [dB]\"\r\n1000,0;-20\r\n2500,0;-40\r\n");
  expect_the_curve("a.tsv", "frequency_hz\ts11_db\tphase_deg\n1e9\t-20\t5\n2.5e9\t-40\t6\n");
  expect_the_curve("a.csv", "1000000000,-20\n2500000000,-40\n");
  expect_the_curve("a.csv", "Sample,S11 (dB),Freq (GHz)\nA,−20,1\nB,−40,2.5\n");
  expect_the_curve("a.csv", "Points,2\nFreq,S11,Phase\nMHz,dB,deg\nn/a,-3,0\n1000,-20,0\n2500,-40,0\nEND\n");
  expect_the_curve("a.csv", "Freq [GHz],\"mag(S(1,1)) []\",\"re(S(1,1)) []\"\n1,0.1,0.1\n2.5,0.01,0\n");
  expect_the_curve("a.csv", "Freq [GHz],\"dB(S(1,1)) []\"\n1,-20\n2.5,-40\n");
  EXPECT_TRUE(curves("a.csv", "Time (s),Voltage (V)\n1,2\n2,3\n").empty());
}

TEST_F(Measured, AFaultNamesItsFileAndLine) {
  EXPECT_THAT(fault("a.s1p", "# GHz S MA\n1 0.1 0\n2 O.1 0\n"), HasSubstr("a.s1p:3"));
  EXPECT_THAT(fault("a.s2p", "# GHz S MA\n1 0.1 0\n"), HasSubstr("a.s2p"));
  EXPECT_THAT(fault("a.s1p", ""), HasSubstr("a.s1p"));
  EXPECT_THAT(fault("a.csv", "f (GHz),S11 (dB)\n1,-20\n2,oops\n3,-4\n"), HasSubstr("a.csv:3"));
  EXPECT_THAT(fault("a.csv", "f (GHz),S11 (dB)\nca. 1,-20\n2,-5\n3,-4\n"), HasSubstr("a.csv:2"));
  EXPECT_THAT(fault("a.csv", "f (GHz),S11 (dB)\n1,-20\n2,-5\n#DIV/0!,-4\n"), HasSubstr("a.csv:4"));
}

}  // namespace
}  // namespace warpglass::test
