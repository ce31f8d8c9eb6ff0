#include "compute/core/graphics/rasterizer.hpp"

#include <array>
#include <limits>

#include "compute/core/device/parallel.hpp"
#include "compute/core/graphics/mesh_lighting.hpp"

namespace warpglass {
namespace {

namespace light = mesh_lighting;

constexpr int samples_across = 2;
constexpr int band_rows = 32;

/// A vertex in sample coordinates. `nearness` grows toward the viewer, and is linear in screen space.
struct Projected {
  float x;
  float y;
  float nearness;
};

struct Fragment {
  float nearness = std::numeric_limits<float>::lowest();
  std::uint32_t first_corner = 0;
  float weight_b = 0;
  float weight_c = 0;

  bool is_empty() const { return nearness == std::numeric_limits<float>::lowest(); }
};

/// Depth-tests the triangles at each sample of some rows. Triangles with a NaN corner are left out.
std::vector<Fragment> scan(const std::vector<Projected>& points, const MeshTopology& topology, int width,
                           int first_row, int rows) {
  std::vector<Fragment> fragments(static_cast<std::size_t>(width) * rows);
  const auto first_sample = [](float edge, int low, int high) {
    return static_cast<int>(
        std::ceil(clamped(edge - 0.5F, static_cast<float>(low), static_cast<float>(high))));
  };

  for (std::uint32_t corner = 0; corner < topology.triangles.size(); corner += 3) {
    const Projected a = points[topology.triangles[corner]];
    const Projected b = points[topology.triangles[corner + 1]];
    const Projected c = points[topology.triangles[corner + 2]];
    const int top = first_sample(min(a.y, min(b.y, c.y)), first_row, first_row + rows);
    const int bottom = first_sample(max(a.y, max(b.y, c.y)), first_row, first_row + rows);
    const float area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
    if (top == bottom || !(std::abs(area) > 0)) {
      continue;
    }
    const int left = first_sample(min(a.x, min(b.x, c.x)), 0, width);
    const int right = first_sample(max(a.x, max(b.x, c.x)), 0, width);

    for (int row = top; row < bottom; ++row) {
      for (int column = left; column < right; ++column) {
        constexpr float overlap = -1e-4F;  // closes the cracks that rounding would leave along edges
        const float x = static_cast<float>(column) + 0.5F - a.x;
        const float y = static_cast<float>(row) + 0.5F - a.y;
        const float weight_b = (x * (c.y - a.y) - (c.x - a.x) * y) / area;
        const float weight_c = ((b.x - a.x) * y - x * (b.y - a.y)) / area;
        const float weight_a = 1 - weight_b - weight_c;
        const float nearness = weight_a * a.nearness + weight_b * b.nearness + weight_c * c.nearness;
        Fragment& fragment = fragments[static_cast<std::size_t>(row - first_row) * width + column];
        if (weight_a >= overlap && weight_b >= overlap && weight_c >= overlap &&
            nearness > fragment.nearness) {
          fragment = {nearness, corner, weight_b, weight_c};
        }
      }
    }
  }
  return fragments;
}

class ShadowMap {
 public:
  ShadowMap(std::span<const MeshVertex> vertices, const MeshTopology& topology, const MeshView& view)
      : center_(view.center),
        texel_(2 * light::shadow_reach * view.radius / size),
        nearness_(std::size_t{size} * size) {
    std::vector<Projected> points;
    for (const MeshVertex& vertex : vertices) {
      points.push_back(project(vertex.position));
    }
    parallel_for(size, 4L * band_rows, [&](std::int64_t begin, std::int64_t end) {
      const auto band = scan(points, topology, size, static_cast<int>(begin), static_cast<int>(end - begin));
      for (std::size_t i = 0; i < band.size(); ++i) {
        nearness_[begin * size + i] = band[i].nearness;
      }
    });
  }

  float sunlit_share(Vec3 position, Vec3 normal) const {
    const Projected point = project(position + light::shadow_lift * texel_ * normal);
    if (!(min(point.x, point.y) >= 1 && max(point.x, point.y) < size - 1)) {
      return 1;
    }
    int lit = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        const int texel = (static_cast<int>(point.y) + dy) * size + static_cast<int>(point.x) + dx;
        lit += nearness_[texel] <= point.nearness + texel_ ? 1 : 0;
      }
    }
    return static_cast<float>(lit) / 9;
  }

 private:
  static constexpr int size = light::shadow_map_size;

  Projected project(Vec3 position) const {
    const Vec3 offset = position - center_;
    return {0.5F * size + dot(offset, across_.first) / texel_,
            0.5F * size + dot(offset, across_.second) / texel_, dot(offset, light::to_sun)};
  }

  Tangents<float> across_{light::to_sun};
  Vec3 center_;
  float texel_;
  std::vector<float> nearness_;
};

class Rasterizer {
 public:
  Rasterizer(std::span<const MeshVertex> vertices, const MeshTopology& topology, const MeshView& view,
             int width, int height)
      : vertices_(vertices),
        topology_(topology),
        camera_(view.camera),
        shadows_(vertices, topology, view),
        width_(width) {
    const float nearest = light::nearest_share * length(view.center - camera_.position);
    const float half_width = 0.5F * static_cast<float>(samples_across * width);
    const float half_height = 0.5F * static_cast<float>(samples_across * height);
    for (const MeshVertex& vertex : vertices) {
      const Vec3 offset = vertex.position - camera_.position;
      const float depth = dot(offset, camera_.forward);
      const float scale = depth > nearest ? half_height / (camera_.tan_half_fov * depth) : std::nanf("");
      points_.push_back({half_width + scale * dot(offset, camera_.right),
                         half_height - scale * dot(offset, camera_.up), 1 / depth});
      colors_.push_back(decode_srgb(vertex.color));
    }
  }

  void draw_rows(int first, int rows, Rgba* pixels) const {
    const int across = samples_across * width_;
    const auto fragments = scan(points_, topology_, across, samples_across * first, samples_across * rows);
    for (std::size_t row = 0; row < static_cast<std::size_t>(rows); ++row) {
      for (std::size_t column = 0; column < static_cast<std::size_t>(width_); ++column) {
        Vec3 sum;
        for (int i = 0; i < square(samples_across); ++i) {
          const std::size_t sample_row = samples_across * row + i / samples_across;
          sum += shade(fragments[sample_row * across + samples_across * column + i % samples_across]);
        }
        pixels[row * width_ + column] = encode_srgb(sum / square(samples_across));
      }
    }
  }

 private:
  /// The same lighting as in resources/shaders/mesh.frag.
  Vec3 shade(const Fragment& fragment) const {
    if (fragment.is_empty()) {
      return light::backdrop;
    }
    const std::array screen_weights{1 - fragment.weight_b - fragment.weight_c, fragment.weight_b,
                                    fragment.weight_c};
    Vec3 position;
    Vec3 normal;
    Vec3 color;
    float opacity = 0;
    for (int i = 0; i < 3; ++i) {
      const std::uint32_t index = topology_.triangles[fragment.first_corner + i];
      const float weight = screen_weights[i] * points_[index].nearness / fragment.nearness;
      position += weight * vertices_[index].position;
      normal += weight * vertices_[index].normal;
      color += weight * colors_[index];
      opacity += weight * static_cast<float>(vertices_[index].color.a) / 255;
    }
    normal = normalized(dot(normal, camera_.position - position) < 0 ? -normal : normal);

    const float sunlight = max(dot(normal, light::to_sun), 0.0F) * shadows_.sunlit_share(position, normal);
    const Vec3 ambient = mix(light::ground, light::sky, 0.5F + 0.5F * normal.y);
    return mix(light::backdrop, color * (ambient + sunlight * light::sun), square(opacity));
  }

  std::span<const MeshVertex> vertices_;
  const MeshTopology& topology_;
  Camera camera_;
  ShadowMap shadows_;
  int width_;
  std::vector<Projected> points_;
  std::vector<Vec3> colors_;
};

}  // namespace

Image rasterize(std::span<const MeshVertex> vertices, const MeshTopology& topology, const MeshView& view,
                int width, int height) {
  const Rasterizer rasterizer(vertices, topology, view, width, height);
  Image image{width, height, std::vector<Rgba>(static_cast<std::size_t>(width) * height)};
  parallel_for(height, band_rows, [&](std::int64_t begin, std::int64_t end) {
    rasterizer.draw_rows(static_cast<int>(begin), static_cast<int>(end - begin),
                         &image.pixels[begin * width]);
  });
  return image;
}

}  // namespace warpglass
