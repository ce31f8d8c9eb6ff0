#include "compute/io/model/vertices.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

#include "compute/core/device/parallel.hpp"

namespace warpglass {
namespace {

std::uint64_t stirred(std::uint64_t state, Vec3 numbers) {
  for (int axis = 0; axis < 3; ++axis) {
    // Adding zero turns -0 into 0.
    state =
        (std::rotl(state, 23) ^ std::bit_cast<std::uint32_t>(numbers[axis] + 0.0F)) * 0x9e3779b97f4a7c15ULL;
  }
  return state;
}

/// For each of `count` items, the index of the first with the same key, which is an array of vectors.
template <class KeyOf>
std::vector<int> first_equals(std::size_t count, const KeyOf& key_of) {
  const auto bits = static_cast<int>(std::bit_width(2 * count));
  std::vector<int> table(std::size_t{1} << bits, -1);
  std::vector<int> firsts(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto key = key_of(i);
    std::size_t slot = std::accumulate(key.begin(), key.end(), std::uint64_t{1}, stirred) >> (64 - bits);
    while (table[slot] >= 0 && key_of(table[slot]) != key) {
      slot = (slot + 1) & (table.size() - 1);
    }
    firsts[i] = table[slot] = table[slot] >= 0 ? table[slot] : static_cast<int>(i);
  }
  return firsts;
}

void renumber(ModelMesh& mesh, const std::vector<int>& numbers) {
  for (Vec3i& corners : mesh.triangles) {
    corners = {numbers[corners.x], numbers[corners.y], numbers[corners.z]};
  }
}

/// The triangle corners around each position, each as 3 × triangle + corner.
struct Fans {
  std::vector<int> starts;
  std::vector<int> corners;

  explicit Fans(const ModelMesh& mesh)
      : starts(mesh.vertices.size() + 1), corners(3 * mesh.triangles.size()) {
    const auto places = first_equals(mesh.vertices.size(),
                                     [&](std::size_t i) { return std::array{mesh.vertices[i].position}; });
    const auto place_of = [&](int corner) { return places[mesh.triangles[corner / 3][corner % 3]]; };
    for (int corner = 0; corner < std::ssize(corners); ++corner) {
      ++starts[place_of(corner)];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (auto corner = static_cast<int>(corners.size()); corner-- > 0;) {
      corners[--starts[place_of(corner)]] = corner;
    }
  }

  std::span<const int> at(std::int64_t place) const {
    return std::span(corners).subspan(starts[place], starts[place + 1] - starts[place]);
  }
};

/// Computes angle-weighted normals (Thürmer and Wüthrich), which do not depend on the triangulation.
void smooth_fan(const ModelMesh& mesh, std::span<const int> fan, std::vector<Vec3>& normals) {
  constexpr float crease_cosine = 0.77F;   // 40°
  constexpr std::size_t max_faces = 1024;  // the work is quadratic in the faces around a vertex
  if (fan.size() > max_faces) {
    return;
  }
  thread_local std::vector<std::pair<Vec3, float>> faces;
  faces.clear();
  for (const int corner : fan) {
    const auto at = [&](int step) {
      return mesh.vertices[mesh.triangles[corner / 3][(corner + step) % 3]].position.as<double>();
    };
    const Vec3d area = cross(at(1) - at(0), at(2) - at(0));
    faces.emplace_back(normalized(area).as<float>(),
                       std::atan2(length(area), dot(at(1) - at(0), at(2) - at(0))));
  }
  for (std::size_t i = 0; i < fan.size(); ++i) {
    Vec3 sum;
    for (const auto& [normal, angle] : faces) {
      sum += (dot(normal, faces[i].first) > crease_cosine ? angle : 0) * normal;
    }
    normals[fan[i]] = normalized(sum);
  }
}

}  // namespace

void keep_vertices(ModelMesh& mesh, const std::vector<bool>& kept) {
  std::vector<int> numbers(kept.size());
  int count = 0;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (kept[i]) {
      mesh.vertices[count] = mesh.vertices[i];
      if (!mesh.colors.empty()) {
        mesh.colors[count] = mesh.colors[i];
      }
      if (!mesh.extras.empty()) {
        mesh.extras[count] = mesh.extras[i];
      }
      numbers[i] = count++;
    }
  }
  mesh.vertices.resize(count);
  mesh.vertices.shrink_to_fit();
  mesh.colors.resize(mesh.colors.empty() ? 0 : count);
  mesh.extras.resize(mesh.extras.empty() ? 0 : count);
  renumber(mesh, numbers);
}

void merge_equal_vertices(ModelMesh& mesh) {
  const auto firsts = first_equals(mesh.vertices.size(), [&](std::size_t i) {
    const ModelVertex& vertex = mesh.vertices[i];
    const VertexExtras extras = mesh.extras.empty() ? VertexExtras{} : mesh.extras[i];
    return std::array{vertex.position,
                      vertex.normal,
                      Vec3{vertex.u, vertex.v, extras.handedness},
                      mesh.colors.empty() ? Vec3{} : mesh.colors[i],
                      extras.tangent,
                      Vec3{extras.second_u, extras.second_v, extras.alpha}};
  });
  renumber(mesh, firsts);
  std::vector<bool> kept(firsts.size());
  for (const int first : firsts) {
    kept[first] = true;
  }
  keep_vertices(mesh, kept);
}

void smooth_normals(ModelMesh& mesh) {
  const Fans fans(mesh);
  std::vector<Vec3> normals(fans.corners.size());
  parallel_for(std::ssize(mesh.vertices), 4096, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t place = begin; place < end; ++place) {
      smooth_fan(mesh, fans.at(place), normals);
    }
  });

  // A vertex on a crease is split, into a chain of copies.
  constexpr int unused = -2;
  constexpr int last = -1;
  std::vector<int> next(mesh.vertices.size(), unused);
  for (std::size_t corner = 0; corner < normals.size(); ++corner) {
    int& vertex = mesh.triangles[corner / 3][static_cast<int>(corner % 3)];
    while (next[vertex] != unused && mesh.vertices[vertex].normal != normals[corner]) {
      if (next[vertex] == last) {
        next[vertex] = static_cast<int>(next.size());
        next.push_back(unused);
        mesh.vertices.push_back(mesh.vertices[vertex]);
        if (!mesh.colors.empty()) {
          mesh.colors.push_back(mesh.colors[vertex]);
        }
        if (!mesh.extras.empty()) {
          mesh.extras.push_back(mesh.extras[vertex]);
        }
      }
      vertex = next[vertex];
    }
    mesh.vertices[vertex].normal = normals[corner];
    next[vertex] = std::max(next[vertex], last);
  }
}

}  // namespace warpglass
