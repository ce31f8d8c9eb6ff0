#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace warpglass::test {

/// Writes a GDSII stream. Coordinates are lists of x and y in the database's unit.
class GdsWriter {
 public:
  explicit GdsWriter(double metres) {
    record(0x0002, big_endian({600}, 2));
    record(0x0102, std::string(24, '\0'));
    record(0x0206, "library");
    record(0x0305, real(metres / 1e-6) + real(metres));
  }

  GdsWriter& cell(const std::string& name) {
    end_cell();
    record(0x0502, std::string(24, '\0'));
    is_in_cell_ = true;
    return record(0x0606, name);
  }

  GdsWriter& boundary(int layer, std::vector<std::int64_t> corners) {
    corners.insert(corners.end(), {corners[0], corners[1]});
    return on_layer(0x0800, layer).end_element(corners);
  }

  GdsWriter& path(int layer, int type, int width, const std::vector<std::int64_t>& spine) {
    return on_layer(0x0900, layer)
        .record(0x2102, big_endian({type}, 2))
        .record(0x0f03, big_endian({width}, 4))
        .end_element(spine);
  }

  GdsWriter& reference(const std::string& name, const std::vector<std::int64_t>& origin,
                       bool is_reflected = false, double scale = 1, double degrees = 0) {
    record(0x0a00).record(0x1206, name).record(0x1a01, big_endian({is_reflected ? 0x8000 : 0}, 2));
    return record(0x1b05, real(scale)).record(0x1c05, real(degrees)).end_element(origin);
  }

  /// `corners` are the origin, and the far ends of the first row and of the first column.
  GdsWriter& array(const std::string& name, int columns, int rows, const std::vector<std::int64_t>& corners) {
    return record(0x0b00)
        .record(0x1206, name)
        .record(0x1302, big_endian({columns, rows}, 2))
        .end_element(corners);
  }

  std::string bytes() {
    end_cell();
    return record(0x0400).bytes_;
  }

 private:
  static std::string big_endian(const std::vector<std::int64_t>& values, int size) {
    std::string bytes;
    for (const std::int64_t value : values) {
      for (int byte = size - 1; byte >= 0; --byte) {
        bytes += static_cast<char>(value >> (8 * byte));
      }
    }
    return bytes;
  }

  /// A number that is not negative, with an exponent of 16 in excess-64 notation.
  static std::string real(double value) {
    const int exponent = value > 0 ? static_cast<int>(std::floor(std::log2(value) / 4)) + 1 : -64;
    return big_endian({64 + exponent}, 1) +
           big_endian({std::llround(std::ldexp(value, 56 - 4 * exponent))}, 7);
  }

  GdsWriter& record(int type, std::string data = "") {
    data.resize((data.size() + 1) / 2 * 2);
    bytes_ += big_endian({4 + std::ssize(data), type}, 2) + data;
    return *this;
  }

  GdsWriter& on_layer(int type, int layer) {
    return record(type).record(0x0d02, big_endian({layer}, 2)).record(0x0e02, big_endian({0}, 2));
  }

  GdsWriter& end_element(const std::vector<std::int64_t>& points) {
    return record(0x1003, big_endian(points, 4)).record(0x1100);
  }

  void end_cell() {
    if (std::exchange(is_in_cell_, false)) {
      record(0x0700);
    }
  }

  std::string bytes_;
  bool is_in_cell_ = false;
};

}  // namespace warpglass::test
