#include "compute/cloth/untangle/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/design/located_error.hpp"
#include "compute/core/text.hpp"

namespace warpglass::cloth {
namespace {

std::string place_text(Vec3d place) {
  return fmt::format("{:.4g}, {:.4g}, {:.4g} m", place.x, place.y, place.z);
}

}  // namespace

UntangleReport::UntangleReport(const Scene& scene, const MeshLayout& layout, const std::vector<Vec3d>& given)
    : scene_(scene), layout_(layout), given_(given), first_contacts_(layout.parts.size()) {}

std::string UntangleReport::name_of_face(int face) const {
  const int part = part_of_face(face);
  const BodyMesh& mesh = *layout_.sources[part].mesh;
  return layout_.parts[part].is_collider
             ? name_of_part(part)
             : fmt::format("{} of {}", mesh.given.name_of(mesh.face_elements[layout_.face_sources[face]]),
                           name_of_part(part));
}

Vec3d UntangleReport::place_of(const Crossing& faces) const {
  const auto size = [&](int face) { return box_of_face(given_, layout_.faces[face].corners).half_area(); };
  return center_of_face(
      given_, layout_.faces[size(faces.first) <= size(faces.second) ? faces.first : faces.second].corners);
}

void UntangleReport::note_contacts(const Survey& survey, const std::vector<Intruder>& intruders) {
  const auto note = [&](int own, int other, Vec3d place) {
    for (const auto& [part, partner] : {std::pair(own, other), {other, own}}) {
      if (first_contacts_[part].part < 0) {
        first_contacts_[part] = {partner, place};
      }
    }
  };
  for (const Intruder& intruder : intruders) {
    note(layout_.nodes[intruder.node].part, intruder.part, given_[intruder.node]);
  }
  for (const Crossing& faces : survey.crossings) {
    note(part_of_face(faces.first), part_of_face(faces.second), place_of(faces));
  }
  for (const NearPair& pair : survey.near_pairs) {
    note(part_of_face(pair.faces.first), part_of_face(pair.faces.second), place_of(pair.faces));
  }
}

Diagnostic UntangleReport::moved(int part, double furthest) const {
  const auto& [other, place] = first_contacts_[part];
  const std::string cause =
      other < 0 ? "it is in the way of a body that starts touching something"
                : fmt::format("it starts touching or crossing {} near {}",
                              other == part ? "itself" : name_of_part(other), place_text(place));
  return entry_of_part(scene_, part)
      .diagnostic("shape", fmt::format("{}, so its vertices were first moved by up to {}", cause,
                                       with_prefix(furthest, "m")));
}

void UntangleReport::refuse(const Intruder& deepest, const std::vector<Intruder>& intruders,
                            double limit) const {
  std::vector<Vec3d> points{given_[deepest.node]};
  for (const Intruder& intruder : intruders) {
    points.push_back(given_[intruder.node]);
  }
  const std::string cause = fmt::format(
      "it starts {} inside {}, near {}, and only {} is moved out. Move it clear{}",
      with_prefix(deepest.depth(), "m"), name_of_part(deepest.part), place_text(points[0]),
      with_prefix(limit, "m"),
      layout_.parts[deepest.part].is_collider ? " or, if it belongs there, set that collider's hollow = true"
                                              : "");
  throw LocatedError(entry_of_part(scene_, layout_.nodes[deepest.node].part).diagnostic("shape", cause),
                     points);
}

void UntangleReport::refuse(const Survey& first, const Survey& last) const {
  const Crossing named = std::ranges::min(
      first.crossings.empty() ? last.crossings : first.crossings, {},
      [&](const Crossing& each) { return length(place_of(each) - place_of(last.crossings[0])); });
  std::vector<Vec3d> points{place_of(named)};
  for (const Crossing& faces : last.crossings) {
    points.push_back(place_of(faces));
  }
  const std::string cause =
      fmt::format("the start cannot be untangled near {}, where {} crosses {}. Move them apart",
                  place_text(points[0]), name_of_face(named.first), name_of_face(named.second));
  throw LocatedError(entry_of_part(scene_, part_of_face(named.first)).diagnostic("shape", cause), points);
}

}  // namespace warpglass::cloth
