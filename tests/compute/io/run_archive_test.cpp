#include "compute/io/results/run_archive.hpp"

#include <gmock/gmock.h>

#include "compute/io/results/stored_run.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

Scene short_cavity() {
  return example("cavity", {"grid.cell=0.01", "time.duration=2e-9"});
}

void keep_finished(const RunArchive& archive, const Scene& scene) {
  Run run(scene, Backend::cpu);
  run.advance_to();
  RunKeeper(run, {}).keep_results(archive);
}

TEST(RunArchive, TheOldestUnnamedRunsGoWhenTheBudgetIsSpent) {
  const ScratchFolder folder;
  const RunArchive roomy(folder.path(), 1e9);
  keep_finished(roomy, short_cavity());
  RunArchive::rename(roomy.list().at(0), "first");
  const RunArchive archive(folder.path(), 3.5 * roomy.bytes_used());
  for (int run = 2; run <= 6; ++run) {
    keep_finished(archive, short_cavity());
  }
  std::vector<std::string> labels;
  for (const KeptRun& run : archive.list()) {
    labels.push_back(run.label());
  }
  EXPECT_THAT(labels, ::testing::ElementsAre("Run 6", "Run 5", "first"));
  EXPECT_LE(archive.bytes_used(), archive.budget());
}

TEST(RunArchive, ARunThatWasCutOffEndsAsIfItNeverWas) {
  const ScratchFolder folder;
  const RunArchive archive(folder.path(), 1e9);
  {
    warpglass::Run run(short_cavity(), Backend::cpu);
    RunKeeper keeper(run, {}, 0);
    run.advance_to(40);
    ASSERT_TRUE(keeper.keep_checkpoint(archive, false));
  }
  const KeptRun unfinished = archive.list().at(0);
  EXPECT_TRUE(unfinished.has_checkpoint());
  warpglass::Run run(unfinished.scene(), Backend::cpu);
  RunKeeper keeper(run, {});
  keeper.resume(unfinished);
  EXPECT_EQ(run.progress().steps, 40);
  run.advance_to();
  keeper.keep_results(archive);

  ASSERT_EQ(archive.list().size(), 1);
  EXPECT_FALSE(archive.list().at(0).has_checkpoint());
  EXPECT_EQ(read_dataset(keeper.folder() / "data.h5", "/corner/ez").values,
            finish(short_cavity(), Backend::cpu).column("corner", "ez"));
}

TEST(StoredRun, ShowsThePlotsThatTheRunningSimulationShowed) {
  for (const Scene& scene :
       {short_cavity(), example("drape", {"body.0.vertices=[7, 7]", "time.duration=0.1"}),
        example("tissue", {"grid.cell=0.008", "time.duration=2e-9"})}) {
    const ScratchFolder folder;
    warpglass::Run run(scene, Backend::cpu);
    run.advance_to();
    RunKeeper keeper(run, {});
    keeper.keep_results({folder.path(), 1e9});
    const StoredRun stored(keeper.folder());
    ASSERT_FALSE(stored.plot_titles().empty());
    const std::vector<std::string> titles = run.simulation().plot_titles();
    for (std::size_t index = 0; index < titles.size(); ++index) {
      const Plot* plot = stored.plot(titles[index]);
      ASSERT_NE(plot, nullptr) << titles[index];
      const std::vector<double> live = run.simulation().plot(index).series.at(0).values;
      if (plot->series.at(0).values == live) {
        continue;
      }
      // The live and the stored spectrum decimate the probe's trace by different strides.
      EXPECT_LT(relative_rms(plot->series.at(0).values, live),
                titles[index].ends_with("spectrum") ? 1e-2 : 1e-6)
          << titles[index];
    }
  }
}

}  // namespace
}  // namespace warpglass::test
