// What is read of a light before it is sampled.

struct SkyPoint {
  Vec3 radiance;
  Real chance = 0;  ///< Of its cell.
};

/// The lamp that has a slot's turn.
struct LampTurn {
  Vec3 place;
  Real cap = 0;
  Vec3 power;  ///< Times the lamps that share the slot.
  Whole is_sun = 0;
  Bits rest = 0;  ///< Of the number that chose it, which is as good as a fresh one.
};

/// An emitter's material, and its shape if it is a sphere.
struct Glow {
  Vec3 center;
  Real radius = 0;
  Vec3 emission;
  Whole index = 0;
};

struct DrawnEmitter {
  Glow glow;
  Whole owner = 0;
};
