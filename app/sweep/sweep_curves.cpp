#include "app/sweep/sweep_curves.hpp"

#include <QString>

namespace warpglass {

std::vector<CurveSource> SweepCurves::sources(const sweep::Outcome& outcome,
                                              const std::filesystem::path& folder) {
  std::vector<CurveSource> all;
  const std::vector<sweep::Outcome::Row>& rows = outcome.rows();
  for (std::size_t index = 0; index < rows.size(); index += (rows.size() - 1) / maxRuns + 1) {
    const std::filesystem::path path = folder / rows[index].folder;
    if (rows[index].finished && is_stored_run(path)) {
      std::shared_ptr<const StoredRun>& run = runs_[path];
      run = run ? run : std::make_shared<const StoredRun>(path);
      all.push_back(
          {QString::fromStdString(outcome.plan().describe(index)).remove("variables.").toStdString(), run});
    }
  }
  return all;
}

}  // namespace warpglass
