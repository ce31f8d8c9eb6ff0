// Looks up a table of directional albedos.

struct Albedos {
  Real first = 0;
  Real second = 0;
};

/// A cell's four corners, so that one read serves a bilinear interpolation.
struct AlbedoCell {
  alignas(16) Albedos low_left;
  Albedos low_right;
  Albedos high_left;
  Albedos high_right;
};

/// A view's place along a table's row, from 0 to 1. Masking sets in where the cosine is about α, so half of
/// the columns follow that ratio.
WG_HOST_DEVICE inline Real albedo_coordinate(Real cosine, Real alpha) {
  return 0.5F * (sqrt(cosine) + cosine / (cosine + alpha * (1 - cosine)));
}

WG_HOST_DEVICE inline Albedos albedos_at(const raytracer::AlbedoCell* tables, Whole table, Real alpha,
                                         Real cosine, Mask active) {
  const Real across = clamped(albedo_coordinate(cosine, alpha), 0.0F, 0.99999F) * albedo_columns;
  const Real down = clamped(sqrt(alpha), 0.0F, 0.99999F) * albedo_rows;
  const auto cell = read_lanes<AlbedoCell>(
      active, [&](int index) { return tables + index; },
      table * albedo_table_cells + to_whole(down) * albedo_columns + to_whole(across));
  const auto between = [](const Albedos& a, const Albedos& b, Real share) {
    return Albedos{a.first + share * (b.first - a.first), a.second + share * (b.second - a.second)};
  };
  const Real right = across - truncated(across);
  return between(between(cell.low_left, cell.low_right, right),
                 between(cell.high_left, cell.high_right, right), down - truncated(down));
}
