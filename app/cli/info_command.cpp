#include <fmt/format.h>

#include <QProcess>

#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/own_program.hpp"
#include "app/window/gl_setup.hpp"
#include "compute/core/simulation.hpp"
#include "compute/core/text.hpp"
#include "compute/lab/limits/measure_limits.hpp"
#include "compute/lab/report/json.hpp"
#include "compute/lab/report/text.hpp"

namespace warpglass {
namespace {

struct Display {
  std::string renderer;
  std::string whyNoInterop;
};

Display probeDisplay() {
  if (!hasDisplay()) {
    return {.whyNoInterop = gpu_info().usable ? "there is no display" : gpu_info().why_not};
  }
  constexpr int patienceMilliseconds = 20'000;
  QProcess probe;
  startOwnProgram(probe, {probeDisplayName});
  if (!probe.waitForFinished(patienceMilliseconds) || probe.exitStatus() != QProcess::NormalExit ||
      probe.exitCode() != 0) {
    return {.whyNoInterop = "the display could not be opened with OpenGL 3.3"};
  }
  Display display;
  display.renderer = probe.readLine().trimmed().toStdString();
  display.whyNoInterop = probe.readLine().trimmed().toStdString();
  return display;
}

void printInfoAsJson(const CpuInfo& cpu, const GpuInfo& gpu, const Display& display,
                     const std::vector<Limits>& limits) {
  using Json = nlohmann::ordered_json;
  const auto textOrNull = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json simulations = Json::array();
  for (const SimulationType* type : simulation_types()) {
    simulations.push_back(type->name);
  }
  Json cuda{{"built", built_with_cuda}, {"available", gpu.usable}, {"reason", textOrNull(gpu.why_not)}};
  if (gpu.usable) {
    cuda.update({{"name", gpu.name},
                 {"compute_capability", gpu.capability / 10.0},
                 {"multiprocessors", gpu.multiprocessors},
                 {"memory_bytes", static_cast<std::int64_t>(gpu.memory_bytes)}});
  }
  const Json info{{"version", WARPGLASS_VERSION},
                  {"simulations", simulations},
                  {"cpu",
                   {{"name", cpu.name},
                    {"threads", cpu.threads},
                    {"vectors", cpu.vectors},
                    {"memory_bytes", static_cast<std::int64_t>(cpu.memory_bytes)}}},
                  {"cuda", cuda},
                  {"limits", Json::parse(lab::limits_to_json(limits))},
                  {"interop",
                   {{"available", display.whyNoInterop.empty()},
                    {"reason", textOrNull(display.whyNoInterop)},
                    {"renderer", textOrNull(display.renderer)}}}};
  fmt::print("{}\n", info.dump(2, ' ', false, Json::error_handler_t::replace));
}

void printInfoAsText(const CpuInfo& cpu, const GpuInfo& gpu, const Display& display,
                     const std::vector<Limits>& limits) {
  fmt::print("Warpglass {}\n", WARPGLASS_VERSION);
  fmt::print("CPU:      {}, {} threads, {}, {}\n", cpu.name, cpu.threads, cpu.vectors,
             with_prefix(cpu.memory_bytes, "B"));
  if (gpu.usable) {
    fmt::print("GPU:      {}, sm_{}, {} multiprocessors, {}\n", gpu.name, gpu.capability, gpu.multiprocessors,
               with_prefix(gpu.memory_bytes, "B"));
  } else {
    fmt::print("GPU:      none; {}\n", gpu.why_not);
  }
  fmt::print("OpenGL:   {}\n", display.renderer.empty() ? "none" : display.renderer);
  fmt::print("Interop:  {}\n", display.whyNoInterop.empty() ? "on" : "off; " + display.whyNoInterop);
  for (const Limits& each : limits) {
    fmt::print("\nMeasured limits of {}", lab::limits_text(each));
  }
}

}  // namespace

void infoCommand(bool json, bool measureAgain) {
  const auto limitsOf = measureAgain ? lab::measure_limits : lab::device_limits;
  std::vector<Limits> limits{limitsOf(Backend::cpu)};
  if (gpu_info().usable) {
    limits.push_back(limitsOf(Backend::cuda));
  }
  (json ? printInfoAsJson : printInfoAsText)(cpu_info(), gpu_info(), probeDisplay(), limits);
}

}  // namespace warpglass
