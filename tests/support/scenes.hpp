#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "compute/core/run/run.hpp"

#define SKIP_WITHOUT_GPU()                                         \
  if (!::warpglass::gpu_info().usable) {                           \
    GTEST_SKIP() << "no GPU: " << ::warpglass::gpu_info().why_not; \
  }

/// Declares a suite whose TEST_Ps run once on each back end.
#define BACKEND_SUITE(Suite)                                                          \
  struct Suite : ::warpglass::test::OnEachBackend {};                                 \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::Values(Backend::cpu, Backend::cuda), \
                           ::warpglass::test::backend_label)

namespace warpglass::test {

using Overrides = std::vector<std::string>;

class OnEachBackend : public ::testing::TestWithParam<Backend> {
 protected:
  void SetUp() override;
};

std::string backend_label(const ::testing::TestParamInfo<Backend>& info);

/// A scene from its tables' TOML, named "test.toml". Two lines are put before them.
Scene scene_of(const std::string& simulation, const std::string& tables, const Overrides& overrides = {});
Scene example(const std::string& name, const Overrides& overrides = {});

/// The message that refuses a scene, or "accepted".
std::string refusal(const std::string& simulation, const std::string& tables,
                    const Overrides& overrides = {});

/// What a run leaves when it has ended.
struct Outcome {
  Results results;
  std::vector<std::string> warnings;

  std::vector<double> dataset(const std::string& path) const;
  std::vector<Vec3d> vectors(const std::string& path) const;
  std::vector<double> column(const std::string& table, const std::string& name) const;
};

Outcome finish(const Scene& scene, Backend backend);

/// ‖actual − expected‖ / ‖expected‖, or infinity if their sizes differ.
double relative_rms(const std::vector<double>& actual, const std::vector<double>& expected);

}  // namespace warpglass::test
