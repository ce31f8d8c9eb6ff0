// The records that light sampling reads from a scene.

struct SkyPoint {
  Vec3 radiance;
  Real probability = 0;  ///< The probability of its cell.
};

/// The punctual light that was selected for a slot.
struct SelectedLight {
  Vec3 place;
  Real cap = 0;
  Vec3 power;  ///< Its power towards the lit point, over the probability of selecting it.
  Whole is_sun = 0;
  Bits rest = 0;  ///< The remapped remainder of the number that chose it, which can be used again.
};

/// An emissive triangle, sphere or proxy of a field, in world space.
struct Emitter {
  alignas(16) Vec3 point;  ///< A centre, or a triangle's first corner.
  Real radius = 0;
  Vec3 emission;
  Whole owner = 0;  ///< As in a Hit.
  Vec3 to_second;
  Whole index = 0;
  Vec3 to_third;
  Real area = 0;
  Vec3 normal;
  Real margin = 0;
  Whole is_textured = 0;  ///< Whether its emission or its opacity varies.
  Vec3 padding;
};

struct EmissivePlane {
  Vec3 point;
  Vec3 normal;
  Vec3 emission;
  Whole index = 0;
  Bits rest = 0;  ///< The remapped remainder of the number that chose it.
};
