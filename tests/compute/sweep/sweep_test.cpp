#include <cmath>

#include "compute/sweep/convergence.hpp"
#include "compute/sweep/files.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::ElementsAre;

TEST(SweepValues, ListsAndRangesGiveWhatWasMeant) {
  const auto values = [](const char* text, bool whole = false) {
    return sweep::parse_values("key", text, whole);
  };
  EXPECT_THAT(values("1e-3, 0.5 ,x"), ElementsAre("1e-3", "0.5", "x"));
  EXPECT_THAT(values("[1,2],[3,4]"), ElementsAre("[1,2]", "[3,4]"));
  EXPECT_THAT(values("0.1:0.4:4"), ElementsAre("0.1", "0.2", "0.3", "0.4"));
  EXPECT_THAT(values("1:100:3:log"), ElementsAre("1", "10", "100"));
  EXPECT_THAT(values("5:3", true), ElementsAre("5", "4", "3"));
}

TEST(SweepConvergence, FindsAPowerLawAtUnevenSteps) {
  for (const double order : {0.5, 1.0, 2.0, 4.0}) {
    std::vector<sweep::Sample> samples;
    for (const double step : {0.3, 1.0, 0.07, 0.2}) {
      samples.push_back({step, 5 - 3 * std::pow(step, order)});
    }
    const auto fit = sweep::fit_convergence(samples);
    ASSERT_TRUE(fit);
    EXPECT_NEAR(fit->order, order, 1e-6);
    EXPECT_NEAR(fit->limit, 5, 1e-6);
  }
}

TEST(SweepConvergence, ClaimsNoOrderForWhatSwingsOrGrows) {
  EXPECT_FALSE(sweep::fit_convergence({{4, 1}, {2, -0.5}, {1, 0.25}}));
  EXPECT_FALSE(sweep::fit_convergence({{4, 1}, {2, 2}, {1, 4}}));
  EXPECT_FALSE(sweep::fit_convergence({{2, 2}, {1, 1}}));
}

TEST(SweepTable, AUsersTextStaysText) {
  sweep::Outcome outcome(sweep::Plan(example("cavity"), {"source.0.amplitude=-1,2"}));
  outcome.record(0, {{"=cmd(),x", "", -3}});
  EXPECT_THAT(sweep::to_csv(outcome),
              ::testing::StartsWith("source.0.amplitude,\"'=cmd(),x\",folder,error\n-1,-3,,\n2,,,\n"));
}

}  // namespace
}  // namespace warpglass::test
