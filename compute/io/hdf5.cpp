#include "compute/io/hdf5.hpp"

#include <hdf5.h>

#include <cerrno>
#include <utility>

namespace warpglass {
namespace {

class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { close(); }

  operator hid_t() const { return id_; }

  /// Negative if it failed, as closing a file does when its last writes do.
  int close() { return id_ < 0 ? 0 : H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)); }

 private:
  hid_t id_;
};

hid_t native_type(const std::vector<float>& /*values*/) {
  return H5T_NATIVE_FLOAT;
}

hid_t native_type(const std::vector<double>& /*values*/) {
  return H5T_NATIVE_DOUBLE;
}

hid_t native_type(const std::vector<std::int32_t>& /*values*/) {
  return H5T_NATIVE_INT32;
}

class Writer {
 public:
  explicit Writer(const AtomicFile& target)
      : target_(target),
        file_(checked(H5Fcreate(target.temporary().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT))) {
    checked(H5Pset_create_intermediate_group(links_, 1));
    checked(H5Pset_char_encoding(links_, H5T_CSET_UTF8));
    checked(H5Tset_size(text_type_, H5T_VARIABLE));
    checked(H5Tset_cset(text_type_, H5T_CSET_UTF8));
  }

  void label_root(const char* name, const std::string& text) { label(file_, name, text); }

  template <class T>
  void add(const std::string& path, const std::string& units, const std::vector<std::size_t>& shape,
           const std::vector<T>& values) {
    const std::vector<hsize_t> sides(shape.begin(), shape.end());
    const Handle space(checked(H5Screate_simple(static_cast<int>(sides.size()), sides.data(), nullptr)));
    Handle dataset(checked(
        H5Dcreate2(file_, path.c_str(), native_type(values), space, links_, H5P_DEFAULT, H5P_DEFAULT)));
    if (!values.empty()) {
      checked(H5Dwrite(dataset, native_type(values), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    }
    label(dataset, "units", units);
    checked(dataset.close());
  }

  void close() { checked(file_.close()); }

 private:
  hid_t checked(hid_t status) const {
    if (status < 0) {
      target_.fail_with_errno();
    }
    return status;
  }

  void label(hid_t object, const char* name, const std::string& text) {
    const Handle space(checked(H5Screate(H5S_SCALAR)));
    const Handle attribute(checked(H5Acreate2(object, name, text_type_, space, H5P_DEFAULT, H5P_DEFAULT)));
    const char* letters = text.c_str();
    checked(H5Awrite(attribute, text_type_, static_cast<const void*>(&letters)));
  }

  const AtomicFile& target_;
  Handle file_;
  Handle links_{H5Pcreate(H5P_LINK_CREATE)};
  Handle text_type_{H5Tcopy(H5T_C_S1)};
};

}  // namespace

void write_hdf5(const AtomicFile& file, const Results& results, const std::string& scene_text) {
  // After a failed close, as on a full disk, the library's own exit handler would crash on that file.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  errno = 0;

  Writer writer(file);
  writer.label_root("scene", scene_text);
  for (const Dataset& dataset : results.datasets) {
    std::visit([&](const auto& values) { writer.add(dataset.path, dataset.units, dataset.shape, values); },
               dataset.values);
  }
  for (const Table& table : results.tables) {
    for (const Column& column : table.columns) {
      writer.add("/" + table.name + "/" + column.name, column.units, {column.values.size()}, column.values);
    }
  }
  writer.close();
}

}  // namespace warpglass
