#include "compute/io/data/voxel_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <functional>
#include <span>

#include "compute/core/device/devices.hpp"
#include "compute/core/text.hpp"
#include "compute/io/data/hdf5_handle.hpp"
#include "compute/io/file_cache.hpp"

namespace warpglass {
namespace {

/// The layout of a raw array of labels, in NumPy's terms.
struct FlatLayout {
  Vec3d counts;
  char kind = 'u';
  int bytes = 1;
  bool big_endian = false;
  bool x_fastest = false;
  std::size_t offset = 0;
};

template <class T>
void widen(const std::vector<char>& bytes, std::vector<double>& values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    T value;
    std::memcpy(&value, &bytes[i * sizeof(T)], sizeof(T));
    values[i] = static_cast<double>(value);
  }
}

/// The function that converts labels of a NumPy type to doubles, or null if the type cannot hold labels.
auto widener(char kind, int bytes) -> void (*)(const std::vector<char>&, std::vector<double>&) {
  const bool is_signed = kind == 'i';
  if (kind == 'f') {
    return bytes == 4 ? widen<float> : (bytes == 8 ? widen<double> : nullptr);
  }
  switch (kind == 'u' || kind == 'b' || is_signed ? bytes : 0) {
    case 1:
      return is_signed ? widen<std::int8_t> : widen<std::uint8_t>;
    case 2:
      return is_signed ? widen<std::int16_t> : widen<std::uint16_t>;
    case 4:
      return is_signed ? widen<std::int32_t> : widen<std::uint32_t>;
    case 8:
      return is_signed ? widen<std::int64_t> : widen<std::uint64_t>;
    default:
      return nullptr;
  }
}

class VoxelReader {
 public:
  VoxelReader(std::string path, VoxelFormat format) : path_(std::move(path)), format_(std::move(format)) {}

  Voxels read() const {
    std::ifstream file(path_, std::ios::binary);
    std::string start(12, '\0');
    if (!file.is_open()) {
      refuse("could not be read: " + std::generic_category().message(errno));
    }
    file.read(start.data(), std::ssize(start));
    if (start.starts_with("\x93NUMPY")) {
      return read_flat(npy_layout(start));
    }
    if (const auto lock = use_hdf5(); H5Fis_hdf5(path_.c_str()) > 0) {
      return read_hdf5();
    }
    if (max_component(-format_.raw_counts) == 0) {
      refuse("this is neither HDF5 nor .npy. For a raw file, give its dimensions");
    }
    return read_flat({.counts = format_.raw_counts.as<double>(),
                      .bytes = format_.raw_bytes,
                      .x_fastest = format_.raw_x_fastest});
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const { throw InputError({path_}, "", cause); }

  FlatLayout npy_layout(const std::string& start) const {
    constexpr std::size_t longest_header = 65536;
    const std::size_t before = start[6] == 1 ? 10 : 12;
    std::uint32_t length = 0;
    std::memcpy(&length, &start[8], before - 8);
    std::string header(std::min<std::size_t>(length, longest_header), '\0');
    std::ifstream(path_, std::ios::binary)
        .seekg(static_cast<std::streamoff>(before))
        .read(header.data(), std::ssize(header));
    std::erase_if(header, [](char letter) {
      return letter == ' ' || letter == '\'' || letter == '"' || letter == 'L';
    });

    const auto field = [&](const std::string& key, const char* ends) {
      const std::size_t found = header.find(key);
      if (found == std::string::npos) {
        refuse("its header is damaged: it has no " + key.substr(0, key.find(':')));
      }
      const std::size_t first = found + key.size();
      return header.substr(first, header.find_first_of(ends, first) - first);
    };
    const std::string type = field("descr:", ",}") + "  ";
    FlatLayout layout{.kind = type[1],
                      .bytes = static_cast<int>(clamped(parse_number(type.substr(2)).value_or(0), 0.0, 99.0)),
                      .big_endian = type[0] == '>',
                      .x_fastest = field("fortran_order:", ",}") == "True",
                      .offset = before + length};
    if (widener(layout.kind, layout.bytes) == nullptr) {
      refuse(fmt::format("it holds {}, and labels are whole numbers", in_quotes(trimmed(type))));
    }
    std::string shape = field("shape:(", ")");
    std::replace(shape.begin(), shape.end(), ',', '\n');
    const std::vector<std::string_view> sides = lines_of(shape);
    if (sides.size() != 3) {
      refuse(fmt::format("its array has {} dimensions, and a voxel model has 3", sides.size()));
    }
    for (int axis = 0; axis < 3; ++axis) {
      layout.counts[axis] = std::floor(parse_number(sides[axis]).value_or(0));
    }
    return layout;
  }

  Voxels read_flat(const FlatLayout& layout) const {
    const double expected = static_cast<double>(layout.offset) +
                            layout.bytes * layout.counts.x * layout.counts.y * layout.counts.z;
    if (const auto size = static_cast<double>(size_of_input(path_)); size != expected) {
      refuse(fmt::format(
          "{:.0f}×{:.0f}×{:.0f} labels of {} bytes make a file of {:.0f} bytes, and this one has {:.0f}",
          layout.counts.x, layout.counts.y, layout.counts.z, layout.bytes, expected, size));
    }
    std::ifstream file(path_, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(layout.offset));
    std::vector<char> bytes;
    return gather(layout.counts, layout.x_fastest, 1, [&](int /*first*/, std::vector<double>& values) {
      bytes.resize(values.size() * layout.bytes);
      if (!file.read(bytes.data(), std::ssize(bytes))) {
        refuse("could not be read to its end");
      }
      for (auto value = bytes.begin(); layout.big_endian && value != bytes.end(); value += layout.bytes) {
        std::reverse(value, value + layout.bytes);
      }
      widener(layout.kind, layout.bytes)(bytes, values);
    });
  }

  static std::vector<std::string> volumes_in(hid_t file) {
    std::vector<std::string> names;
    const auto note = [](hid_t root, const char* name, const H5L_info_t* link, void* found) -> herr_t {
      const Hdf5Handle dataset(link->type == H5L_TYPE_HARD ? H5Dopen2(root, name, H5P_DEFAULT)
                                                           : H5I_INVALID_HID);
      if (dataset >= 0 && H5Sget_simple_extent_ndims(Hdf5Handle(H5Dget_space(dataset))) == 3) {
        static_cast<std::vector<std::string>*>(found)->emplace_back(name);
      }
      return 0;
    };
    H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &names);
    return names;
  }

  std::string choose_dataset(hid_t file) const {
    const std::vector<std::string> names = volumes_in(file);
    std::string name = format_.dataset.substr(format_.dataset.starts_with('/') ? 1 : 0);
    if (names.empty()) {
      refuse("it has no dataset of three dimensions");
    }
    if (name.empty() && names.size() > 1) {
      refuse(
          fmt::format("it has several volumes: {}. Name one with the key dataset", fmt::join(names, ", ")));
    }
    if (!name.empty() && std::find(names.begin(), names.end(), name) == names.end()) {
      refuse(fmt::format("it has no volume named {}. {}", in_quotes(name), suggestion(name, names)));
    }
    return name.empty() ? names.front() : name;
  }

  Voxels read_hdf5() const {
    const Hdf5Handle file(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    if (file < 0) {
      refuse("this HDF5 file is damaged or cut short");
    }
    const int extra = format_.component >= 0 ? 1 : 0;
    const std::string name = extra == 0 ? choose_dataset(file) : format_.dataset;
    const Hdf5Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    const Hdf5Handle space(H5Dget_space(dataset));
    if (H5Sget_simple_extent_ndims(space) != 3 + extra) {
      refuse(fmt::format("it has no dataset {} of four dimensions", in_quotes(name)));
    }
    std::array<hsize_t, 4> all_sides{};
    H5Sget_simple_extent_dims(space, all_sides.data(), nullptr);
    const std::span sides = std::span(all_sides).subspan(extra);

    // Read whole HDF5 chunks at a time, so that none is decompressed twice.
    std::array<hsize_t, 4> chunk{1, 1, 1, 1};
    H5Pget_chunk(Hdf5Handle(H5Dget_create_plist(dataset)), 3 + extra, chunk.data());
    const int planes = static_cast<int>(clamped<hsize_t>(chunk.at(extra), 1, 64));
    return gather(Vector3<hsize_t>{sides[0], sides[1], sides[2]}.as<double>(), false, planes,
                  [&](int first, std::vector<double>& values) {
                    const std::array<hsize_t, 4> start{static_cast<hsize_t>(extra * format_.component),
                                                       static_cast<hsize_t>(first), 0, 0};
                    const std::array<hsize_t, 4> count{1, values.size() / (sides[1] * sides[2]), sides[1],
                                                       sides[2]};
                    const Hdf5Handle memory(H5Screate_simple(3, &count[1], nullptr));
                    H5Sselect_hyperslab(space, H5S_SELECT_SET, &start.at(1 - extra), nullptr,
                                        &count.at(1 - extra), nullptr);
                    if (H5Dread(dataset, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, values.data()) < 0) {
                      refuse(fmt::format("its dataset {} could not be read as numbers", in_quotes(name)));
                    }
                  });
  }

  Vec3i checked_counts(Vec3d counts, int planes) const {
    const double total = counts.x * counts.y * counts.z;
    const double bytes = 2 * total + 2 * sizeof(double) * planes * std::max(counts.x, counts.z) * counts.y;
    const std::string size = fmt::format("{:.0f}×{:.0f}×{:.0f} voxels", counts.x, counts.y, counts.z);
    if (!(max_component(-counts) <= -1) || max_component(counts) > 1e6 || total > max_voxels) {
      refuse(fmt::format("it has {}. A model may have 1 to {:.0e}, and 1e6 along a side", size, max_voxels));
    }
    if (const double free = free_host_memory(); bytes > free) {
      refuse(fmt::format("its {} need {} of memory, and this computer has {} free", size,
                         with_prefix(bytes, "B"), with_prefix(free, "B")));
    }
    return counts.as<int>();
  }

  /// Assembles a volume. `read_planes` reads `planes` planes along the file's slowest axis, from a given
  /// first one.
  Voxels gather(Vec3d counts, bool x_fastest, int planes,
                const std::function<void(int, std::vector<double>&)>& read_planes) const {
    Voxels voxels{checked_counts(counts, planes)};
    const Vec3i size = voxels.counts;
    voxels.labels.resize(static_cast<std::size_t>(size.x) * size.y * size.z);
    const int slowest = x_fastest ? size.z : size.x;
    const int fastest = x_fastest ? size.x : size.z;
    std::vector<bool> seen(Voxels::empty + 1);
    std::vector<double> values;
    for (int first = 0; first < slowest; first += planes) {
      const int rows = std::min(planes, slowest - first) * size.y;
      values.resize(static_cast<std::size_t>(rows) * fastest);
      read_planes(first, values);
      const double* value = values.data();
      for (int row = 0; row < rows; ++row) {
        const int plane = first + row / size.y;
        const int y = row % size.y;
        for (int i = 0; i < fastest; ++i) {
          const Vec3i at = x_fastest ? Vec3i{i, y, plane} : Vec3i{plane, y, i};
          const std::uint16_t label = label_of(*value++, at);
          voxels.labels[(static_cast<std::size_t>(at.x) * size.y + y) * size.z + at.z] = label;
          seen[label] = true;
        }
      }
    }
    for (int label = 0; label < Voxels::empty; ++label) {
      if (seen[label]) {
        voxels.distinct.push_back(label);
      }
    }
    return voxels;
  }

  std::uint16_t label_of(double value, Vec3i at) const {
    const auto label = static_cast<std::uint16_t>(clamped(value, 0.0, Voxels::empty - 1.0));
    if (label != value && !(value < 0)) {
      refuse(fmt::format("voxel [{}, {}, {}] is {}, and a label is a whole number below {}", at.x, at.y, at.z,
                         value, Voxels::empty));
    }
    return value < 0 ? Voxels::empty : label;
  }

  std::string path_;
  VoxelFormat format_;
};

}  // namespace

std::shared_ptr<const Voxels> read_voxels(const std::string& path, const VoxelFormat& format) {
  static FileCache<Voxels> cache;
  const Vec3i raw = format.raw_counts;
  const std::string options = fmt::format("{} {} {} {} {} {} {}", format.component, raw.x, raw.y, raw.z,
                                          format.raw_bytes, format.raw_x_fastest, format.dataset);
  return cache.get(path, options, [&] { return VoxelReader(path, format).read(); });
}

}  // namespace warpglass
