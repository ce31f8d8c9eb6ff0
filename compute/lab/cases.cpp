#include "compute/lab/cases.hpp"

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/lab/cases/cloth_force.hpp"
#include "compute/lab/cases/fdtd_update.hpp"
#include "compute/lab/cases/mandelbrot.hpp"
#include "compute/lab/cases/path_tracer.hpp"
#include "compute/lab/cases/recorded_figures.hpp"
#include "compute/lab/cases/sdf.hpp"
#include "compute/lab/cases/spheres.hpp"

namespace warpglass::lab {
namespace {

/// A quick check runs smaller cases than were recorded.
bool shows_recorded_figures(const Workbench& bench) {
  return !gpu_info().usable && !bench.options().quick;
}

}  // namespace

const std::vector<CaseType>& case_types() {
  static const std::vector<CaseType> types{
      {"mandelbrot",
       "A Mandelbrot set runs only three times faster on my GPU than with SSE. Should it not be more? Would "
       "branchless code help?",
       mandelbrot::measure},
      {"fdtd-update",
       "My FDTD update keeps a float3 and a tissue index in each cell. Why does the CUDA port run at a third "
       "of the shader's speed?",
       fdtd_update::measure},
      {"cloth-force",
       "I moved my cloth's external forces to the GPU, and it became slower than the CPU alone. Textures did "
       "not help. Why?",
       cloth_force::measure},
      {"spheres", "My ray tracer of spheres takes 15 ms a frame at 800×600. Is divergence the cause?",
       spheres::measure},
      {"sdf", "Why is my CUDA ray marcher a hundred times slower than the same code as a fragment shader?",
       sdf::measure},
      {"path-tracer",
       "My path tracer is one large kernel. Would persistent threads or a wavefront be faster?",
       path_tracer::measure},
  };
  return types;
}

std::vector<std::string> case_names() {
  std::vector<std::string> names(case_types().size());
  std::transform(case_types().begin(), case_types().end(), names.begin(),
                 [](const CaseType& type) { return type.name; });
  return names;
}

const CaseType* find_case_type(std::string_view name) {
  const auto& types = case_types();
  const auto found = std::find_if(types.begin(), types.end(),
                                  [&](const CaseType& type) { return type.name == lower_case(name); });
  return found == types.end() ? nullptr : &*found;
}

Case run_case(const CaseType& type, Workbench& bench) {
  Case result{type.name, type.question};
  type.measure(bench, result);
  if (shows_recorded_figures(bench)) {
    add_recorded_figures(result);
  }
  return result;
}

Report begin_report(Workbench& bench) {
  bench.options().announce("the limits");
  const Backend best = gpu_info().usable ? Backend::cuda : Backend::cpu;
  Report report{device_name(best), {bench.limits(best)}, bench.options().cold, {}, bench.options().quick};
  if (best != Backend::cpu) {
    report.limits.push_back(bench.limits(Backend::cpu));
  }
  if (shows_recorded_figures(bench)) {
    report.recorded_limits = recorded_limits();
  }
  return report;
}

}  // namespace warpglass::lab
