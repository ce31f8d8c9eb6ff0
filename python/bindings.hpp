#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <warpglass/warpglass.hpp>

namespace warpglass::python {

namespace py = pybind11;

/// An array in a simulation's own memory, which `owner` keeps alive.
struct LiveArray {
  ArrayView view;
  Backend backend = Backend::cpu;
  std::shared_ptr<const void> owner;
};

/// These move the values into NumPy arrays without copying.
py::object to_numpy(Dataset dataset);
py::object to_numpy(Image image);

void bind_arrays(py::module_& module);
void bind_scene(py::module_& module);
void bind_run(py::module_& module);

}  // namespace warpglass::python
