#include "compute/io/data/vti.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <fstream>

#include "compute/core/device/parallel.hpp"
#include "compute/core/text.hpp"

namespace warpglass {
namespace {

std::uint64_t bytes_of(const Volume& volume, const Volume::Array& array) {
  return sizeof(float) * array.components * volume.counts.x * volume.counts.y * volume.counts.z;
}

std::string vti_header(const Volume& volume) {
  const Vec3i last = volume.of_cells ? volume.counts : volume.counts - Vec3i{1, 1, 1};
  const std::string extent = fmt::format("0 {} 0 {} 0 {}", last.x, last.y, last.z);
  const char* kind = volume.of_cells ? "CellData" : "PointData";
  const char* type = volume.is_regular() ? "ImageData" : "RectilinearGrid";
  const std::string placement =
      fmt::format(R"( Origin="{} {} {}" Spacing="{} {} {}")", volume.origin.x, volume.origin.y,
                  volume.origin.z, volume.spacing.x, volume.spacing.y, volume.spacing.z);
  std::string text = fmt::format(
      "<?xml version=\"1.0\"?>\n"
      "<VTKFile type=\"{0}\" version=\"1.0\" byte_order=\"{1}\" header_type=\"UInt64\">\n"
      "<{0} WholeExtent=\"{2}\"{3}>\n"
      "<Piece Extent=\"{2}\">\n<{4} Scalars=\"{5}\">\n",
      type, std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian", extent,
      volume.is_regular() ? placement : "", kind, markup_text(volume.arrays.front().name));
  std::uint64_t offset = 0;
  for (const Volume::Array& array : volume.arrays) {
    text += fmt::format(
        "<DataArray type=\"Float32\" Name=\"{}\" NumberOfComponents=\"{}\" format=\"appended\" "
        "offset=\"{}\"/>\n",
        markup_text(array.name), array.components, offset);
    offset += sizeof(offset) + bytes_of(volume, array);
  }
  text += fmt::format("</{}>\n", kind);
  if (!volume.is_regular()) {
    text += "<Coordinates>\n";
    for (const std::vector<double>& positions : volume.coordinates) {
      text += fmt::format("<DataArray type=\"Float64\" format=\"ascii\">{}</DataArray>\n",
                          fmt::join(positions, " "));
    }
    text += "</Coordinates>\n";
  }
  return text + fmt::format("</Piece>\n</{}>\n<AppendedData encoding=\"raw\">\n_", type);
}

/// VTK has x fastest, so this transposes, several z planes at a time to use whole cache lines.
template <class T>
void write_transposed(std::ofstream& file, const T* values, Vec3i counts, std::size_t components) {
  constexpr int layers_at_once = 16;
  const std::size_t layer = components * counts.x * counts.y;
  std::vector<float> layers(layer * std::min(layers_at_once, counts.z));
  for (int first = 0; first < counts.z; first += layers_at_once) {
    const int count = std::min(layers_at_once, counts.z - first);
    parallel_for(counts.y, 8, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t y = begin; y < end; ++y) {
        for (std::int64_t x = 0; x < counts.x; ++x) {
          const T* row = values + components * ((x * counts.y + y) * counts.z + first);
          for (int z = 0; z < count; ++z) {
            std::copy_n(row + components * z, components,
                        &layers[layer * z + components * (y * counts.x + x)]);
          }
        }
      }
    });
    file.write(reinterpret_cast<const char*>(layers.data()),
               static_cast<std::streamsize>(sizeof(float) * layer * count));
  }
}

}  // namespace

void write_vti(const AtomicFile& file, const Volume& volume, const std::vector<Dataset>& datasets) {
  errno = 0;
  std::ofstream stream(file.temporary(), std::ios::binary);
  stream << vti_header(volume);
  for (const Volume::Array& array : volume.arrays) {
    const std::uint64_t bytes = bytes_of(volume, array);
    stream.write(reinterpret_cast<const char*>(&bytes), sizeof(bytes));
    const auto dataset = std::find_if(datasets.begin(), datasets.end(),
                                      [&](const Dataset& each) { return each.path == array.dataset; });
    std::visit(
        [&](const auto& values) {
          write_transposed(stream, values.data() + array.first, volume.counts, array.components);
        },
        dataset->values);
  }
  stream << "\n</AppendedData>\n</VTKFile>\n";
  stream.close();
  if (!stream) {
    file.fail_with_errno();
  }
}

}  // namespace warpglass
