#include <dlpack/dlpack.h>
#include <pybind11/numpy.h>

#include "bindings.hpp"

namespace warpglass::python {
namespace {

constexpr const char* unused_capsule = "dltensor";

template <class Element, class T>
py::object owning_array(std::vector<T> values, const std::vector<std::size_t>& shape) {
  auto held = std::make_unique<std::vector<T>>(std::move(values));
  const py::capsule owner(held.get(), [](void* vector) { delete static_cast<std::vector<T>*>(vector); });
  return py::array_t<Element>(shape, reinterpret_cast<const Element*>(held.release()->data()), owner);
}

DLDevice device_of(const LiveArray& array) {
  return array.backend == Backend::cuda ? DLDevice{kDLCUDA, gpu_info().number} : DLDevice{kDLCPU, 0};
}

std::pair<int, int> device_pair(const LiveArray& array) {
  return {device_of(array).device_type, device_of(array).device_id};
}

struct Loan {
  LiveArray array;
  DLManagedTensor tensor{};
};

py::capsule lend(const LiveArray& array) {
  auto loan = std::make_unique<Loan>(Loan{array});
  ArrayView& view = loan->array.view;
  std::visit(
      [&]<class T>(const T* data) {
        const std::uint8_t code = std::is_floating_point_v<T> ? kDLFloat : kDLInt;
        loan->tensor.dl_tensor = {.data = const_cast<T*>(data),
                                  .device = device_of(array),
                                  .ndim = static_cast<int>(view.shape.size()),
                                  .dtype = {code, 8 * sizeof(T), 1},
                                  .shape = view.shape.data(),
                                  .strides = view.strides.data()};
      },
      view.data);
  loan->tensor.manager_ctx = loan.get();
  loan->tensor.deleter = [](DLManagedTensor* tensor) { delete static_cast<Loan*>(tensor->manager_ctx); };

  // A DLPack consumer renames the capsule, and then calls the deleter itself.
  return py::capsule(&loan.release()->tensor, unused_capsule, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, unused_capsule) != 0) {
      auto* tensor = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, unused_capsule));
      tensor->deleter(tensor);
    }
  });
}

}  // namespace

py::object to_numpy(Dataset dataset) {
  return std::visit(
      [&]<class T>(std::vector<T>& values) { return owning_array<T>(std::move(values), dataset.shape); },
      dataset.values);
}

py::object to_numpy(Image image) {
  return owning_array<std::uint8_t>(
      std::move(image.pixels),
      {static_cast<std::size_t>(image.height), static_cast<std::size_t>(image.width), sizeof(Rgba)});
}

void bind_arrays(py::module_& module) {
  py::class_<LiveArray>(
      module, "LiveArray",
      "An array where the simulation keeps it. Pass it to a from_dlpack function, which does not copy. "
      "Its values are current until the run goes on.")
      .def_property_readonly("shape",
                             [](const LiveArray& array) { return py::tuple(py::cast(array.view.shape)); })
      .def("__dlpack_device__", device_pair)
      .def(
          "__dlpack__",
          // The run's work is finished, so any stream may read at once.
          [](const LiveArray& array, const py::object& /*stream*/, const py::object& /*max_version*/,
             std::optional<std::pair<int, int>> device, std::optional<bool> copy) {
            if (copy == true || (device && *device != device_pair(array))) {
              throw py::buffer_error("a LiveArray is only lent where it is; Run.results gives copies");
            }
            return lend(array);
          },
          py::kw_only(), py::arg("stream") = py::none(), py::arg("max_version") = py::none(),
          py::arg("dl_device") = py::none(), py::arg("copy") = py::none());
}

}  // namespace warpglass::python
