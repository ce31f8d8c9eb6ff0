#include "compute/io/data/hdf5.hpp"

#include <cerrno>
#include <optional>

#include "compute/io/data/hdf5_chunks.hpp"
#include "compute/io/data/hdf5_handle.hpp"

namespace warpglass {
namespace {

hid_t native_type(const std::vector<float>& /*values*/) {
  return H5T_NATIVE_FLOAT;
}

hid_t native_type(const std::vector<double>& /*values*/) {
  return H5T_NATIVE_DOUBLE;
}

hid_t native_type(const std::vector<std::int32_t>& /*values*/) {
  return H5T_NATIVE_INT32;
}

hid_t native_type(const std::vector<std::int64_t>& /*values*/) {
  return H5T_NATIVE_INT64;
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
           const std::vector<T>& values, bool compresses = false) {
    const std::vector<hsize_t> sides(shape.begin(), shape.end());
    const Hdf5Handle space(checked(H5Screate_simple(static_cast<int>(sides.size()), sides.data(), nullptr)));
    const Hdf5Handle layout(H5Pcreate(H5P_DATASET_CREATE));
    std::optional<ChunkGrid> chunks;
    if (compresses && sides.size() >= 3 && !values.empty()) {
      const std::vector<hsize_t> chunk(chunks.emplace(shape, sizeof(T)).chunk_shape());
      checked(H5Pset_chunk(layout, static_cast<int>(chunk.size()), chunk.data()));
      checked(H5Pset_shuffle(layout));
      checked(H5Pset_deflate(layout, 1));
    }
    Hdf5Handle dataset(
        checked(H5Dcreate2(file_, path.c_str(), native_type(values), space, links_, layout, H5P_DEFAULT)));
    if (chunks) {
      chunks->compress(
          values.data(), [&](const std::vector<hsize_t>& start, std::span<const std::uint8_t> bytes) {
            checked(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, start.data(), bytes.size(), bytes.data()));
          });
    } else if (!values.empty()) {
      checked(H5Dwrite(dataset, native_type(values), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    }
    label(dataset, "units", units);
    checked(dataset.close());
  }

  void add(const Attribute& attribute) {
    if (!exists(attribute.group)) {
      const Hdf5Handle made(
          checked(H5Gcreate2(file_, attribute.group.c_str(), links_, H5P_DEFAULT, H5P_DEFAULT)));
    }
    const Hdf5Handle group(checked(H5Gopen2(file_, attribute.group.c_str(), H5P_DEFAULT)));
    std::visit([&](const auto& value) { label(group, attribute.name.c_str(), value); }, attribute.value);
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
    const Hdf5Handle space(checked(H5Screate(H5S_SCALAR)));
    const Hdf5Handle attribute(
        checked(H5Acreate2(object, name, text_type_, space, H5P_DEFAULT, H5P_DEFAULT)));
    const char* letters = text.c_str();
    checked(H5Awrite(attribute, text_type_, static_cast<const void*>(&letters)));
  }

  template <class T>
  void label(hid_t object, const char* name, const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      label_with_numbers(object, name, H5Screate(H5S_SCALAR), &value);
    } else {
      const hsize_t count = value.size();
      label_with_numbers(object, name, H5Screate_simple(1, &count, nullptr), value.data());
    }
  }

  template <class T>
  void label_with_numbers(hid_t object, const char* name, hid_t new_space, const T* numbers) {
    const hid_t type = std::is_integral_v<T> ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE;
    const Hdf5Handle space(checked(new_space));
    const Hdf5Handle attribute(checked(H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT)));
    checked(H5Awrite(attribute, type, numbers));
  }

  bool exists(const std::string& group) const {
    return Hdf5Handle(H5Gopen2(file_, group.c_str(), H5P_DEFAULT)) >= 0;
  }

  const AtomicFile& target_;
  Hdf5Handle file_;
  Hdf5Handle links_{H5Pcreate(H5P_LINK_CREATE)};
  Hdf5Handle text_type_{H5Tcopy(H5T_C_S1)};
};

}  // namespace

void write_hdf5(const AtomicFile& file, const Results& results, const std::string& scene_text) {
  const auto lock = use_hdf5();
  errno = 0;

  Writer writer(file);
  writer.label_root("scene", scene_text);
  for (const Dataset& dataset : results.datasets) {
    std::visit(
        [&](const auto& values) {
          writer.add(dataset.path, dataset.units, dataset.shape, values, dataset.compresses);
        },
        dataset.values);
  }
  for (const Table& table : results.tables) {
    for (const Column& column : table.columns) {
      writer.add("/" + table.name + "/" + column.name, column.units, {column.values.size()}, column.values);
    }
  }
  for (const Attribute& attribute : results.attributes) {
    writer.add(attribute);
  }
  writer.close();
}

}  // namespace warpglass
