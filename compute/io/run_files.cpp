#include "compute/io/run_files.hpp"

#include <list>
#include <nlohmann/json.hpp>

#include "compute/io/csv.hpp"
#include "compute/io/exr.hpp"
#include "compute/io/hdf5.hpp"
#include "compute/io/png.hpp"
#include "compute/io/scene_text.hpp"
#include "compute/io/vti.hpp"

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
    shapes[kernel] = {{"shape", use.taken.text()}, {"tuned", use.taken != use.usual}};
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

}  // namespace

void write_companions(std::list<AtomicFile>& files, const std::filesystem::path& prefix,
                      const Results& results) {
  for (const TextResult& result : results.texts) {
    files.emplace_back(prefix.string() + result.file_name).write(result.text);
  }
  for (const StreamedResult& result : results.streams) {
    files.emplace_back(prefix.string() + result.file_name).stream(result.write);
  }
  for (const Volume& volume : results.volumes) {
    write_vti(files.emplace_back(prefix.string() + volume.name + ".vti"), volume, results.datasets);
  }
  for (const LinearImage& image : results.images) {
    if (!image.on_request) {
      write_exr(files.emplace_back(prefix.string() + image.name + ".exr"), image, results.datasets);
    }
  }
}

void write_run_files(const std::filesystem::path& folder, const Run& run, const Snapshot& frame,
                     const std::vector<FrameTiming>& timings) {
  write_run_files(folder, run, run.simulation().results(), frame, timings);
}

void write_run_files(const std::filesystem::path& folder, const Run& run, const Results& results,
                     const Snapshot& frame, const std::vector<FrameTiming>& timings) {
  if (!run.queue().ranks().is_first()) {
    return;
  }
  prepare_folder(folder);
  const std::string scene_text = scene_to_toml(run.scene(), std::filesystem::absolute(folder).string());

  std::list<AtomicFile> files;
  files.emplace_back(folder / "scene.toml").write(scene_text);
  write_png(files.emplace_back(folder / "frame.png"), frame.image, scene_text);
  write_hdf5(files.emplace_back(folder / "data.h5"), results, scene_text);
  for (const Table& table : results.tables) {
    files.emplace_back(folder / (table.name + ".csv")).write(to_csv(table));
  }
  write_companions(files, folder / "", results);
  files.emplace_back(folder / "timings.csv").write(to_csv(timings));
  files.emplace_back(folder / "summary.json").write(summary_json(run, frame.notes, timings));
  for (AtomicFile& file : files) {
    file.commit();
  }
}

}  // namespace warpglass
