#include "compute/io/mesh/animation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <ostream>

#include "compute/core/text.hpp"
#include "compute/io/mesh/point_cache.hpp"

namespace warpglass {
namespace {

static_assert(std::endian::native == std::endian::little, "these VTK files are little-endian");

std::string frame_file(const std::string& stem, std::size_t frame, const char* extension) {
  return fmt::format("{}-{:04}.{}", stem, frame, extension);
}

template <class T>
void write_raw(std::ostream& out, const T* items, std::size_t count) {
  out.write(reinterpret_cast<const char*>(items), static_cast<std::streamsize>(sizeof(T) * count));
}

/// The same animation without the vertices that no triangle uses, and without its fields.
std::shared_ptr<const Animation> surface_of(const std::shared_ptr<const Animation>& whole) {
  std::vector<int> used;
  for (const Vec3i triangle : whole->triangles) {
    used.insert(used.end(), {triangle.x, triangle.y, triangle.z});
  }
  std::sort(used.begin(), used.end());
  used.erase(std::unique(used.begin(), used.end()), used.end());

  Animation surface{whole->triangles, whole->groups, whole->uvs, whole->triangle_uvs};
  surface.times = whole->times;
  for (Vec3i& triangle : surface.triangles) {
    for (int corner = 0; corner < 3; ++corner) {
      triangle[corner] = static_cast<int>(std::ranges::lower_bound(used, triangle[corner]) - used.begin());
    }
  }
  surface.positions = [whole, used](std::size_t frame) {
    const std::vector<Vec3d> all = whole->positions(frame);
    std::vector<Vec3d> kept(used.size());
    std::transform(used.begin(), used.end(), kept.begin(), [&](int vertex) { return all[vertex]; });
    return kept;
  };
  return std::make_shared<const Animation>(std::move(surface));
}

void write_obj_frame(std::ostream& out, const Animation& animation, std::size_t frame) {
  fmt::memory_buffer text;
  const auto to = std::back_inserter(text);
  fmt::format_to(to, "# t = {:.9g} s\n", animation.times[frame]);
  for (const Vec3d place : animation.positions(frame)) {
    fmt::format_to(to, "v {} {} {}\n", place.x, place.y, place.z);
  }
  for (const auto& [u, v] : animation.uvs) {
    fmt::format_to(to, "vt {} {}\n", u, v);
  }
  // Groups rather than objects, since Blender splits objects apart, and a cache needs the mesh whole.
  auto group = animation.groups.begin();
  for (std::size_t i = 0; i < animation.triangles.size(); ++i) {
    if (group != animation.groups.end() && group->first_triangle == i) {
      fmt::format_to(to, "g {}\n", (group++)->name);
    }
    const Vec3i v = animation.triangles[i] + Vec3i{1, 1, 1};
    const Vec3i t = animation.triangle_uvs[i] + Vec3i{1, 1, 1};
    if (t.x > 0) {
      fmt::format_to(to, "f {}/{} {}/{} {}/{}\n", v.x, t.x, v.y, t.y, v.z, t.z);
    } else {
      fmt::format_to(to, "f {} {} {}\n", v.x, v.y, v.z);
    }
  }
  write_raw(out, text.data(), text.size());
}

void write_point_cache(std::ostream& out, const Animation& animation) {
  for (std::size_t frame = 0; frame < animation.times.size(); ++frame) {
    std::vector<Vec3> points;
    for (const Vec3d place : animation.positions(frame)) {
      points.push_back(place.as<float>());
    }
    if (frame == 0) {
      const PointCacheHeader header{.points = static_cast<std::int32_t>(points.size()),
                                    .samples = static_cast<std::int32_t>(animation.times.size())};
      write_raw(out, &header, 1);
    }
    write_raw(out, points.data(), points.size());
  }
}

/// The appended raw data of a VTK XML file.
class AppendedArrays {
 public:
  /// Appends an array, and returns the XML that declares it.
  template <class T>
  std::string add(const char* type, const std::string& name, int components, const std::vector<T>& values) {
    const std::size_t offset = bytes_.size();
    const std::uint64_t size = sizeof(T) * values.size();
    bytes_.append(reinterpret_cast<const char*>(&size), sizeof(size));
    bytes_.append(reinterpret_cast<const char*>(values.data()), size);
    return fmt::format(
        "<DataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\" format=\"appended\" offset=\"{}\"/>\n",
        type, markup_text(name), components, offset);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

void write_vtk_frame(std::ostream& out, const Animation& animation, std::size_t frame) {
  constexpr std::uint8_t vtk_triangle = 5;
  constexpr std::uint8_t vtk_tetrahedron = 10;
  std::vector<std::int32_t> corners;
  std::vector<std::int32_t> ends;
  for (const Vec3i triangle : animation.shell_triangles) {
    corners.insert(corners.end(), {triangle.x, triangle.y, triangle.z});
    ends.push_back(static_cast<std::int32_t>(corners.size()));
  }
  std::vector<std::uint8_t> types(ends.size(), vtk_triangle);
  for (const Corners4& tetrahedron : animation.tetrahedra) {
    corners.insert(corners.end(), tetrahedron.begin(), tetrahedron.end());
    ends.push_back(static_cast<std::int32_t>(corners.size()));
  }
  types.resize(ends.size(), vtk_tetrahedron);

  const std::vector<Vec3d> places = animation.positions(frame);
  AppendedArrays arrays;
  out << "<?xml version=\"1.0\"?>\n"
         "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"LittleEndian\" "
         "header_type=\"UInt64\">\n"
      << fmt::format("<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<PointData>\n",
                     places.size(), ends.size());
  for (const VertexField& field : animation.fields(frame)) {
    out << arrays.add("Float32", field.name, field.components, field.values);
  }
  out << "</PointData>\n<Points>\n" << arrays.add("Float64", "Points", 3, places) << "</Points>\n<Cells>\n";
  out << arrays.add("Int32", "connectivity", 1, corners);
  out << arrays.add("Int32", "offsets", 1, ends);
  out << arrays.add("UInt8", "types", 1, types);
  out << "</Cells>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_" << arrays.bytes()
      << "\n</AppendedData>\n</VTKFile>\n";
}

void write_vtk_collection(std::ostream& out, const Animation& animation, const std::string& stem) {
  out << "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n<Collection>\n";
  for (std::size_t frame = 0; frame < animation.times.size(); ++frame) {
    out << fmt::format("<DataSet timestep=\"{:.12g}\" part=\"0\" file=\"{}\"/>\n", animation.times[frame],
                       markup_text(frame_file(stem, frame, "vtu")));
  }
  out << "</Collection>\n</VTKFile>\n";
}

std::vector<FilePattern> files_of_one_animation(const std::string& format, const std::string& stem) {
  if (format == "obj") {
    return {{stem + "-", ".obj"}};
  }
  if (format == "pc2") {
    return {{stem + ".pc2"}, {frame_file(stem, 0, "obj")}};
  }
  return {{stem + ".pvd"}, {stem + "-", ".vtu"}};
}

}  // namespace

std::vector<FilePattern> animation_files(const std::string& format, const std::string& stem) {
  std::vector<FilePattern> files = files_of_one_animation(format, stem);
  std::ranges::move(files_of_one_animation(format, collider_stem(stem)), std::back_inserter(files));
  return files;
}

std::vector<StreamedResult> obj_sequence(const std::shared_ptr<const Animation>& animation,
                                         const std::string& stem) {
  const auto surface = surface_of(animation);
  std::vector<StreamedResult> files;
  files.reserve(animation->times.size());
  for (std::size_t frame = 0; frame < animation->times.size(); ++frame) {
    files.push_back(
        {frame_file(stem, frame, "obj"), [=](std::ostream& out) { write_obj_frame(out, *surface, frame); }});
  }
  return files;
}

std::vector<StreamedResult> point_cache(const std::shared_ptr<const Animation>& animation,
                                        const std::string& stem) {
  const auto surface = surface_of(animation);
  return {{stem + ".pc2", [=](std::ostream& out) { write_point_cache(out, *surface); }},
          {frame_file(stem, 0, "obj"), [=](std::ostream& out) { write_obj_frame(out, *surface, 0); }}};
}

std::vector<StreamedResult> vtk_sequence(const std::shared_ptr<const Animation>& animation,
                                         const std::string& stem) {
  std::vector<StreamedResult> files{
      {stem + ".pvd", [=](std::ostream& out) { write_vtk_collection(out, *animation, stem); }}};
  for (std::size_t frame = 0; frame < animation->times.size(); ++frame) {
    files.push_back({frame_file(stem, frame, "vtu"),
                     [=](std::ostream& out) { write_vtk_frame(out, *animation, frame); }});
  }
  return files;
}

}  // namespace warpglass
