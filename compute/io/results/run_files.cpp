#include "compute/io/results/run_files.hpp"

#include <nlohmann/json.hpp>

#include "compute/core/capabilities/file_support.hpp"
#include "compute/io/data/csv.hpp"
#include "compute/io/data/hdf5.hpp"
#include "compute/io/data/vti.hpp"
#include "compute/io/image/exr.hpp"
#include "compute/io/image/png.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"

namespace warpglass {
namespace {

std::string summary_json(const Run& run, const FrameNotes& notes, const std::vector<FrameTiming>& timings) {
  using Json = nlohmann::ordered_json;
  Json stages = Json::array();
  for (const StageSummary& stage : summarize(timings)) {
    stages.push_back({{"name", stage.total.name},
                      {"frames", stage.frames},
                      {"total_ms", stage.total.milliseconds},
                      {"median_ms", stage.median_milliseconds},
                      {"p99_ms", stage.p99_milliseconds},
                      {"bytes", stage.total.bytes},
                      {"flops", stage.total.flops}});
  }
  Json shapes = Json::object();
  for (const auto& [kernel, use] : run.queue().shapes().uses()) {
    shapes[kernel] = {{"shape", use.taken.text()}, {"tuned", use.taken != use.default_shape}};
  }
  Json frame{{"caption", notes.caption}};
  if (const auto& bar = notes.color_bar) {
    frame["color_bar"] = {{"label", bar->label}, {"low", bar->low}, {"high", bar->high}};
  }
  const Json summary{{"simulation", run.scene().type().name},
                     {"backend", backend_name(run.queue().backend())},
                     {"device", device_name(run.queue().backend())},
                     {"threads", cpu_threads()},
                     {"ranks", run.queue().ranks().count()},
                     {"steps", run.progress().steps},
                     {"seconds", run.seconds()},
                     {"rate", run.rate()},
                     {"rate_unit", run.scene().type().rate_unit},
                     {"warnings", run.warnings()},
                     {"stages", stages},
                     {"launch_shapes", shapes},
                     {"frame", frame}};
  // A warning may name a file whose name is not UTF-8.
  return summary.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// Whether a run is of the folder's scene.toml as its user has edited it. That file then stays as it is.
bool runs_edited_scene_of(const std::filesystem::path& folder, const Scene& scene) {
  const std::filesystem::path file = folder / "scene.toml";
  if (!scene.file || !stamp_of(file).is_same_file(stamp_of(scene.file->path))) {
    return false;
  }
  const auto earlier = read_results_manifest(folder);
  if (!earlier || (earlier->files.contains("scene.toml") && earlier->files.at("scene.toml").matches(file))) {
    return false;
  }
  return !has_changed_on_disk(*scene.file) && scene_in(*scene.file) == scene;
}

}  // namespace

std::vector<FilePattern> run_file_patterns(const Scene& scene) {
  std::vector<FilePattern> files{{"data.h5"}, {"scene.toml"}, {"frame.png"}, {"timings.csv"}};
  const ResultFiles own = file_support_of(scene.type()).result_files(scene);
  files.insert(files.end(), own.tables.begin(), own.tables.end());
  files.insert(files.end(), own.companions.begin(), own.companions.end());
  return files;
}

OutputPlan plan_for_run(const std::filesystem::path& folder, const Run& run) {
  OutputPlan plan{JobKind::run, folder, run_file_patterns(run.scene()), run.scene().source, run.inputs()};
  if (runs_edited_scene_of(folder, run.scene())) {
    std::erase_if(plan.files, [](const FilePattern& file) { return file.name == "scene.toml"; });
  }
  return plan;
}

void add_companions(FileBatch& files, const std::string& prefix, const Results& results, bool is_export) {
  for (const TextResult& result : results.texts) {
    files.add(prefix + result.file_name).write(result.text);
  }
  for (const StreamedResult& result : results.streams) {
    files.add(prefix + result.file_name).stream(result.write);
  }
  for (const Volume& volume : results.volumes) {
    if (is_export || !volume.on_request) {
      write_vti(files.add(prefix + volume.name + (volume.is_regular() ? ".vti" : ".vtr")), volume,
                results.datasets);
    }
  }
  for (const LinearImage& image : results.images) {
    if (!image.on_request) {
      write_exr(files.add(prefix + image.name + ".exr"), image, results.datasets);
    }
  }
}

void add_run_files(FileBatch& files, const Run& run, const Results& results, const Snapshot& frame,
                   std::vector<FrameTiming> timings) {
  const Stopwatch clock;
  const std::string scene_text = scene_to_toml(run.scene(), std::filesystem::absolute(files.folder()));
  if (!runs_edited_scene_of(files.folder(), run.scene())) {
    files.add("scene.toml").write(scene_text);
  }
  write_png(files.add("frame.png"), frame.image, scene_text);
  write_hdf5(files.add("data.h5"), results, scene_text);
  for (const Table& table : results.tables) {
    files.add(table.name + ".csv").write(to_csv(table));
  }
  add_companions(files, "", results, false);
  files.flush();
  if (!timings.empty()) {
    timings.back().add(host_stage("output", 1e3 * clock.seconds()));
  }
  files.add("timings.csv").write(to_csv(timings));
  files.summary = summary_json(run, frame.notes, timings);
}

void write_run_files(const std::filesystem::path& folder, const Run& run, const Snapshot& frame,
                     const std::vector<FrameTiming>& timings) {
  std::vector<FrameTiming> all = timings;
  const Results results = run.results(all);
  if (run.queue().ranks().is_first()) {
    OutputSet(plan_for_run(folder, run))
        .write([&](FileBatch& files) { add_run_files(files, run, results, frame, all); },
               OutputSet::Rescue::rewrite);
  }
}

}  // namespace warpglass
