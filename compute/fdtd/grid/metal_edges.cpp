// The field around a thin wire or a sharp metal edge is singular, and nearly static. Each edge that leaves it
// gets the exact ratio of flux to voltage in that static field, and each face the inverse (Mur, 1981; Noda
// and Yokoyama, 2002).

#include "compute/core/device/parallel.hpp"
#include "compute/fdtd/grid/conformal.hpp"

namespace warpglass::fdtd {
namespace {

/// The radius that a bare line of edges acts with, in cells: exp(−γ) / 2√2.
constexpr double bare_radius = 0.1985;

/// The current at a sheet's edge is integrated up to its thickness over this (Lewin, 1984): 4π exp(π).
constexpr double stopping_ratio = 290.8;

/// One of the four faces around a metal edge, in order about its axis.
struct Spoke {
  Vec3i face;
  int normal = 0;
  int axis = 0;  ///< The axis along which the face leaves the edge.
  bool is_up = true;
  double length = 0;
  bool is_open = false;

  double flux = 0;  ///< The static field's flux through its dual face, and its voltage.
  double voltage = 1;
};

using Spokes = std::array<Spoke, 4>;

struct Treatment {
  Edge edge;
  Spokes spokes;
  bool crowds;
  double skin;  ///< Half the skin depth, over the width that the whole current would flow in if it were even.
};

Spokes spokes_of(const MetalGrid& metal, const Edge& edge) {
  const FieldModel& model = metal.model();
  Spokes spokes;
  for (int turn = 0; turn < 4; ++turn) {
    const int axis = turn % 2 == 0 ? next_axis(edge.axis) : last_axis(edge.axis);
    const Vec3i face = turn < 2 ? edge.node : model.grid.neighbor(edge.node, axis, -1);
    const int normal = 3 - axis - edge.axis;
    spokes.at(turn) = {face,
                       normal,
                       axis,
                       turn < 2,
                       model.lines[axis].width(face[axis]),
                       metal.holds(face) && metal.open_area(face, normal) > 0};
  }
  return spokes;
}

double dual_length(const Spokes& spokes, int turn) {
  return 0.5 * (spokes.at((turn + 1) % 4).length + spokes.at((turn + 3) % 4).length);
}

/// The static field's ratio of flux to voltage along a spoke, over that of an even field.
float crowding_along(const Spokes& spokes, int turn) {
  const Spoke& spoke = spokes.at(turn);
  return static_cast<float>(spoke.flux / (spoke.voltage * (dual_length(spokes, turn) / spoke.length)));
}

/// The potential ln r. Returns the effective width of the current.
double fit_wire(Spokes& spokes, double radius) {
  for (int turn = 0; turn < 4; ++turn) {
    Spoke& spoke = spokes.at(turn);
    spoke.flux = std::atan(spokes.at((turn + 1) % 4).length / spoke.length) +
                 std::atan(spokes.at((turn + 3) % 4).length / spoke.length);
    spoke.voltage = std::log(max(spoke.length / radius, 2.0));
  }
  return 2 * pi * radius;
}

/// The potential rᵛ sin νθ, in the `open` spokes after spoke `first`. Returns the effective width of the
/// current.
double fit_wedge(Spokes& spokes, int first, int open, double thickness) {
  const double power = 2.0 / (open + 1);
  const auto length = [&](int k) { return spokes.at((first + k) % 4).length; };
  const auto stream = [&](int k) {
    const double angle = 0.5 * pi * k + std::atan(length(k + 1) / length(k));
    return std::pow(0.5 * std::hypot(length(k), length(k + 1)), power) * std::cos(power * angle);
  };
  for (int k = 1; k <= open; ++k) {
    Spoke& spoke = spokes.at((first + k) % 4);
    spoke.flux = stream(k - 1) - stream(k);
    spoke.voltage = std::pow(length(k), power) * std::sin(power * 0.5 * pi * k);
  }

  double current = 0;
  double loss = 0;
  for (const double reach : {0.5 * length(0), 0.5 * length(open + 1)}) {
    current += std::pow(reach, power);
    loss += square(power) * (open == 3 ? std::log(max(stopping_ratio * reach / thickness, 8.0))
                                       : std::pow(reach, 2 * power - 1) / (2 * power - 1));
  }
  return square(current) / loss;
}

/// The complex potential beside a slab that fills x > 0, −1 < y < 0, by the Schwarz–Christoffel map
/// π z = sinh(2u) / 2 − u. Its imaginary part, that of cosh u, is the voltage.
std::complex<double> beside_slab(std::complex<double> point) {
  // Newton's method follows the point in from far away, where the slab is a half-plane.
  constexpr int stages = 12;
  const std::complex<double> middle(0, -0.5);
  const double angle = std::arg(middle - point) + pi;
  std::complex<double> u(0.5 * std::log(4 * pi * std::abs(point - middle) * (1 << stages)), 0.5 * angle);
  for (int step = 2 * stages; step >= -4; --step) {
    const std::complex<double> target = middle + (point - middle) * std::exp2(0.5 * max(step, 0));
    u -= (0.5 * std::sinh(2.0 * u) - u - pi * target) / (2.0 * square(std::sinh(u)));
  }
  return std::cosh(u);
}

/// The same for the rim of a sheet whose faces were drawn `above` and `below` its plane, where spoke `first`
/// + 1 is up.
void fit_thick_rim(Spokes& spokes, int first, double above, double below) {
  const auto length = [&](int k) { return spokes.at((first + k) % 4).length; };
  const auto potential = [&](double x, double y) {
    // A point that the drawn metal covers moves to its face.
    y = x < 0 ? y : (y > 0 ? max(y, 1.01 * above) : min(y, -1.01 * below));
    return beside_slab(std::complex<double>(x, y - above) / (above + below));
  };
  const std::array corners{
      potential(0.5 * length(0), 0.5 * length(1)), potential(-0.5 * length(2), 0.5 * length(1)),
      potential(-0.5 * length(2), -0.5 * length(3)), potential(0.5 * length(0), -0.5 * length(3))};
  const std::array ends{potential(0, length(1)), potential(-length(2), 0), potential(0, -length(3))};
  // The stretch of the edges beside a sheet already stands for part of this.
  const std::array stretches{1 - above / length(1), 1.0, 1 - below / length(3)};
  for (int k = 0; k < 3; ++k) {
    Spoke& spoke = spokes.at((first + k + 1) % 4);
    spoke.flux = (corners.at(k) - corners.at(k + 1)).real();
    spoke.voltage = ends.at(k).imag() / stretches.at(k);
  }
}

class EdgeFinder {
 public:
  explicit EdgeFinder(const MetalGrid& metal) : metal_(metal), model_(metal.model()) {
    for (const Object& object : model_.objects) {
      if (object.kind == Object::Kind::wire && object.radius > 0) {
        for (const Edge& edge : edges_of_wire(object, model_)) {
          radii_[key_of(edge)] = object.radius;
        }
      }
      if (model_.is_metal(object.material) && (object.has_flat_faces() || object.axis >= 0) &&
          object.extent.size() != object.drawn.size()) {
        sheets_.push_back(&object);
      }
    }
  }

  bool has_work() const {
    const auto is_lossy = [](const Material& material) { return material.skin_depth > 0; };
    return !model_.like_gprmax() &&
           (model_.is_graded || !radii_.empty() || std::ranges::any_of(model_.materials, is_lossy));
  }

  std::vector<Treatment> in_plane(int x) const {
    std::vector<Treatment> found;
    for (Vec3i node{x, 0, 0}; node.y < model_.grid.cells.y; ++node.y) {
      for (node.z = 0; node.z < model_.grid.cells.z; ++node.z) {
        for (int axis = 0; axis < 3; ++axis) {
          const std::uint16_t material = metal_.kind(node).edges.at(axis).materials[0];
          if (material != wall_material && model_.is_metal(material)) {
            add({node, axis}, model_.materials[material].skin_depth, found);
          }
        }
      }
    }
    return found;
  }

 private:
  std::size_t key_of(const Edge& edge) const { return 3 * model_.grid.index(edge.node) + edge.axis; }

  /// How far the drawn metal reaches from a sheet's rim along a spoke, and against it.
  std::array<double, 2> faces_at(const Edge& edge, const Spoke& up) const {
    const Vec3d middle = model_.lines.to_metres(edge.node.as<double>() + stagger(edge.axis).as<double>());
    for (const Object* sheet : sheets_) {
      if (sheet->is_sheet(up.axis) &&
          overlap(sheet->extent.grown(1e-3 * model_.grid.cell), {middle, middle})) {
        const double high = sheet->drawn.high[up.axis] - middle[up.axis];
        const double low = middle[up.axis] - sheet->drawn.low[up.axis];
        return up.is_up ? std::array{high, low} : std::array{low, high};
      }
    }
    return {};
  }

  /// Spreads the flux evenly over the faces that are whole. Returns its total.
  double fit_plain(Spokes& spokes) const {
    double width = 0;
    for (int turn = 0; turn < 4; ++turn) {
      Spoke& spoke = spokes.at(turn);
      spoke.is_open = spoke.is_open && metal_.is_whole(spoke.face, spoke.normal);
      spoke.flux = spoke.is_open ? dual_length(spokes, turn) : 0;
      width += spoke.flux;
    }
    return width;
  }

  void add(const Edge& edge, double skin_depth, std::vector<Treatment>& found) const {
    Spokes spokes = spokes_of(metal_, edge);
    int open = 0;
    int first = -1;
    bool is_whole = true;
    for (int turn = 0; turn < 4; ++turn) {
      const Spoke& spoke = spokes.at(turn);
      open += spoke.is_open ? 1 : 0;
      first = !spoke.is_open && spokes.at((turn + 1) % 4).is_open && spokes.at((turn + 2) % 4).is_open
                  ? turn
                  : first;
      is_whole &= !spoke.is_open || metal_.is_whole(spoke.face, spoke.normal);
    }

    double width = 0;
    bool crowds = false;
    if (open == 4) {
      const auto radius = radii_.find(key_of(edge));
      crowds = radius != radii_.end();
      width =
          fit_wire(spokes, crowds ? radius->second : bare_radius * min(spokes[0].length, spokes[1].length));
    } else if (first >= 0 && is_whole) {
      crowds = model_.is_graded;
      const auto [above, below] =
          open == 3 ? faces_at(edge, spokes.at((first + 1) % 4)) : std::array<double, 2>{};
      // A sheet that is drawn with no thickness is taken as a few skin depths thick.
      width = fit_wedge(spokes, first, open, std::max({above + below, 3 * skin_depth, 1e-30}));
      const double rounding = 1e-3 * model_.grid.cell;
      if (crowds && above + below > rounding && min(above, below) > -rounding) {
        fit_thick_rim(spokes, first, max(above, 0.0), max(below, 0.0));
      }
    } else {
      width = fit_plain(spokes);
    }
    if (width > 0 && (crowds || skin_depth > 0)) {
      found.push_back({edge, spokes, crowds, 0.5 * skin_depth / width});
    }
  }

  const MetalGrid& metal_;
  const FieldModel& model_;
  std::map<std::size_t, double> radii_;
  std::vector<const Object*> sheets_;  ///< Those that were drawn with a thickness.
};

void apply_treatment(const Treatment& treatment, MetalGrid& metal) {
  const auto& [edge, spokes, crowds, skin] = treatment;
  const double total_flux = spokes[0].flux + spokes[1].flux + spokes[2].flux + spokes[3].flux;
  for (int turn = 0; turn < 4; ++turn) {
    const Spoke& spoke = spokes.at(turn);
    if (!spoke.is_open) {
      continue;
    }
    // Each face carries its flux's share of the current, and all have the same voltage.
    const double aspect = dual_length(spokes, turn) / spoke.length;
    metal.at(spoke.face).skins.at(spoke.normal) +=
        static_cast<float>(skin * aspect * total_flux / spoke.flux);
    if (!crowds) {
      continue;
    }
    const float crowding = crowding_along(spokes, turn);
    metal.at(spoke.face).face_crowding.at(spoke.normal) /= crowding;
    for (const Vec3i node : {spoke.face, metal.model().grid.neighbor(spoke.face, edge.axis, 1)}) {
      if (metal.holds(node)) {
        float& own = metal.at(node).edge_crowding.at(spoke.axis).at(spoke.is_up ? 0 : 1);
        own = own == 1 ? crowding : min(own, crowding);
      }
    }
  }
}

/// The wholly open edges that meet at a node, each with its end that is there.
std::vector<std::pair<Edge, int>> open_edges_at(Vec3i node, const MetalGrid& metal) {
  std::vector<std::pair<Edge, int>> edges;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int end : {1, 0}) {
      const Edge edge{end == 0 ? node : metal.model().grid.neighbor(node, axis, -1), axis};
      if (metal.holds(edge.node) && metal.open(edge) == 1 && !metal.is_port(edge)) {
        edges.emplace_back(edge, end);
      }
    }
  }
  return edges;
}

/// A node at a wire's free end stands for only half a cell of the wire, and its edges for less of the wire's
/// flux. Without this the wire would act half a cell longer at each end.
void shorten_free_ends(const Treatment& wire, MetalGrid& metal) {
  const Grid& grid = metal.model().grid;
  const int along = wire.edge.axis;
  for (const int way : {-1, 1}) {
    const Vec3i tip = way > 0 ? grid.neighbor(wire.edge.node, along, 1) : wire.edge.node;
    const std::vector<std::pair<Edge, int>> leaving = open_edges_at(tip, metal);
    const float crowding = crowding_along(wire.spokes, 0);
    for (const auto& [edge, end] : std::span(leaving).first(leaving.size() == 5 ? 5 : 0)) {
      metal.at(edge.node).edge_crowding.at(edge.axis).at(end) *=
          0.5F * (edge.axis == along ? min(crowding, 1.0F) : 1);
    }
  }
}

/// At a sheet's corner, the edges that leave its plane are crowded by two rims. They have one factor so far,
/// and each rim adds the root of its own.
void crowd_corners(const Treatment& rim, MetalGrid& metal) {
  const auto closed =
      static_cast<int>(std::ranges::find(rim.spokes, false, &Spoke::is_open) - rim.spokes.begin());
  for (const Vec3i tip : {rim.edge.node, metal.model().grid.neighbor(rim.edge.node, rim.edge.axis, 1)}) {
    const std::vector<std::pair<Edge, int>> leaving = open_edges_at(tip, metal);
    for (const auto& [edge, end] : std::span(leaving).first(leaving.size() == 4 ? 4 : 0)) {
      for (const int turn : {(closed + 1) % 4, (closed + 3) % 4}) {
        if (edge.axis == rim.spokes.at(turn).axis && (end == 0) == rim.spokes.at(turn).is_up) {
          metal.at(edge.node).edge_crowding.at(edge.axis).at(end) *=
              std::sqrt(crowding_along(rim.spokes, turn));
        }
      }
    }
  }
}

}  // namespace

void treat_metal_edges(MetalGrid& metal) {
  const EdgeFinder finder(metal);
  std::vector<std::vector<Treatment>> planes(finder.has_work() ? metal.planes() : 0);
  parallel_for(std::ssize(planes), 1, [&](std::int64_t plane, std::int64_t /*end*/) {
    planes[plane] = finder.in_plane(metal.x_of(static_cast<int>(plane)));
  });
  for (const std::vector<Treatment>& treatments : planes) {
    for (const Treatment& treatment : treatments) {
      apply_treatment(treatment, metal);
    }
  }
  for (const std::vector<Treatment>& treatments : planes) {
    for (const Treatment& treatment : treatments) {
      if (treatment.crowds && std::ranges::all_of(treatment.spokes, &Spoke::is_open)) {
        shorten_free_ends(treatment, metal);
      } else if (treatment.crowds && std::ranges::count(treatment.spokes, true, &Spoke::is_open) == 3) {
        crowd_corners(treatment, metal);
      }
    }
  }
}

}  // namespace warpglass::fdtd
