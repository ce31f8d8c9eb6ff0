// The records that light sampling reads from a scene.

struct SkyPoint {
  Vec3 radiance;
  Real probability = 0;  ///< The probability of its cell.
};

/// The punctual light that was selected for a slot.
struct SelectedLight {
  Vec3 place;
  Real cap = 0;
  Vec3 power;  ///< Its power, times the number of lights that share the slot.
  Whole is_sun = 0;
  Bits rest = 0;  ///< The remapped remainder of the number that chose it, which can be used again.
};

/// An emitter's material, and its shape if it is a sphere.
struct EmitterData {
  Vec3 center;
  Real radius = 0;
  Vec3 emission;
  Whole index = 0;
};

struct DrawnEmitter {
  EmitterData emitter_data;
  Whole owner = 0;
};
