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

/// An emitter's material, and its shape if it is a sphere or a proxy.
struct EmitterData {
  Vec3 center;
  Real radius = 0;
  Vec3 emission;
  Whole index = 0;
  Whole owner = 0;
};

struct HitEmitter {
  EmitterData emitter_data;
  Whole leaf = 0;  ///< Its leaf of the light tree, or -1 if it is in none.
  Real area = 0;   ///< That of a triangle.
};

struct EmissivePlane {
  Vec3 point;
  Vec3 normal;
  Vec3 emission;
  Whole index = 0;
  Bits rest = 0;  ///< The remapped remainder of the number that chose it.
};
