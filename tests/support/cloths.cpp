#include "tests/support/cloths.hpp"

#include <fmt/format.h>
#include <gmp.h>

#include <algorithm>
#include <random>

#include "compute/core/math/affine.hpp"

namespace warpglass::test {
namespace {

struct Rational {
  mpq_t value;

  explicit Rational(double number = 0) {
    mpq_init(value);
    mpq_set_d(value, number);
  }
  Rational(const Rational&) = delete;
  Rational& operator=(const Rational&) = delete;
  ~Rational() { mpq_clear(value); }
};

/// The exact orientation predicate: which side of the plane through a, b and c that d is on. Doubles decide
/// only where they provably can.
int orientation(Vec3d a, Vec3d b, Vec3d c, Vec3d d) {
  const Vec3d u = absolute(b - a);
  const Vec3d v = absolute(c - a);
  const double size =
      dot(absolute(d - a), {u.y * v.z + u.z * v.y, u.z * v.x + u.x * v.z, u.x * v.y + u.y * v.x});
  const double volume = dot(cross(b - a, c - a), d - a);
  if (std::abs(volume) > 1e-14 * size || size == 0) {
    return (volume > 0 ? 1 : 0) - (volume < 0 ? 1 : 0);
  }
  const std::array ends{b, c, d};
  Rational sum;
  for (int term = 0; term < 6; ++term) {
    Rational product(term < 3 ? 1 : -1);
    for (int k = 0; k < 3; ++k) {
      const int axis = (term + (term < 3 ? k : 2 * k)) % 3;
      Rational factor(ends.at(k)[axis]);
      mpq_sub(factor.value, factor.value, Rational(a[axis]).value);
      mpq_mul(product.value, product.value, factor.value);
    }
    mpq_add(sum.value, sum.value, product.value);
  }
  return mpq_sgn(sum.value);
}

bool edge_meets_triangle(Vec3d p, Vec3d q, const std::array<Vec3d, 3>& t) {
  const int from = orientation(t[0], t[1], t[2], p);
  const int to = orientation(t[0], t[1], t[2], q);
  if (from * to > 0) {
    return false;
  }
  // In one plane, they are apart if a line through one of their edges separates them.
  const bool is_level = from == 0 && to == 0;
  const Vec3d above = t[0] + normalized(cross(t[1] - t[0], t[2] - t[0]));
  std::array<int, 3> sides{};
  for (int k = 0; k < 3; ++k) {
    const Vec3d a = t.at(k);
    const Vec3d b = t.at((k + 1) % 3);
    if (is_level && orientation(a, b, p, above) < 0 && orientation(a, b, q, above) < 0) {
      return false;
    }
    sides.at(k) = is_level ? orientation(p, q, a, above) : orientation(p, q, a, b);
  }
  const auto [minimum, maximum] = std::minmax({sides[0], sides[1], sides[2]});
  return is_level ? minimum * maximum <= 0 : minimum * maximum >= 0;
}

bool an_edge_meets(const std::vector<Vec3d>& places, Vec3i own, Vec3i other) {
  const auto is_shared = [&](int vertex) {
    return vertex == other.x || vertex == other.y || vertex == other.z;
  };
  for (int k = 0; k < 3; ++k) {
    const int tail = own[k];
    const int head = own[(k + 1) % 3];
    if (!is_shared(tail) && !is_shared(head) &&
        edge_meets_triangle(places[tail], places[head],
                            {places[other.x], places[other.y], places[other.z]})) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::string grid_obj(int columns, int rows, const std::function<Vec3d(double, double)>& place, unsigned seed,
                     int even_columns) {
  std::mt19937 random(seed);
  const auto jitter = [&](bool may) {
    return may && seed != 0 ? std::uniform_real_distribution(-0.24, 0.24)(random) : 0;
  };
  std::string text;
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const double along = column + jitter(column > even_columns && column < columns);
      const Vec3d at = place(along, row + jitter(row > 0 && row < rows));
      text += fmt::format("v {} {} {}\n", at.x, at.y, at.z);
    }
  }
  for (int cell = 0; cell < columns * rows; ++cell) {
    const int a = 1 + cell + cell / columns;
    const int b = a + columns + 1;
    text += seed != 0 && random() % 2 == 0
                ? fmt::format("f {0} {1} {3}\nf {1} {2} {3}\n", a, b, b + 1, a + 1)
                : fmt::format("f {0} {1} {2}\nf {0} {2} {3}\n", a, b, b + 1, a + 1);
  }
  return text;
}

int count_intersections(const std::vector<Vec3d>& places, const std::vector<Vec3d>& triangles,
                        std::size_t first_collider) {
  std::vector<std::pair<Bounds<double>, Vec3i>> boxed;
  for (const Vec3d triangle : triangles) {
    const Vec3i corners = triangle.as<int>();
    boxed.emplace_back(
        Bounds<double>{}.with(places[corners.x]).with(places[corners.y]).with(places[corners.z]), corners);
  }
  std::sort(boxed.begin(), boxed.end(),
            [](const auto& a, const auto& b) { return a.first.low.x < b.first.low.x; });
  int count = 0;
  for (auto a = boxed.begin(); a != boxed.end(); ++a) {
    for (auto b = a + 1; b != boxed.end() && b->first.low.x <= a->first.high.x; ++b) {
      const bool overlap =
          static_cast<std::size_t>(min(a->second.x, b->second.x)) < first_collider &&
          max_component(component_max(a->first.low - b->first.high, b->first.low - a->first.high)) <= 0;
      count += overlap && (an_edge_meets(places, a->second, b->second) ||
                           an_edge_meets(places, b->second, a->second))
                   ? 1
                   : 0;
    }
  }
  return count;
}

Outcome watch(const Scene& scene, Backend backend, const std::function<void(const Outcome&)>& visit) {
  for (Run run(scene, backend);; run.advance_to(run.progress().steps + 1)) {
    Outcome outcome{run.simulation().results(), run.warnings()};
    visit(outcome);
    if (run.progress().finished()) {
      return outcome;
    }
  }
}

Outcome watch_for_intersections(const Scene& scene, Backend backend) {
  return watch(scene, backend, [&](const Outcome& frame) {
    const auto has = [&](const char* path) {
      return std::ranges::count(frame.results.datasets, path, &Dataset::path) > 0;
    };
    std::vector<Vec3d> places = frame.vectors("/positions");
    std::vector<Vec3d> triangles = frame.vectors(has("/surface") ? "/surface" : "/elements");
    const std::size_t first = places.size();
    if (has("/colliders/positions")) {
      std::ranges::copy(frame.vectors("/colliders/positions"), std::back_inserter(places));
      for (const Vec3d corners : frame.vectors("/colliders/triangles")) {
        triangles.push_back(corners + static_cast<double>(first) * Vec3d{1, 1, 1});
      }
    }
    EXPECT_EQ(count_intersections(places, triangles, first), 0)
        << "at " << frame.dataset("/history/time").back();
  });
}

Vec3d mean_displacement(const Outcome& outcome, const std::function<bool(Vec3d)>& is_wanted) {
  const auto now = outcome.vectors("/positions");
  const auto rest = outcome.vectors("/rest_positions");
  Vec3d sum;
  double count = 0;
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (is_wanted(rest[i])) {
      sum += now[i] - rest[i];
      ++count;
    }
  }
  return sum / count;
}

std::vector<double> total_energy(const Outcome& outcome) {
  std::vector<double> total = outcome.dataset("/history/kinetic_energy");
  for (const char* kind : {"/history/gravitational_energy", "/history/elastic_energy"}) {
    const std::vector<double> more = outcome.dataset(kind);
    std::transform(total.begin(), total.end(), more.begin(), total.begin(), std::plus{});
  }
  return total;
}

}  // namespace warpglass::test
