#pragma once

#include "compute/cloth/untangle/intruders.hpp"
#include "compute/cloth/untangle/survey.hpp"

namespace warpglass::cloth {

/// The warnings and refusals of untangling.
class UntangleReport {
 public:
  /// `given` is the positions before any move. The arguments must outlive this.
  UntangleReport(const Scene& scene, const MeshLayout& layout, const std::vector<Vec3d>& given);

  /// Remembers the first thing that each body touches.
  void note_contacts(const Survey& survey, const std::vector<Intruder>& intruders);

  Diagnostic moved(int part, double furthest) const;

  /// Throws LocatedError for a body that is further than `limit` inside something.
  [[noreturn]] void refuse(const Intruder& deepest, const std::vector<Intruder>& intruders,
                           double limit) const;

  /// Throws LocatedError, which names the crossing at the start that is nearest to one that is left.
  [[noreturn]] void refuse(const Survey& first, const Survey& last) const;

 private:
  struct Contact {
    int part = -1;
    Vec3d place;
  };

  int part_of_face(int face) const { return layout_.part_of(layout_.faces[face]); }
  std::string name_of_part(int part) const { return entry_of_part(scene_, part).path(); }
  std::string name_of_face(int face) const;

  /// The centre of the smaller of two faces.
  Vec3d place_of(const Crossing& faces) const;

  const Scene& scene_;
  const MeshLayout& layout_;
  const std::vector<Vec3d>& given_;
  std::vector<Contact> first_contacts_;
};

}  // namespace warpglass::cloth
