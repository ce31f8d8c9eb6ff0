#pragma once

// The time-stepping loop: implicit integration by Newton's method, with intersection-free contact. Newton's
// method moves the trial positions, which may intersect. The safe positions follow them only along linear
// paths that CCD proves free, and a substep ends on those, so nothing ever intersects. The few pairs that
// stay blocked are truncated locally. The two-state scheme is after Wang and others (2023), and Zheng, Luo
// and Li (2025). newton.hpp has the equation.

#include "compute/cloth/collision/broad_phase.hpp"
#include "compute/cloth/collision/pinch.hpp"
#include "compute/cloth/collision/truncation.hpp"
#include "compute/cloth/solver/newton.hpp"

namespace warpglass::cloth {

template <class Team>
class Substeps {
 public:
  WG_STEP Substeps(Team& team, const World& world, SolverState& state)
      : team_(team), world_(world), state_(state) {}

  /// Steps until `last` substeps are done, the slice's time is up, or the pair arrays are full.
  WG_STEP void run(std::int64_t last) {
    while (state_.wanted_pair_capacity == 0 && !state_.has_diverged &&
           (state_.phase != Phase::predict || state_.substeps < last)) {
      const Phase phase = state_.phase;
      state_.phase = perform(phase);
      if ((phase == Phase::solve || phase == Phase::observe) && team_.is_out_of_time()) {
        return;
      }
    }
  }

 private:
  WG_STEP Phase perform(Phase phase) {
    switch (phase) {
      case Phase::search:
        return search();
      case Phase::estimate_frequency:
      case Phase::solve:
        return solve(phase == Phase::estimate_frequency);
      case Phase::forces:
        return forces();
      case Phase::observe:
        return observe();
      case Phase::predict:
        return predict();
      case Phase::balance:
        return balance();
      case Phase::truncate:
        return truncate();
      default:
        return commit();
    }
  }

  WG_STEP Phase search() {
    // A deforming collider needs a new list for each substep anyway.
    const bool lists_widely = state_.narrow_searches == 0 && world_.solved_nodes == world_.body_nodes;
    refit_boxes(team_, world_, lists_widely);
    if (!broad_phase(team_, world_, state_)) {
      return Phase::search;
    }
    constexpr int searches_after_crowding = 64;
    state_.lists_widely = lists_widely;
    state_.narrow_searches =
        state_.pairs > world_.body_nodes ? searches_after_crowding : max(state_.narrow_searches - 1, 0);
    state_.must_search = false;
    team_.finish(Activity::search);
    return state_.is_truncating ? Phase::truncate : Phase::balance;
  }

  WG_STEP Phase forces() {
    const SolverSettings& settings = world_.settings;
    const bool has_strain_rate = state_.is_solving || (!settings.is_implicit() && state_.substeps > 0);
    state_.observation.elastic =
        evaluate_forces(team_, world_,
                        {.allowed_imbalance = state_.is_solving ? linear_share * state_.target
                                                                : 1e-4 * state_.observation.elastic,
                         .slack = world_.sewing.slack(time_of(settings, state_, state_.is_solving ? 1 : 0)),
                         .refreshes_stress = !state_.is_solving,
                         .is_damped = has_strain_rate && world_.elements.previous_strains != nullptr});
    if (settings.loads_faces) {
      const bool with_history = uses_history(settings, state_);
      const double drift = scheme_of(settings, state_).drift;
      team_.each(world_.contacts.body_faces, [&](int face) {
        load_face(world_, face, [&](int i) {
          return state_.is_solving ? (world_.trial[i] - base_position(world_, with_history, i)) / drift
                                   : world_.velocities[i];
        });
      });
    }
    team_.finish(Activity::elements);
    return state_.is_solving ? Phase::balance : Phase::observe;
  }

  WG_STEP Phase observe() {
    const Reduction<2, 1> total =
        team_.reduce(world_.all_nodes, [&](int i) { return observe_node(world_, state_, i); });
    state_.observation = {0.5 * total.sums[0], total.sums[1], state_.observation.elastic, total.peaks[0]};
    team_.finish(Activity::move);
    return Phase::predict;
  }

  WG_STEP Phase predict() {
    const Elements& elements = world_.elements;
    if (world_.solved_nodes > world_.body_nodes) {
      const Pair* const pairs = current_pairs(world_.contacts, state_).pairs;
      team_.each(state_.pairs, [&](int i) { detect_pinch(world_, pairs[i], stamp_of(state_.substeps)); });
      team_.finish(Activity::search);
    }
    const bool prepares =
        elements.previous_strains != nullptr ||
        (elements.shrinking_triangles != nullptr && time_of(world_.settings, state_, 0) < world_.sewing.time);
    const double slack = world_.sewing.slack(time_of(world_.settings, state_, 1));
    team_.each(max(world_.all_nodes, prepares ? elements.longest_list() : 0), [&](int i) {
      if (i < world_.all_nodes) {
        predict_node(world_, state_, i);
      }
      if (prepares) {
        prepare_elements(world_, slack, i);
      }
    });
    team_.finish(Activity::move);
    state_.is_solving = true;
    state_.iteration = 0;
    state_.next_advance = iterations_between_advances;
    state_.truncation_passes = 0;
    state_.step_share = 1;
    state_.unverified_fraction = 1;
    return after_moving();
  }

  WG_STEP Phase after_moving() const {
    return world_.settings.is_implicit() ? Phase::forces : Phase::balance;
  }

  /// The residual at which Newton's method stops. It is relative to the kinetic and the elastic energy. A
  /// body at rest has neither, so gravity's effect over a few substeps counts too, and there is a floor for
  /// rounding.
  WG_STEP double target_for(double motion) const {
    constexpr double substeps_of_fall = 25;
    constexpr double longest_fall = 0.1;
    const SolverSettings& settings = world_.settings;
    const double fall =
        min(substeps_of_fall * settings.substep, longest_fall) * length(settings.forces.gravity.as<double>());
    const double scale = motion + 2 * std::abs(state_.observation.elastic) + world_.total_mass * square(fall);
    return square(settings.tolerance) * scale +
           world_.total_mass * square(1e-11 * world_.extent / settings.substep);
  }

  /// Whether friction has converged. It lags the normal forces by one solve. The residual hardly shows that,
  /// but a body near its sliding threshold does. In fast motion it is enough that the lag's impulse is well
  /// within the tolerance of the momentum.
  WG_STEP bool has_friction_converged(const Residual& balance) const {
    constexpr int max_iterations = 4;
    constexpr double share_of_tolerance = 0.25;
    constexpr double share_of_momentum = 0.1;
    const SolverSettings& settings = world_.settings;
    const double weight = world_.total_mass * length(settings.forces.gravity.as<double>());
    const double momentum = std::sqrt(world_.total_mass * balance.motion);
    return state_.iteration == 0 || state_.iteration >= max_iterations ||
           std::abs(balance.friction - state_.friction) <=
               settings.tolerance * max(share_of_tolerance * max(balance.friction, weight),
                                        share_of_momentum * momentum / settings.substep);
  }

  /// Whether to look for new pairs before Newton's method has converged, so that it need not converge twice.
  /// A wild iterate would list pairs that never meet.
  WG_STEP bool searches_early() const {
    constexpr double max_residual_ratio = 30;
    return (state_.iteration == 1 || (state_.iteration > 0 && state_.iteration % 4 == 0)) &&
           state_.residual < square(max_residual_ratio) * state_.target;
  }

  /// Whether the motion that CCD blocks is so small that giving it up is within the tolerance. That allowance
  /// grows while Newton's method fails to clear it. Truncation does not quite keep momentum, so an isolated
  /// system waits.
  WG_STEP bool may_truncate(const Residual& balance) const {
    constexpr int patient_iterations = 8;
    constexpr int isolated_iterations = 12;
    const double allowed = state_.target * std::exp2(max(state_.iteration - patient_iterations, 0));
    return (state_.is_anchored || state_.iteration > isolated_iterations) &&
           balance.truncation <= allowed * square(scheme_of(world_.settings, state_).drift);
  }

  WG_STEP Phase balance() {
    const Residual balance = evaluate_residual(team_, world_, state_);
    if (backtrack(team_, world_, state_, balance.directional_derivative)) {
      team_.finish(Activity::balance);
      return after_moving();
    }
    state_.target = target_for(balance.motion);
    state_.residual = measure_residual(team_, world_);
    team_.finish(Activity::balance);
    if (!std::isfinite(state_.residual + state_.target)) {
      state_.has_diverged = true;
      return Phase::commit;
    }

    // Accept the initial guess only if it is all but exact, or small forces would never act.
    const bool is_balanced = state_.residual <= (state_.iteration == 0 ? 1e-8 : 1) * state_.target;
    const bool is_last = state_.iteration >= world_.settings.max_newton_iterations;
    const bool is_solved = is_balanced && (is_last || has_friction_converged(balance));
    if (!is_solved && !is_last && state_.iteration < state_.next_advance && !searches_early()) {
      return Phase::solve;
    }
    if (balance.left_margin || (state_.must_search && world_.contacts.searches)) {
      return Phase::search;
    }
    const bool is_final = is_last && state_.pieces == max_pieces;
    if (balance.blocked > 0 && state_.truncation_passes == 0 &&
        (is_final || (is_solved && may_truncate(balance)))) {
      state_.is_truncating = true;
      return Phase::truncate;
    }
    return advance_and_decide(balance.blocked, is_solved, is_last);
  }

  /// One pass of local truncation. If the passes run out, Newton's method goes on.
  WG_STEP Phase truncate() {
    constexpr int max_passes = 64;
    const auto [is_free, left_margin] = truncate_locally(team_, world_, state_);
    team_.finish(Activity::truncate);
    state_.is_truncating = !is_free && ++state_.truncation_passes < max_passes;
    if (is_free) {
      advance_safely(1);
      return end_newton();
    }
    if (!state_.is_truncating) {
      return after_moving();
    }
    return left_margin ? Phase::search : Phase::truncate;
  }

  WG_STEP Phase advance_and_decide(float blocked, bool is_solved, bool is_last) {
    if (blocked == 0 && (is_solved || is_last)) {
      advance_safely(1);
    } else if (is_last || state_.iteration >= state_.next_advance) {
      // Advancing the safe positions part of the way shortens the paths that CCD must clear.
      state_.next_advance = state_.iteration + iterations_between_advances;
      if (blocked > 0) {
        advance_safely(0.8F * (1 - blocked));
      }
    }
    if (state_.unverified_fraction > 0 && !is_last) {
      return Phase::solve;
    }
    if ((!is_solved || state_.unverified_fraction > 0) && world_.settings.is_implicit() &&
        state_.pieces < max_pieces) {
      return subdivide_substep();
    }
    return end_newton();
  }

  WG_STEP Phase end_newton() {
    if (state_.iteration > 0 && state_.residual > state_.target) {
      ++state_.counts.unconverged;
      state_.counts.worst_residual_ratio = max(
          state_.counts.worst_residual_ratio, static_cast<float>(std::sqrt(state_.residual / state_.target)));
    }
    return Phase::commit;
  }

  /// Repeats the substep with half the time step, and without the contact forces that the failure built up.
  WG_STEP Phase subdivide_substep() {
    const Contacts& contacts = world_.contacts;
    Pair* const pairs = current_pairs(contacts, state_).pairs;
    team_.each(max(max(world_.all_nodes, state_.pairs), world_.elements.triangles.count), [&](int i) {
      if (i < state_.pairs) {
        pairs[i].has_state = false;
      }
      if (i < world_.elements.triangles.count) {
        world_.elements.membrane_states[i] = {};
      }
      if (i < world_.body_nodes) {
        contacts.collider_contact_counts[i] = 0;
      }
      if (i < world_.all_nodes) {
        world_.trial[i] = world_.safe[i] = world_.positions[i];
      }
    });
    state_.pieces *= 2;
    state_.piece *= 2;
    state_.has_history = state_.is_solving = false;
    state_.must_search = true;
    return Phase::forces;
  }

  WG_STEP void advance_safely(float share) {
    team_.each(world_.all_nodes, [&](int i) {
      world_.safe[i] = share == 1 ? world_.trial[i] : mix(world_.safe[i], world_.trial[i], share);
    });
    state_.unverified_fraction *= 1 - share;
  }

  WG_STEP Phase solve(bool only_estimate_frequency) {
    if (world_.settings.is_implicit() || only_estimate_frequency) {
      const float fastest_mode = assemble(team_, world_);
      team_.finish(Activity::assemble);
      if (only_estimate_frequency) {
        state_.fastest_mode = fastest_mode;
        return Phase::forces;
      }
      // Rebuilding the coarse levels costs about ten PCG iterations, so they are reused while substeps need
      // only one solve.
      const bool is_stale = state_.iterations_until_stale <= 0 || state_.iteration > 0;
      build_preconditioner(team_, world_, is_stale);
      state_.iterations_until_stale = is_stale ? iterations_on_coarse_levels : state_.iterations_until_stale;
      team_.finish(Activity::precondition);
    }

    // An inexact Newton method: far from the solution, an exact linear solve would be wasted.
    // The forcing term is the relative residual at which PCG stops.
    constexpr double min_forcing_term = 0.02;
    constexpr double max_forcing_term = 0.1;
    double first_residual = 0;
    const int iterations = solve_pcg(team_, world_, state_.springs, [&](double residual) {
      first_residual = residual;
      return clamped(linear_share * state_.target, square(min_forcing_term) * residual,
                     square(max_forcing_term) * residual);
    });
    team_.finish(Activity::solve);
    state_.iterations_until_stale =
        state_.iteration > 0 ? 0 : max(0, state_.iterations_until_stale - iterations);
    state_.counts.linear_iterations += iterations;
    state_.counts.capped_solves += iterations == world_.settings.max_linear_iterations ? 1 : 0;
    ++state_.counts.newton_iterations;

    // After this many iterations, damped steps break the cycles that contacts can fall into.
    constexpr int full_steps = 6;
    const bool improved = state_.iteration < full_steps || first_residual < state_.last_residual;
    state_.step_share = clamped((improved ? 1.5F : 0.5F) * state_.step_share, 0.25F, 1.0F);
    state_.last_residual = first_residual;
    take_newton_step(team_, world_, state_);
    team_.finish(Activity::move);
    ++state_.iteration;
    return after_moving();
  }

  WG_STEP Phase commit() {
    const Contacts& contacts = world_.contacts;
    const PairList list = current_pairs(contacts, state_);
    team_.each(max(world_.all_nodes, state_.pairs), [&](int i) {
      if (i < state_.pairs && list.pairs[i].has_state) {
        list.states[i].contact.previous_friction = list.states[i].contact.friction_force;
      }
      for (int k = 0; i < world_.body_nodes && k < contacts.collider_contact_counts[i]; ++k) {
        FrictionalContact& contact =
            contacts.collider_contacts[std::ptrdiff_t{k} * world_.body_nodes + i].contact;
        contact.previous_friction = contact.friction_force;
      }
      if (i < world_.all_nodes) {
        commit_node(world_, state_, i);
      }
    });
    state_.is_solving = false;
    state_.counts.truncated_substeps += state_.unverified_fraction > 0.01F ? 1 : 0;
    state_.jammed = state_.unverified_fraction > 0.9F ? state_.jammed + 1 : 0;
    state_.has_history = state_.pieces == 1;
    if (++state_.piece == state_.pieces) {
      ++state_.substeps;
      state_.piece = 0;
      state_.pieces = 1;
    }
    return world_.settings.is_implicit() && state_.unverified_fraction == 0 ? Phase::observe : Phase::forces;
  }

  static constexpr int max_pieces = 8;
  static constexpr int iterations_between_advances = 8;
  static constexpr int iterations_on_coarse_levels = 30;

  /// The fractions of a substep's squared tolerance that the linear solves and the hinge relaxation aim for.
  static constexpr double linear_share = 0.01;

  Team& team_;
  const World& world_;
  SolverState& state_;
};

}  // namespace warpglass::cloth
