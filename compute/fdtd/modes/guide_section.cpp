#include "compute/fdtd/modes/guide_section.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace warpglass::fdtd {
namespace {

/// Union–find.
class Groups {
 public:
  explicit Groups(int count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }
  int of(int item) {
    while (parents_[item] != item) {
      item = parents_[item] = parents_[parents_[item]];
    }
    return item;
  }
  void join(int a, int b) { parents_[of(a)] = of(b); }

 private:
  std::vector<int> parents_;
};

}  // namespace

Box GuideSection::cover(const SheetGrid& sheet) {
  return {sheet.box.low - unit_vector<int>(sheet.axis), sheet.box.high};
}

GuideSection::GuideSection(const SheetGrid& sheet, KindBox kinds)
    : sheet_(sheet), kinds_(std::move(kinds)), is_closed_(sheet.samples()), is_metal_node_(sheet.nodes()) {
  for (int sample = 0; sample < sheet_.samples(); ++sample) {
    is_closed_[sample] = !sheet_.exists(sample) || is_rim(sample) || is_drawn_metal(sample);
  }
  close_outside_of_shield();
  for (int node = 0; node < sheet_.nodes(); ++node) {
    is_metal_node_[node] =
        is_on_rim(node) ||
        is_metal(sheet_.model, kinds_.at(sheet_.node(node) + sheet_.to_front()).edges.at(sheet_.axis));
  }
  for (int sample = 0; sample < sheet_.samples(); ++sample) {
    if (sheet_.exists(sample) && is_closed_[sample]) {
      is_metal_node_[first_of(sample)] = is_metal_node_[last_of(sample)] = true;
    }
  }
  make_stencil();
}

/// Whether a node is on a side of the rim that is PEC.
bool GuideSection::is_on_side(int node, int direction, bool high) const {
  const Folding& folding = sheet_.model.folding;
  const int axis = sheet_.across(direction);
  const bool is_magnetic = high ? folding.magnetic_high[axis] && sheet_.box.high[axis] == folding.last[axis]
                                : folding.magnetic_low[axis] && sheet_.box.low[axis] == 1;
  return !sheet_.wraps.at(direction) && !is_magnetic &&
         sheet_.offset(node, direction) == (high ? sheet_.cells(direction) : 0);
}

bool GuideSection::is_on_rim(int node) const {
  return is_on_side(node, 0, false) || is_on_side(node, 0, true) || is_on_side(node, 1, false) ||
         is_on_side(node, 1, true);
}

bool GuideSection::is_rim(int sample) const {
  const int other = 1 - sample / sheet_.nodes();
  return is_on_side(sample, other, false) || is_on_side(sample, other, true);
}

bool GuideSection::is_drawn_metal(int sample) const {
  return is_metal(sheet_.model,
                  kinds_.at(sheet_.node(sample)).edges.at(sheet_.across(sample / sheet_.nodes())));
}

/// Anticlockwise, from the face's own node.
std::array<int, 4> GuideSection::edges_around(int face) const {
  return {face, sheet_.nodes() + sheet_.next(face, 0), sheet_.next(face, 1), sheet_.nodes() + face};
}

/// The space between a coaxial line or a hollow guide and the rim would have modes of its own.
void GuideSection::close_outside_of_shield() {
  const int outside = sheet_.samples();
  Groups groups(outside + 1);
  for (int face = 0; face < sheet_.nodes(); ++face) {
    if (!is_face(face)) {
      continue;
    }
    int open = -1;
    bool meets_rim = false;
    const auto edges = edges_around(face);
    for (int side = 0; side < 4; ++side) {
      const int edge = edges.at(side);
      const int normal = sheet_.across(1 - edge / sheet_.nodes());
      const bool is_mirror = sheet_.model.folding.parity[normal] != 0 && sheet_.node(edge)[normal] == 0;
      meets_rim |= is_rim(edge) && !is_mirror && !sheet_.model.is_metal(cell_material(face));
      if (!is_closed_[edge]) {
        groups.join(edge, open = open < 0 ? edge : open);
      }
    }
    if (meets_rim && open >= 0) {
      groups.join(open, outside);
    }
  }
  std::vector<bool> closed = is_closed_;
  for (int sample = 0; sample < outside; ++sample) {
    closed[sample] = closed[sample] || groups.of(sample) == groups.of(outside);
  }
  if (std::count(closed.begin(), closed.end(), false) > 1) {
    is_closed_ = closed;
  }
}

void GuideSection::make_stencil() {
  const double copies = sheet_.model.folding.copies();
  const auto area = [&](int node, bool of_first_cell, bool of_second_cell) {
    return copies * sheet_.span(node, 0, of_first_cell) * sheet_.span(node, 1, of_second_cell);
  };
  std::vector<int> node_numbers(sheet_.nodes(), -1);
  for (int node = 0; node < sheet_.nodes(); ++node) {
    if (!is_metal_node_[node]) {
      node_numbers[node] = static_cast<int>(nodes_.size());
      nodes_.push_back(node);
      stencil_.node_areas.push_back(area(node, false, false));
    }
  }
  std::vector<int> edge_numbers(sheet_.samples(), -1);
  for (int sample = 0; sample < sheet_.samples(); ++sample) {
    if (is_closed_[sample]) {
      continue;
    }
    const int direction = sample / sheet_.nodes();
    const int edge = edge_numbers[sample] = static_cast<int>(edges_.size());
    edges_.push_back(sample);
    stencil_.edge_areas.push_back(area(sample, direction == 0, direction == 1));
    for (const auto& [node, sense] : {std::pair{first_of(sample), -1}, {last_of(sample), 1}}) {
      if (node_numbers[node] >= 0) {
        stencil_.gradient.push_back({edge, node_numbers[node], sense / sheet_.span(sample, direction, true)});
      }
    }
  }
  for (int face = 0; face < sheet_.nodes(); ++face) {
    if (!is_face(face) || kinds_.at(sheet_.node(face)).scales.at(3 + sheet_.axis) == 0) {
      continue;
    }
    const auto around = edges_around(face);
    for (int side = 0; side < 4; ++side) {
      if (const int edge = edge_numbers[around.at(side)]; edge >= 0) {
        stencil_.curl.push_back({static_cast<int>(faces_.size()), edge,
                                 (side < 2 ? 1 : -1) / sheet_.span(face, 1 - side % 2, true)});
      }
    }
    faces_.push_back(face);
    stencil_.face_areas.push_back(area(face, true, true));
  }
}

ModeMedia GuideSection::media_at(double frequency) const {
  const FieldModel& model = sheet_.model;
  const double time_step = model.grid.time_step;
  // Poles and conductivities are stepped by the trapezoidal rule, which warps their frequency.
  const double warped = std::tan(pi * frequency * time_step) / (pi * time_step);
  ModeMedia media{stepped_wavenumber(frequency, time_step) * model.grid.cell};
  std::vector<std::array<std::complex<double>, field_components>> values;
  for (const CellKind& kind : kinds_.kinds) {
    auto& own = values.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      own.at(axis) = mixed(model, kind.edges.at(axis), kind.scales.at(axis)).permittivity_at(axis, warped);
      own.at(3 + axis) = face_material(model, kind, axis).permittivity_at(axis, warped);
      const Material& bulk = model.materials[kind.cell_material];
      media.densest =
          max(media.densest, bulk.permittivity_at(axis, warped).real() * max_component(bulk.permeability));
    }
  }
  const auto value = [&](int component, int index, bool in_front) {
    return values[kinds_.index_at(sheet_.node(index) + (in_front ? sheet_.to_front() : Vec3i{}))].at(
        component);
  };

  // Two slight perturbations part degenerate modes: into polarizations along the axes, and into TE before TM.
  for (const int sample : edges_) {
    const int direction = sample / sheet_.nodes();
    media.edge_permittivities.push_back((direction == 0 ? 1 + 1e-6 : 1) *
                                        value(sheet_.across(direction), sample, false));
    media.edge_permeabilities.push_back(value(3 + sheet_.across(1 - direction), sample, true));
  }
  for (const int node : nodes_) {
    media.node_permittivities.push_back((1 - 2e-5) * value(sheet_.axis, node, true));
  }
  for (const int face : faces_) {
    media.face_permeabilities.push_back(value(3 + sheet_.axis, face, false));
  }
  return media;
}

bool GuideSection::is_uniform() const {
  return std::ranges::all_of(faces_, [&](int face) {
    return kinds_.at(sheet_.node(face)).cell_material ==
           kinds_.at(sheet_.node(face) - unit_vector<int>(sheet_.axis)).cell_material;
  });
}

double GuideSection::share_at_rim(const Eigenmode& mode) const {
  std::vector<bool> is_outer(sheet_.nodes());
  for (int side = 0; side < 4; ++side) {
    const int direction = side / 2;
    const bool high = side % 2 == 1;
    bool is_open = false;
    for (int node = 0; node < sheet_.nodes(); ++node) {
      const int sample = (1 - direction) * sheet_.nodes() + node;
      is_open |= sheet_.exists(sample) && is_on_side(node, direction, high) && !is_drawn_metal(sample) &&
                 !is_closed_[direction * sheet_.nodes() + node -
                             (high ? (direction == 0 ? sheet_.nodes(1) : 1) : 0)];
    }
    const int axis = sheet_.across(direction);
    const Axis& lines = sheet_.model.lines[axis];
    const double low = lines.position(sheet_.box.low[axis]);
    const double width = lines.position(sheet_.box.high[axis]) - low;
    for (int node = 0; node < sheet_.nodes() && is_open; ++node) {
      const double share = (lines.position(sheet_.node(node)[axis] + 0.5) - low) / width;
      is_outer[node] = is_outer[node] || (high ? share > 0.9 : share < 0.1);
    }
  }
  std::array<double, 2> powers{};
  for (std::size_t i = 0; i < edges_.size(); ++i) {
    powers.at(is_outer[first_of(edges_[i])] ? 1 : 0) +=
        stencil_.edge_areas[i] * std::abs(mode.e[i] * mode.q[i]);
  }
  return powers[1] / (powers[0] + powers[1]);
}

/// Each node's conductor, or -1 for the ground and for what is not metal. The ground has the most of the rim.
std::vector<int> GuideSection::number_conductors() const {
  Groups groups(sheet_.nodes());
  for (int sample = 0; sample < sheet_.samples(); ++sample) {
    if (sheet_.exists(sample) && is_closed_[sample]) {
      groups.join(first_of(sample), last_of(sample));
    }
  }
  std::vector<double> sizes(sheet_.nodes());
  for (int node = 0; node < sheet_.nodes(); ++node) {
    sizes[groups.of(node)] += is_on_rim(node) ? sheet_.nodes() : (is_metal_node_[node] ? 1 : 0);
  }
  const auto ground = std::ranges::max_element(sizes) - sizes.begin();
  std::vector<int> conductors(sheet_.nodes());
  for (int node = 0; node < sheet_.nodes(); ++node) {
    conductors[node] = is_metal_node_[node] && groups.of(node) != ground ? groups.of(node) : -1;
  }
  return conductors;
}

std::vector<int> GuideSection::senses_of_currents(const Eigenmode& mode) const {
  std::vector<int> conductors = number_conductors();
  std::map<int, std::complex<double>> currents;
  for (std::size_t i = 0; i < edges_.size(); ++i) {
    currents[conductors[first_of(edges_[i])]] += width_of(i) * mode.q[i];
    currents[conductors[last_of(edges_[i])]] -= width_of(i) * mode.q[i];
  }
  currents[-1] = 0;
  const std::complex<double> largest =
      std::ranges::max_element(currents, {}, [](const auto& each) { return std::abs(each.second); })->second;
  std::ranges::transform(conductors, conductors.begin(), [&](int conductor) {
    const double sense = (currents[conductor] * std::conj(largest)).real();
    return sense > 0 ? 1 : (sense < 0 ? -1 : 0);
  });
  return conductors;
}

std::vector<double> GuideSection::current_weights(const Eigenmode& mode) const {
  const std::vector<int> senses = senses_of_currents(mode);
  // An electric plane's images carry the opposite currents.
  const bool has_opposites = max_component(-sheet_.model.folding.parity) > 0;
  const auto share_of = [&](int node) { return has_opposites ? 0.5 * senses[node] : max(senses[node], 0); };
  std::vector<double> weights(edges_.size());
  for (std::size_t i = 0; i < edges_.size(); ++i) {
    weights[i] = width_of(i) * (share_of(first_of(edges_[i])) - share_of(last_of(edges_[i])));
  }
  return weights;
}

std::optional<OpenRim> GuideSection::open_rim(const Eigenmode& mode) const {
  const std::vector<int> conductors = number_conductors();
  const std::vector<int> senses = senses_of_currents(mode);
  OpenRim rim;
  std::map<int, int> numbers;
  const auto number_of = [&](int node) {
    if (is_metal_node_[node] && senses[node] <= 0) {
      return is_imagined(node) ? OpenRim::rim : OpenRim::ground;
    }
    return numbers.try_emplace(is_metal_node_[node] ? conductors[node] : node, numbers.size()).first->second;
  };
  for (const int sample : edges_) {
    rim.ends.push_back({number_of(first_of(sample)), number_of(last_of(sample))});
    rim.lengths.push_back(sheet_.span(sample, sample / sheet_.nodes(), true));
  }
  rim.unknowns = static_cast<int>(numbers.size());
  const auto has = [&](int kind) {
    return std::ranges::any_of(rim.ends, [kind](const auto& ends) { return std::ranges::min(ends) == kind; });
  };
  return has(OpenRim::rim) && has(OpenRim::ground) ? std::optional(std::move(rim)) : std::nullopt;
}

}  // namespace warpglass::fdtd
