#include "compute/cloth/solver/dynamics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/cloth/setup/sparsity_pattern.hpp"
#include "compute/cloth/solver/work.hpp"

namespace warpglass::cloth {
namespace {

constexpr double forever = 1e9;

/// The stable explicit time step. 2/ω is the limit for a linear system, and damping lowers it. The safety
/// factors allow for the stiffening of a stretched mesh, and for wind drag, which one substep must not
/// overshoot.
double explicit_stable_step(const ClothSpec& spec, double fastest_mode) {
  constexpr double safety = 0.9;
  constexpr double speed_through_air = 10;
  const Air& air = spec.settings.air;
  double step = spec.step;
  double damping = 0;
  for (const Body& body : spec.bodies) {
    const Material& material = spec.materials[body.material];
    damping = std::max(damping, material.damping);
    const double resistance = std::max(air.drag, air.lift) * (length(air.wind) + speed_through_air);
    step = std::min(step, 0.5 * material.density * material.thickness / resistance);
  }
  const double elastic =
      safety * 2 /
      (std::sqrt(fastest_mode + square(damping * fastest_mode / 2)) + damping * fastest_mode / 2);
  return air.is_felt() ? std::min(step, elastic) : std::min(elastic, forever);
}

/// How far a collider's animation has moved each of its nodes, in the solver's order, at each sample.
std::vector<Vec3> animated_displacements(const PartSource& source) {
  const VertexAnimation& animation = source.mesh->animation;
  const int first = std::ranges::min(source.nodes);
  std::vector<Vec3> displacements(animation.samples() * source.nodes.size());
  for (int sample = 0; sample < animation.samples(); ++sample) {
    for (std::size_t node = 0; node < source.nodes.size(); ++node) {
      const int vertex = source.mesh->vertex_of[node];
      displacements[sample * source.nodes.size() + source.nodes[node] - first] =
          source.placement
              .vector(animation.at(sample, vertex).as<double>() - animation.at(0, vertex).as<double>())
              .as<float>();
    }
  }
  return displacements;
}

}  // namespace

template <class T>
void Dynamics::put(T* to, const std::vector<T>& values) {
  if (!values.empty()) {
    queue_.upload(to, values.data(), sizeof(T) * values.size());
  }
}

template <class T>
T* Dynamics::constant(const std::vector<T>& values) {
  auto* data = reinterpret_cast<T*>(constants_.emplace_back(queue_, sizeof(T) * values.size()).data());
  put(data, values);
  return data;
}

template <class T>
Items<const T> Dynamics::constant_items(const std::vector<T>& values) {
  return {constant(values), static_cast<int>(values.size())};
}

template <class T>
T* Dynamics::zeroed(std::size_t count) {
  return reinterpret_cast<T*>(variables_.emplace_back(queue_, sizeof(T) * count).data());
}

Dynamics::Dynamics(const ClothSpec& spec, const MeshLayout& layout, Queue& queue)
    : queue_(queue),
      layout_(layout),
      slice_(queue, 1),
      scratch_(queue, gpu_scratch_words),
      world_{.settings = spec.settings} {
  const RestElements elements = make_elements(spec, layout);
  store_nodes(spec);
  store_deformations(spec);
  store_elements(spec, elements);
  store_equations(make_pattern(elements, layout.body_nodes, queue.on_gpu() ? rows_together_on_gpu : 1));
  store_contacts(spec);

  world_.settings.substep = spec.step;
  if (!spec.settings.is_implicit()) {
    store_materials(spec);
    start_from(Phase::estimate_frequency);
  }
  choose_substeps(spec);
  store_materials(spec);
  rewind();
}

void Dynamics::store_nodes(const ClothSpec& spec) {
  const std::size_t count = layout_.nodes.size();
  world_.body_nodes = layout_.body_nodes;
  world_.solved_nodes = layout_.solved_nodes;
  world_.sewing = layout_.sewing;
  world_.all_nodes = static_cast<int>(count);
  Bounds<double> box;
  for (int node = 0; node < layout_.body_nodes; ++node) {
    world_.total_mass += layout_.nodes[node].is_free() ? layout_.nodes[node].mass : 0;
    box = box.with(layout_.start[node]).with(layout_.rest[node]);
  }
  world_.extent = box.reach();
  world_.nodes = constant(layout_.nodes);
  world_.reaches = constant(layout_.reaches);
  world_.parts = constant_items(layout_.parts);
  world_.motions = constant(spec.motions);
  world_.keyframes = constant(spec.keyframes);
  world_.attachments = constant(layout_.attachments);
  world_.is_on_seam = constant(layout_.is_on_seam);
  world_.start = constant(layout_.start);
  world_.rest = constant(layout_.rest);
  const Groups faces = grouped(layout_.body_nodes, [&](const auto& add) {
    for (int corner = 0; corner < 3 * layout_.body_faces; ++corner) {
      add(layout_.faces[corner / 3].corners[corner % 3], corner / 3);
    }
  });
  world_.faces_of_nodes = {constant(faces.starts), constant(faces.items)};
  world_.face_forces = zeroed<Vec3>(layout_.body_faces);
  world_.last_supported = zeroed<int>(layout_.parts.size());
  for (Vec3d** array :
       {&world_.positions, &world_.velocities, &world_.trial, &world_.safe, &world_.predicted}) {
    *array = zeroed<Vec3d>(count);
  }
  for (Vec3d** array : {&world_.earlier_positions, &world_.earlier_velocities}) {
    *array = zeroed<Vec3d>(spec.settings.integrator == Integrator::bdf2 ? count : 0);
  }
  world_.shown_velocities = zeroed<Vec3>(count);
}

void Dynamics::store_deformations(const ClothSpec& spec) {
  std::vector<Deformation> deformations;
  for (std::size_t part = layout_.body_parts; part < layout_.parts.size(); ++part) {
    if (layout_.parts[part].deformation >= 0) {
      const ColliderSpec& obstacle = spec.obstacles[part - layout_.body_parts];
      const PartSource& source = layout_.sources[part];
      deformations.push_back({obstacle.playback, std::ranges::min(source.nodes), source.mesh->nodes(),
                              constant(animated_displacements(source)), obstacle.motion});
    }
  }
  world_.deformations = constant(deformations);
}

/// The materials' viscosities depend on the substep.
void Dynamics::store_materials(const ClothSpec& spec) {
  std::vector<ElementMaterial> materials;
  for (const Material& material : spec.materials) {
    materials.emplace_back(material.element_material).viscosity =
        static_cast<float>(material.damping / world_.settings.substep);
  }
  world_.elements.element_materials = constant(materials);
}

void Dynamics::store_elements(const ClothSpec& spec, const RestElements& elements) {
  world_.elements = {
      .triangles = {constant(elements.triangles), static_cast<int>(elements.triangles.size())},
      .shrinking_triangles =
          elements.shrinking_triangles.empty() ? nullptr : constant(elements.shrinking_triangles),
      .hinges = constant_items(elements.hinges),
      .hinge_sides = constant(elements.hinge_sides),
      .hinge_materials = constant(elements.hinge_materials),
      .plates = constant_items(elements.curved_plates),
      .tetrahedra = constant_items(elements.tetrahedra),
      .seam_springs = constant_items(layout_.seam_springs),
      .force_slots = {constant(elements.force_slots.starts), constant(elements.force_slots.items)},
      .membrane_states = zeroed<MembraneState>(elements.triangles.size()),
      .bends = zeroed<float>(2 * elements.hinges.size()),
      .spare_bends = zeroed<float>(2 * elements.hinges.size()),
      .forces = zeroed<Vec3>(elements.force_slots.items.size())};
  world_.elements.blocks =
      zeroed<Matrix3>(world_.elements.first_solid_block() + 6 * elements.tetrahedra.size());
  if (std::ranges::any_of(spec.materials, [](const Material& material) { return material.damping > 0; })) {
    world_.elements.previous_strains = zeroed<Vec3>(elements.triangles.size() + 1);
    world_.elements.previous_moments = zeroed<float>(elements.hinges.size());
    world_.elements.previous_solid_strains = zeroed<Symmetric3>(elements.tetrahedra.size());
  }
  for (const auto& shapes : elements.shrinking_triangles) {
    unshrunk_triangles_.push_back(shapes[0]);
  }
}

void Dynamics::store_equations(const SparsityPattern& pattern) {
  // Pad for the colliders' nodes, which contact pairs read as zero displacement.
  const std::size_t padded = std::size_t{tile_nodes} * divide_rounding_up(world_.all_nodes, tile_nodes);
  const std::size_t patches = pattern.level_starts.back();
  Equations& equations = world_.equations;
  equations = {.tiles = pattern.tiles,
               .slices = constant(pattern.slices),
               .columns = constant(pattern.columns),
               .constants = constant(pattern.constants),
               .source_starts = constant(pattern.sources.starts),
               .sources = constant(pattern.sources.items),
               .links = constant(pattern.links),
               .words = zeroed<float>(9 * pattern.columns.size() + 1),
               .coarse = {.levels = static_cast<int>(pattern.level_starts.size()) - 1,
                          .row_starts = constant(pattern.patch_columns.starts),
                          .rows = constant(pattern.patch_rows),
                          .columns = constant(pattern.patch_columns.items),
                          .blocks = zeroed<PatchBlock>(pattern.patch_rows.size()),
                          .node_levers = zeroed<LeverArm>(padded),
                          .patch_levers = zeroed<LeverArm>(patches),
                          .inverses = zeroed<Quad>(patches / patch_branches * (domain_words / 4)),
                          .tile_loads = zeroed<SpatialVector>(pattern.tiles + patch_branches)},
               .preconditioned = zeroed<PaddedVec3>(padded)};
  std::copy(pattern.level_starts.begin(), pattern.level_starts.end(), equations.coarse.starts.begin());
  for (Symmetric3** array : {&equations.own, &equations.anchors, &equations.diagonal, &equations.jacobi}) {
    *array = zeroed<Symmetric3>(padded);
  }
  for (Vec3** array : {&equations.right_side, &equations.solution, &equations.residual, &equations.product,
                       &equations.direction, &equations.direction_product}) {
    *array = zeroed<Vec3>(padded);
  }
  matrix_bytes_ =
      static_cast<double>(10 * sizeof(float) * pattern.columns.size() + sizeof(Link) * pattern.links.size());
}

void Dynamics::store_contacts(const ClothSpec& spec) {
  const std::size_t nodes = layout_.solved_nodes;
  const std::size_t faces = layout_.body_faces;
  Contacts& contacts = world_.contacts;
  contacts = {
      .colliders = constant_items(layout_.colliders),
      .collider_contacts = zeroed<ColliderContact>(
          layout_.body_nodes * std::min<std::size_t>(layout_.colliders.size(), max_collider_contacts)),
      .collider_contact_counts = zeroed<std::uint8_t>(nodes),
      .faces = {constant(layout_.faces), static_cast<int>(layout_.faces.size())},
      .body_faces = layout_.body_faces,
      .searches = spec.self_contact || spec.bodies.size() > 1 || layout_.faces.size() > faces,
      .within_bodies = spec.self_contact,
      .from = zeroed<PaddedPoint>(layout_.nodes.size()),
      .to = zeroed<PaddedPoint>(layout_.nodes.size()),
      .searched = zeroed<Vec3d>(layout_.nodes.size()),
      .last_pinched = zeroed<int>(layout_.nodes.size()),
      .lists = {{{zeroed<int>(faces + 1)}, {zeroed<int>(faces + 1)}}},
      .counters = zeroed<int>(2),
      .scan_space = zeroed<int>(std::max(faces, nodes) / 32 + 4),
      .pairs_of_nodes = {zeroed<int>(nodes + 1)},
      .enlisted = zeroed<int>(nodes),
      .spring_counts = zeroed<int>(nodes + 1)};
  for (int boxes = contacts.faces.count; contacts.box_levels == 0 || boxes > 1; ++contacts.box_levels) {
    boxes = divide_rounding_up(boxes, box_branches);
    contacts.box_starts.at(contacts.box_levels + 1) =
        contacts.box_starts.at(contacts.box_levels) + boxes * box_branches;
  }
  contacts.boxes = zeroed<MovingBox>(contacts.box_starts.at(contacts.box_levels));
  reserve_pairs(layout_.body_nodes);
}

/// Grows the pair arrays. Only the current list is copied, since the broad phase rebuilds the rest.
void Dynamics::reserve_pairs(int pairs) {
  Contacts& contacts = world_.contacts;
  std::vector<Memory> memory;
  const auto take = [&]<class T>(T*& array, std::size_t each = 1) {
    array = reinterpret_cast<T*>(memory.emplace_back(queue_, each * sizeof(T) * pairs).data());
  };
  const PairList old = contacts.lists.at(state_.list);
  for (PairList& list : contacts.lists) {
    take(list.keys);
    take(list.pairs);
    take(list.states);
  }
  take(contacts.candidates);
  take(contacts.pairs_of_nodes.items, 4);
  take(contacts.spring_ends, 4);
  take(contacts.springs_of_pairs);
  take(contacts.springs);
  take(contacts.spring_products);
  if (state_.pairs > 0) {
    queue_.copy("transfer", contacts.lists.at(state_.list).keys, old.keys, sizeof(int) * state_.pairs);
    queue_.copy("transfer", contacts.lists.at(state_.list).pairs, old.pairs, sizeof(Pair) * state_.pairs);
    queue_.copy("transfer", contacts.lists.at(state_.list).states, old.states,
                sizeof(PairState) * state_.pairs);
  }
  contacts.room = pairs;
  pair_memory_ = std::move(memory);
}

void Dynamics::choose_substeps(const ClothSpec& spec) {
  double count = spec.implicit_substeps();
  if (!spec.settings.is_implicit()) {
    stable_step_ = explicit_stable_step(spec, state_.fastest_mode);
    count = std::max(1.0 * spec.substeps, std::ceil(spec.step / stable_step_));
  }
  constexpr double max_substeps = 1e8;
  if (!(count <= max_substeps)) {
    throw RunError(fmt::format(
        "The stable time step is {:.3g} s, so each time step would take {:.3g} substeps. Choose an "
        "implicit integrator.",
        stable_step_, count));
  }
  substeps_ = std::max(1, static_cast<int>(count));
  world_.settings.substep = spec.step / substeps_;
}

void Dynamics::start_from(Phase phase) {
  for (Memory& memory : variables_) {
    memory.zero();
  }
  put(world_.nodes, layout_.nodes);
  put(world_.elements.triangles.data, unshrunk_triangles_);
  for (Vec3d* array : {world_.positions, world_.trial, world_.safe}) {
    put(array, layout_.start);
  }
  put(world_.velocities, layout_.start_velocities);
  world_.settings.mouse_spring = {};
  state_ = {.phase = phase};
  run(0, forever);
}

void Dynamics::rewind() {
  start_from(Phase::forces);
}

void Dynamics::apply(const SolverSettings& settings) {
  const SolverSettings old = std::exchange(world_.settings, settings);
  world_.settings.substep = old.substep;
  world_.settings.mouse_spring = old.mouse_spring;
}

void Dynamics::set_mouse_spring(int node, Vec3d target) {
  // The mouse spring follows within a few frames, but is too weak to tear the cloth or pull it through a
  // collider.
  constexpr double frequency = 40;
  constexpr double max_acceleration = 30;
  world_.settings.mouse_spring = {node, target, static_cast<float>(world_.total_mass * square(frequency)),
                                  static_cast<float>(world_.total_mass * max_acceleration)};
}

void Dynamics::set_motion(int node, int motion) {
  Node changed = layout_.nodes[node];
  changed.motion = motion;
  queue_.upload(world_.nodes + node, &changed, sizeof(changed));
}

void Dynamics::clear_counts() {
  state_.counts = {};
}

void Dynamics::run(std::int64_t last_substep, double seconds) {
  Slice slice{.state = state_, .last_substep = last_substep, .seconds = seconds};
  if (!queue_.on_gpu()) {
    run_on_cpu(world_, slice);
  } else if constexpr (built_with_cuda) {
    queue_.upload(slice_.data(), &slice, sizeof(slice));
    run_on_gpu(queue_, world_, slice_.data(), scratch_.data());
    // Waiting here keeps the step's time out of the transfer's.
    queue_.wait();
    slice = *static_cast<const Slice*>(queue_.read_back(slice_.data(), sizeof(slice)));
    note_gpu_launch(queue_, world_);
  }
  const int iterations = slice.state.counts.linear_iterations - state_.counts.linear_iterations;
  state_ = slice.state;
  report_work(queue_, {world_, matrix_bytes_, state_, iterations}, slice.activity_times);

  if (const int wanted = std::exchange(state_.wanted_pair_capacity, 0); wanted > 0) {
    const double max_pairs = std::min(4e8, 4e6 + 400.0 * layout_.body_nodes);
    if (wanted > max_pairs) {
      throw RunError(
          fmt::format("{} contact pairs arise in one substep, and there is room for {:.0f}. "
                      "Raise solver.substeps, or use a thinner material.",
                      wanted, max_pairs));
    }
    reserve_pairs(wanted + wanted / 4);
  }
}

}  // namespace warpglass::cloth
