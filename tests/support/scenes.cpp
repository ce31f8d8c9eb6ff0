#include "tests/support/scenes.hpp"

#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"

namespace warpglass::test {
namespace {

Scene overridden(Scene scene, const Overrides& overrides) {
  for (const std::string& assignment : overrides) {
    apply_override(scene, assignment);
  }
  return scene;
}

}  // namespace

void OnEachBackend::SetUp() {
  if (GetParam() == Backend::cuda) {
    SKIP_WITHOUT_GPU();
  }
}

std::string backend_label(const ::testing::TestParamInfo<Backend>& info) {
  return std::string(backend_name(info.param));
}

Scene scene_of(const std::string& simulation, const std::string& tables, const Overrides& overrides) {
  return overridden(parse_scene("format = 1\nsimulation = \"" + simulation + "\"\n" + tables, "test.toml"),
                    overrides);
}

Scene example(const std::string& name, const Overrides& overrides) {
  return overridden(load_example(name), overrides);
}

std::string refusal(const std::string& simulation, const std::string& tables, const Overrides& overrides) {
  try {
    const Run run(scene_of(simulation, tables, overrides), Backend::cpu);
    return "accepted";
  } catch (const InputError& error) {
    return error.what();
  }
}

std::vector<double> Outcome::dataset(const std::string& path) const {
  for (const Dataset& each : results.datasets) {
    if (each.path == path) {
      return std::visit([](const auto& values) { return std::vector<double>(values.begin(), values.end()); },
                        each.values);
    }
  }
  throw std::runtime_error("no dataset " + path);
}

std::vector<Vec3d> Outcome::vectors(const std::string& path) const {
  const std::vector<double> flat = dataset(path);
  std::vector<Vec3d> all;
  for (std::size_t i = 0; i < flat.size(); i += 3) {
    all.push_back({flat[i], flat[i + 1], flat[i + 2]});
  }
  return all;
}

std::vector<double> Outcome::column(const std::string& table, const std::string& name) const {
  for (const Table& each : results.tables) {
    for (const Column& candidate : each.columns) {
      if (each.name == table && candidate.name == name) {
        return candidate.values;
      }
    }
  }
  throw std::runtime_error("no column " + name + " in " + table);
}

Outcome finish(const Scene& scene, Backend backend) {
  Run run(scene, backend);
  run.advance_to(all_steps, [&](double /*fraction*/) { run.queue().take_frames(); });
  return {run.simulation().results(), run.warnings()};
}

double relative_rms(const std::vector<double>& actual, const std::vector<double>& expected) {
  if (actual.size() != expected.size()) {
    return std::numeric_limits<double>::infinity();
  }
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    error += square(actual[i] - expected[i]);
    size += square(expected[i]);
  }
  return std::sqrt(error / size);
}

}  // namespace warpglass::test
