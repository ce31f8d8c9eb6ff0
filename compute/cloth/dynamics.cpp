#include "compute/cloth/dynamics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/cloth/setup/pattern.hpp"
#include "compute/cloth/work.hpp"

namespace warpglass::cloth {
namespace {

constexpr double forever = 1e9;

/// The longest implicit substep. Longer ones take more of Newton's iterations than they save.
constexpr double usual_substep = 1.0 / 240;

/// 2/ω is the limit for a linear system. The rest leaves room for the stiffening of a stretched mesh, for a
/// strain limit, and for the wind, which is a drag that one substep must not overshoot.
double explicit_stable_step(const Plan& plan, double fastest_mode) {
  constexpr double safety = 0.9;
  constexpr double speed_through_air = 10;
  const Air& air = plan.settings.air;
  double step = plan.step;
  double stiffening = 1;
  for (const Body& body : plan.bodies) {
    const Stuff& stuff = plan.stuffs[body.stuff];
    stiffening =
        std::max(stiffening, stuff.substance.strain_limit > 0 ? 1.0 + Stretching::limit_stiffness : 1.0);
    const double resistance = std::max(air.drag, air.lift) * (length(air.wind) + speed_through_air);
    step = std::min(step, 0.5 * stuff.density * stuff.thickness / resistance);
  }
  const double elastic = safety * 2 / std::sqrt(stiffening * fastest_mode);
  return air.is_felt() ? std::min(step, elastic) : std::min(elastic, forever);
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

Dynamics::Dynamics(const Plan& plan, const Layout& layout, Queue& queue)
    : queue_(queue),
      layout_(layout),
      slice_(queue, 1),
      scratch_(queue, gpu_scratch_words),
      world_{.settings = plan.settings} {
  const RestElements elements = make_elements(plan, layout);
  store_nodes(plan);
  store_elements(plan, elements);
  store_equations(make_pattern(elements, layout.body_nodes, queue.on_gpu() ? rows_together_on_gpu : 1));
  store_contacts(plan);

  world_.settings.substep = plan.step;
  start_from(Phase::survey);
  find_tangle();
  choose_substeps(plan);
  rewind();
}

void Dynamics::store_nodes(const Plan& plan) {
  const std::size_t count = layout_.nodes.size();
  world_.body_nodes = layout_.body_nodes;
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
  world_.motions = constant(plan.motions);
  world_.keyframes = constant(plan.keyframes);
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
       {&world_.positions, &world_.velocities, &world_.trial, &world_.safe, &world_.coasting}) {
    *array = zeroed<Vec3d>(count);
  }
  for (Vec3d** array : {&world_.earlier_positions, &world_.earlier_velocities}) {
    *array = zeroed<Vec3d>(plan.settings.integrator == Integrator::bdf2 ? count : 0);
  }
  world_.shown_velocities = zeroed<Vec3>(count);
}

void Dynamics::store_elements(const Plan& plan, const RestElements& elements) {
  std::vector<Substance> substances(plan.stuffs.size());
  std::transform(plan.stuffs.begin(), plan.stuffs.end(), substances.begin(),
                 [](const Stuff& stuff) { return stuff.substance; });
  world_.elements = {
      .substances = constant(substances),
      .triangles = constant_items(elements.triangles),
      .hinges = constant_items(elements.hinges),
      .hinge_sides = constant(elements.hinge_sides),
      .plates = constant_items(elements.curved_plates),
      .tetrahedra = constant_items(elements.tetrahedra),
      .force_slots = {constant(elements.force_slots.starts), constant(elements.force_slots.items)},
      .memories = zeroed<ShellMemory>(elements.triangles.size()),
      .bends = zeroed<float>(2 * elements.hinges.size()),
      .spare_bends = zeroed<float>(2 * elements.hinges.size()),
      .forces = zeroed<Vec3>(elements.force_slots.items.size())};
  world_.elements.blocks =
      zeroed<Matrix3>(world_.elements.first_solid_block() + 6 * elements.tetrahedra.size());
}

void Dynamics::store_equations(const Pattern& pattern) {
  // A pair's collider nodes read as unmoved.
  const std::size_t padded = std::max(pattern.tiles * tile_nodes, world_.all_nodes);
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
                          .node_levers = zeroed<Lever>(padded),
                          .patch_levers = zeroed<Lever>(patches),
                          .inverses = zeroed<Quad>(patches / patch_branches * (domain_words / 4)),
                          .tile_loads = zeroed<Screw>(pattern.tiles + patch_branches)},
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

void Dynamics::store_contacts(const Plan& plan) {
  const std::size_t nodes = layout_.body_nodes;
  const std::size_t faces = layout_.body_faces;
  Contacts& contacts = world_.contacts;
  contacts = {.colliders = constant_items(layout_.colliders),
              .touches = zeroed<Touch>(nodes * std::min<std::size_t>(layout_.colliders.size(), most_touches)),
              .touch_counts = zeroed<std::uint8_t>(nodes),
              .faces = {constant(layout_.faces), static_cast<int>(layout_.faces.size())},
              .body_faces = layout_.body_faces,
              .searches = plan.self_contact || plan.bodies.size() > 1 || layout_.faces.size() > faces,
              .within_bodies = plan.self_contact,
              .from = zeroed<PaddedPoint>(layout_.nodes.size()),
              .to = zeroed<PaddedPoint>(layout_.nodes.size()),
              .searched = zeroed<Vec3d>(layout_.nodes.size()),
              .partners = zeroed<int>(faces),
              .lists = {{{zeroed<int>(faces + 1)}, {zeroed<int>(faces + 1)}}},
              .counters = zeroed<int>(2),
              .scan_space = zeroed<int>(std::max(faces, nodes) / 32 + 4),
              .pairs_of_nodes = {zeroed<int>(nodes + 1)},
              .spring_counts = zeroed<int>(nodes + 1)};
  for (int boxes = contacts.faces.count; contacts.box_levels == 0 || boxes > 1; ++contacts.box_levels) {
    boxes = divide_rounding_up(boxes, box_branches);
    contacts.box_starts.at(contacts.box_levels + 1) =
        contacts.box_starts.at(contacts.box_levels) + boxes * box_branches;
  }
  contacts.boxes = zeroed<MovingBox>(contacts.box_starts.at(contacts.box_levels));
  make_room(layout_.body_nodes);
}

/// Only the list in use is kept, since a search makes all the rest anew.
void Dynamics::make_room(int pairs) {
  Contacts& contacts = world_.contacts;
  std::vector<Memory> memory;
  const auto take = [&]<class T>(T*& array, std::size_t each = 1) {
    array = reinterpret_cast<T*>(memory.emplace_back(queue_, each * sizeof(T) * pairs).data());
  };
  const PairList old = contacts.lists.at(course_.list);
  for (PairList& list : contacts.lists) {
    take(list.keys);
    take(list.pairs);
  }
  take(contacts.sightings);
  take(contacts.pairs_of_nodes.items, 4);
  take(contacts.spring_ends, 4);
  take(contacts.springs_of_pairs);
  take(contacts.springs);
  take(contacts.spring_products);
  if (course_.pairs > 0) {
    queue_.copy("transfer", contacts.lists.at(course_.list).keys, old.keys, sizeof(int) * course_.pairs);
    queue_.copy("transfer", contacts.lists.at(course_.list).pairs, old.pairs, sizeof(Pair) * course_.pairs);
  }
  contacts.room = pairs;
  pair_memory_ = std::move(memory);
}

void Dynamics::find_tangle() {
  std::vector<int> partners(layout_.body_faces);
  queue_.download(partners.data(), world_.contacts.partners, sizeof(int) * partners.size());
  const auto has_partner = [](int partner) { return partner > 0; };
  if (const auto first = std::find_if(partners.begin(), partners.end(), has_partner);
      first != partners.end()) {
    tangle_ = {static_cast<int>(first - partners.begin()), *first - 1,
               static_cast<int>(std::count_if(first, partners.end(), has_partner))};
  }
}

void Dynamics::choose_substeps(const Plan& plan) {
  double count = plan.substeps > 0 ? plan.substeps : std::ceil(plan.step / usual_substep * (1 - 1e-9));
  if (!plan.settings.is_implicit()) {
    stable_step_ = explicit_stable_step(plan, course_.fastest_mode);
    count = std::max(1.0 * plan.substeps, std::ceil(plan.step / stable_step_));
  }
  constexpr double most_substeps = 1e8;
  if (!(count <= most_substeps)) {
    throw RunError(
        fmt::format("The stable step is {:.3g} s, so each step would take {:.3g} substeps. Choose an "
                    "implicit integrator.",
                    stable_step_, count));
  }
  substeps_ = std::max(1, static_cast<int>(count));
  world_.settings.substep = plan.step / substeps_;
}

void Dynamics::start_from(Phase phase) {
  for (Memory& memory : variables_) {
    memory.zero();
  }
  put(world_.nodes, layout_.nodes);
  for (Vec3d* array : {world_.positions, world_.trial, world_.safe}) {
    put(array, layout_.start);
  }
  put(world_.velocities, layout_.start_velocities);
  world_.settings.tug = {};
  course_ = {.phase = phase};
  run(0, forever);
}

void Dynamics::rewind() {
  start_from(Phase::forces);
}

void Dynamics::apply(const Settings& settings) {
  const Settings old = std::exchange(world_.settings, settings);
  world_.settings.substep = old.substep;
  world_.settings.tug = old.tug;
}

void Dynamics::tug(int node, Vec3d target) {
  // It follows the hand within a few frames, but cannot tear the cloth or drag it through what holds it.
  constexpr double frequency = 40;
  constexpr double most_acceleration = 30;
  world_.settings.tug = {node, target, static_cast<float>(world_.total_mass * square(frequency)),
                         static_cast<float>(world_.total_mass * most_acceleration)};
}

void Dynamics::set_motion(int node, int motion) {
  Node changed = layout_.nodes[node];
  changed.motion = motion;
  queue_.upload(world_.nodes + node, &changed, sizeof(changed));
}

void Dynamics::clear_counts() {
  course_.counts = {};
}

void Dynamics::run(std::int64_t last_substep, double seconds) {
  Slice slice{.course = course_, .last_substep = last_substep, .seconds = seconds};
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
  const int iterations = slice.course.counts.linear_iterations - course_.counts.linear_iterations;
  course_ = slice.course;
  report_work(queue_, {world_, matrix_bytes_, course_, iterations}, slice.ledger);

  if (const int wanted = std::exchange(course_.room_wanted, 0); wanted > 0) {
    const double most_pairs = std::min(4e8, 4e6 + 400.0 * layout_.body_nodes);
    if (wanted > most_pairs) {
      throw RunError(
          fmt::format("{} pairs of features would meet in one substep, and there is room for {:.0f}. "
                      "Raise solver.substeps, or use a thinner material.",
                      wanted, most_pairs));
    }
    make_room(wanted + wanted / 4);
  }
}

}  // namespace warpglass::cloth
