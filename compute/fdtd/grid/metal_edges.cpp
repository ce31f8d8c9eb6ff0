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

class EdgeFinder {
 public:
  explicit EdgeFinder(const MetalGrid& metal) : metal_(metal), model_(metal.model()) {
    for (const Object& object : model_.objects) {
      if (object.kind == Object::Kind::wire && object.radius > 0) {
        for (const Edge& edge : edges_of_wire(object, model_)) {
          radii_[key_of(edge)] = object.radius;
        }
      }
      for (int axis = 0; axis < 3; ++axis) {
        if (object.is_sheet(axis) && model_.materials[object.material].skin_depth > 0) {
          sheets_.emplace_back(object.extent.grown(1e-3 * model_.grid.cell), object.drawn.size()[axis]);
        }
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

  /// A sheet that is drawn with no thickness is taken as a few skin depths thick.
  double thickness_at(const Edge& edge, double skin_depth) const {
    const Vec3d middle = model_.lines.to_metres(edge.node.as<double>() + stagger(edge.axis).as<double>());
    double thickness = 3 * skin_depth;
    for (const auto& [box, own] : sheets_) {
      thickness = overlap(box, {middle, middle}) ? max(thickness, own) : thickness;
    }
    return thickness;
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
      width = fit_wedge(spokes, first, open, skin_depth > 0 ? thickness_at(edge, skin_depth) : 1);
    } else {
      for (int turn = 0; turn < 4; ++turn) {
        Spoke& spoke = spokes.at(turn);
        spoke.is_open = spoke.is_open && metal_.is_whole(spoke.face, spoke.normal);
        spoke.flux = spoke.is_open ? dual_length(spokes, turn) : 0;
        width += spoke.flux;
      }
    }
    if (width > 0 && (crowds || skin_depth > 0)) {
      found.push_back({edge, spokes, crowds, 0.5 * skin_depth / width});
    }
  }

  const MetalGrid& metal_;
  const FieldModel& model_;
  std::map<std::size_t, double> radii_;
  std::vector<std::pair<Bounds<double>, double>> sheets_;  ///< Each lossy sheet's box and thickness.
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
    const auto crowding = static_cast<float>(spoke.flux / (spoke.voltage * aspect));
    metal.at(spoke.face).face_crowding.at(spoke.normal) /= crowding;
    for (const Vec3i node : {spoke.face, metal.model().grid.neighbor(spoke.face, edge.axis, 1)}) {
      if (metal.holds(node)) {
        float& own = metal.at(node).edge_crowding.at(spoke.axis).at(spoke.is_up ? 0 : 1);
        own = own == 1 ? crowding : min(own, crowding);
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
}

}  // namespace warpglass::fdtd
