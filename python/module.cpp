#include "bindings.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace warpglass;
  pybind11::register_exception<InputError>(module, "InputError", PyExc_ValueError);
  pybind11::register_exception<RunError>(module, "RunError", PyExc_RuntimeError);
  module.attr("__version__") = WARPGLASS_VERSION;
  python::bind_arrays(module);
  python::bind_scene(module);
  python::bind_run(module);

  module.def(
      "gpu", [] { return gpu_info().usable ? std::optional(gpu_info().name) : std::nullopt; },
      pybind11::call_guard<pybind11::gil_scoped_release>(), "The GPU's name, or None if none is usable.");
  module.def(
      "limit_threads",
      [](int threads) {
        if (threads < 1) {
          throw InputError({}, "threads", "expected 1 or more");
        }
        limit_cpu_threads(threads);
      },
      pybind11::arg("threads"), "Limits the CPU back end for the rest of the process.");
}
