#include "compute/io/mesh/gdsii.hpp"

#include <fmt/format.h>
#include <map>
#include <set>

#include "compute/core/math/affine.hpp"
#include "compute/core/text.hpp"
#include "compute/io/file_cache.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass {
namespace {

constexpr std::size_t max_gdsii_bytes = 1'000'000'000;
constexpr int deepest_reference = 64;

/// The record types of the GDSII Stream Format Manual, release 6.0, that bear on geometry.
enum class GdsRecord : std::uint8_t {
  header = 0x00,
  units = 0x03,
  end_library = 0x04,
  cell_name = 0x06,
  boundary = 0x08,
  path = 0x09,
  reference = 0x0a,
  array = 0x0b,
  text = 0x0c,
  layer = 0x0d,
  datatype = 0x0e,
  width = 0x0f,
  points = 0x10,
  end_element = 0x11,
  referenced_name = 0x12,
  columns_and_rows = 0x13,
  node = 0x15,
  reflection = 0x1a,
  magnification = 0x1b,
  angle = 0x1c,
  path_type = 0x21,
  box = 0x2d,
  box_type = 0x2e,
  start_extension = 0x30,
  end_extension = 0x31,
};

/// One element of a cell, in the file's integer unit.
struct GdsElement {
  GdsRecord kind = GdsRecord::text;
  std::pair<int, int> layer;
  std::vector<Vec3d> points;
  double width = 0;
  int path_type = 0;
  std::array<double, 2> extensions{};
  std::string cell;
  std::array<int, 2> copies{1, 1};
  bool is_reflected = false;
  double magnification = 1;
  double degrees = 0;
};

struct GdsCell {
  Outline own;  ///< What it has on the wanted layer.
  std::vector<GdsElement> references;
  std::set<std::pair<int, int>> layers;
  double corners = -1;  ///< With those of the cells that it places, once they are counted.
};

/// A path's outline. Its joins are mitred, and cut off where they turn by more than a right angle.
Outline::Ring outline_of_path(GdsElement path) {
  constexpr int round_ends = 1;
  constexpr int square_ends = 2;
  constexpr int custom_ends = 4;
  constexpr int steps_in_half_turn = 16;
  const double half = 0.5 * std::abs(path.width);
  std::vector<Vec3d>& spine = path.points;
  spine.erase(std::unique(spine.begin(), spine.end()), spine.end());

  Outline::Ring ring;
  for (int side = 0; side < 2 && spine.size() > 1; ++side, std::ranges::reverse(spine)) {
    const auto along = [&](std::size_t i) { return normalized(spine[i + 1] - spine[i]); };
    const auto right = [&](std::size_t i) { return half * Vec3d{along(i).y, -along(i).x, 0}; };
    const double extension =
        path.path_type == square_ends ? half : (path.path_type == custom_ends ? path.extensions.at(side) : 0);
    const int steps = path.path_type == round_ends ? steps_in_half_turn : 1;
    for (int step = 0; step <= steps; ++step) {
      const double turn = pi * step / steps;
      ring.push_back(spine[0] - std::cos(turn) * right(0) - (extension + half * std::sin(turn)) * along(0));
    }
    for (std::size_t i = 1; i + 1 < spine.size(); ++i) {
      const double cosine = dot(along(i - 1), along(i));
      if (cosine > -1e-9 || cross(along(i - 1), along(i)).z < -0.1) {
        ring.push_back(spine[i] + (right(i - 1) + right(i)) / (1 + cosine));
      } else {
        ring.push_back(spine[i] + right(i - 1) + half * along(i - 1));
        ring.push_back(spine[i] + right(i) - half * along(i));
      }
    }
  }
  return ring;
}

class GdsReader {
 public:
  GdsReader(const std::string& path, const GdsLayer& wanted) : path_(path), wanted_(wanted) {}

  Outline read() && {
    const std::string bytes = read_bytes(path_, "a GDSII file", max_gdsii_bytes);
    if (bytes.size() < 4 || bytes[0] != 0 || bytes[2] != 0 || bytes[3] != 2) {
      refuse(bytes.starts_with("%SEMI-OASIS") ? "this is OASIS; save the layout as GDSII"
                                              : "this is not a GDSII stream file");
    }
    read_records(bytes);

    const std::string top = top_cell();
    const double corners = count_corners(top, 0);
    if (corners > max_layout_corners) {
      refuse(fmt::format("the layer has {} corners in {}, and it may have {}. Name a smaller cell",
                         count_text(corners), in_quotes(top), count_text(max_layout_corners)));
    }
    if (corners == 0) {
      std::vector<std::string> layers;
      for (const auto& [layer, datatype] : cells_.at(top).layers) {
        layers.push_back(fmt::format("[{}, {}]", layer, datatype));
      }
      refuse(fmt::format("{} has no area on layer [{}, {}]. It uses {}", in_quotes(top), wanted_.layer,
                         wanted_.datatype, layers.empty() ? "no layers" : listed(layers)));
    }

    Outline flat;
    flatten(cells_.at(top), Affine<double>::scaling({metres_, metres_, 1}), flat);
    return flat;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const { throw InputError({path_}, "", cause); }

  /// A big-endian, signed integer of the current record.
  std::int64_t integer(std::size_t index, std::size_t size) const {
    if ((index + 1) * size > data_.size()) {
      refuse(fmt::format("the record at byte {} is too short, so the file is damaged", offset_));
    }
    std::int64_t value = (data_[index * size] & 0x80) != 0 ? -1 : 0;
    for (const char byte : data_.substr(index * size, size)) {
      value = value << 8 | static_cast<std::uint8_t>(byte);
    }
    return value;
  }

  int unsigned_word(std::size_t index) const { return static_cast<std::uint16_t>(integer(index, 2)); }
  double coordinate(std::size_t index) const { return static_cast<double>(integer(index, 4)); }
  std::string name() const { return valid_utf8(data_.substr(0, data_.find('\0'))); }

  /// A sign, an exponent of 16 in excess-64 notation, and a fraction of 56 bits.
  double real(std::size_t index) const {
    const std::int64_t bits = integer(index, 8);
    const auto fraction = static_cast<double>(bits & ((std::int64_t{1} << 56) - 1));
    return std::ldexp(bits < 0 ? -fraction : fraction, 4 * (static_cast<int>(bits >> 56 & 0x7f) - 64) - 56);
  }

  void read_records(std::string_view bytes) {
    for (;; offset_ += 4 + data_.size()) {
      const std::string_view rest = bytes.substr(offset_);
      data_ = rest.substr(0, 4);
      const std::size_t size = rest.size() >= 4 ? unsigned_word(0) : 0;
      if (size < 4 || size > rest.size()) {
        refuse(fmt::format("it is cut short or damaged at byte {}", offset_));
      }
      const auto record = static_cast<GdsRecord>(rest[2]);
      if (record == GdsRecord::end_library) {
        break;
      }
      data_ = rest.substr(4, size - 4);
      read_record(record);
    }
    if (!(metres_ > 0)) {
      refuse("it gives no unit of length");
    }
  }

  void read_record(GdsRecord record) {
    switch (record) {
      case GdsRecord::units:
        metres_ = real(1);
        break;
      case GdsRecord::cell_name:
        cell_ = &cells_[name()];
        break;
      case GdsRecord::boundary:
      case GdsRecord::path:
      case GdsRecord::reference:
      case GdsRecord::array:
      case GdsRecord::text:
      case GdsRecord::node:
      case GdsRecord::box:
        element_ = {record};
        break;
      case GdsRecord::layer:
        element_.layer.first = unsigned_word(0);
        break;
      case GdsRecord::datatype:
      case GdsRecord::box_type:
        element_.layer.second = unsigned_word(0);
        break;
      case GdsRecord::width:
        element_.width = coordinate(0);
        break;
      case GdsRecord::points:  // a long list goes on in further records
        for (std::size_t i = 0; i < data_.size() / 4; i += 2) {
          element_.points.push_back({coordinate(i), coordinate(i + 1), 0});
        }
        break;
      case GdsRecord::referenced_name:
        element_.cell = name();
        break;
      case GdsRecord::columns_and_rows:
        element_.copies = {unsigned_word(0), unsigned_word(1)};
        break;
      case GdsRecord::reflection:
        element_.is_reflected = integer(0, 2) < 0;
        break;
      case GdsRecord::magnification:
        element_.magnification = real(0);
        break;
      case GdsRecord::angle:
        element_.degrees = real(0);
        break;
      case GdsRecord::path_type:
        element_.path_type = unsigned_word(0);
        break;
      case GdsRecord::start_extension:
      case GdsRecord::end_extension:
        element_.extensions.at(record == GdsRecord::start_extension ? 0 : 1) = coordinate(0);
        break;
      case GdsRecord::end_element:
        add_element(std::exchange(element_, {}));
        break;
      default:
        break;
    }
  }

  void add_element(GdsElement element) {
    if (element.kind == GdsRecord::text || element.kind == GdsRecord::node) {
      return;
    }
    if (cell_ == nullptr || element.points.size() < (element.kind == GdsRecord::array ? 3 : 1) ||
        !(element.magnification > 0 && element.magnification < 1e12)) {
      refuse(fmt::format("the element that ends at byte {} is incomplete, so the file is damaged", offset_));
    }
    if (element.kind == GdsRecord::reference || element.kind == GdsRecord::array) {
      cell_->references.push_back(std::move(element));
      return;
    }
    cell_->layers.insert(element.layer);
    if (element.layer == std::pair(wanted_.layer, wanted_.datatype)) {
      cell_->own.add(element.kind == GdsRecord::path ? outline_of_path(element) : element.points);
    }
  }

  std::string top_cell() {
    cells_.erase("$$$CONTEXT_INFO$$$");  // KLayout's metadata, which places every library cell
    std::vector<std::string> names;
    std::set<std::string> placed;
    for (const auto& [name, cell] : cells_) {
      names.push_back(name);
      for (const GdsElement& reference : cell.references) {
        placed.insert(reference.cell);
      }
    }
    if (!wanted_.cell.empty()) {
      if (!cells_.contains(wanted_.cell)) {
        refuse(
            fmt::format("it has no cell {}. {}", in_quotes(wanted_.cell), suggestion(wanted_.cell, names)));
      }
      return wanted_.cell;
    }

    constexpr std::size_t max_named = 10;
    std::erase_if(names, [&](const std::string& name) { return placed.contains(name); });
    if (const std::size_t count = names.size(); count != 1) {
      names.resize(std::min(count, max_named));
      std::ranges::transform(names, names.begin(), in_quotes);
      refuse(count == 0 ? "it has no top cell"
                        : fmt::format("it has {} top cells, among them {}. Say which with the key cell",
                                      count, listed(names)));
    }
    return names.front();
  }

  double count_corners(const std::string& name,
                       int depth) {  // NOLINT(misc-no-recursion): the depth is limited
    const auto found = cells_.find(name);
    if (found == cells_.end() || depth > deepest_reference) {
      refuse(fmt::format(
          "the cell {} {}", in_quotes(name),
          found == cells_.end() ? "is placed, but is not in the file" : "contains itself, or lies too deep"));
    }
    GdsCell& cell = found->second;
    if (cell.corners < 0) {
      auto corners = static_cast<double>(cell.own.corners());
      for (const GdsElement& reference : cell.references) {
        corners += count_corners(reference.cell, depth + 1) * reference.copies[0] * reference.copies[1];
        const auto& layers = cells_.at(reference.cell).layers;
        cell.layers.insert(layers.begin(), layers.end());
      }
      cell.corners = std::min(corners, 1e18);
    }
    return cell.corners;
  }

  void flatten(const GdsCell& cell, const Affine<double>& placement,
               Outline& flat) const {  // NOLINT(misc-no-recursion)
    for (Outline::Ring ring : cell.own.rings) {
      std::ranges::transform(ring, ring.begin(), [&](Vec3d corner) { return placement.point(corner); });
      flat.add(std::move(ring));
    }
    for (const GdsElement& reference : cell.references) {
      const GdsCell& placed = cells_.at(reference.cell);
      const auto [columns, rows] = reference.copies;
      const double scale = reference.magnification;
      Affine<double> own = euler_rotation({0, 0, reference.degrees}) *
                           Affine<double>::scaling({scale, reference.is_reflected ? -scale : scale, 1});
      for (int copy = 0; placed.corners > 0 && copy < columns * rows; ++copy) {
        const std::vector<Vec3d>& points = reference.points;
        own.shift = points[0];
        if (reference.kind == GdsRecord::array) {
          const auto [row, column] = std::div(copy, columns);
          own.shift +=
              1.0 * column / columns * (points[1] - points[0]) + 1.0 * row / rows * (points[2] - points[0]);
        }
        flatten(placed, placement * own, flat);
      }
    }
  }

  const std::string& path_;
  const GdsLayer& wanted_;
  std::size_t offset_ = 0;
  std::string_view data_;  ///< The current record's, after its header.
  double metres_ = 0;
  std::map<std::string, GdsCell> cells_;
  GdsCell* cell_ = nullptr;
  GdsElement element_;
};

}  // namespace

std::shared_ptr<const Outline> read_gdsii(const std::string& path, const GdsLayer& wanted) {
  static FileCache<Outline> cache;
  return cache.get(path, fmt::format("{} {} {}", wanted.layer, wanted.datatype, wanted.cell),
                   [&] { return GdsReader(path, wanted).read(); });
}

}  // namespace warpglass
